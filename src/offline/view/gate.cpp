#include "view/gate.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "view/document.hpp"

namespace skein::view {
namespace {

std::string secret_path() {
  std::string bytes(16, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0)
    throw Error("the system gives no random numbers", "allow the system call getrandom");
  return "/" + hexadecimal(bytes) + "/";
}

// In a time that does not tell how much of it was right.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
  return difference == 0;
}

// Another site can make its own name resolve to this machine. A tunnel may use any port.
bool is_loopback(std::string_view host) {
  const size_t last = host.find_last_not_of("0123456789");
  if (last != std::string_view::npos && host[last] == ':') host = host.substr(0, last);
  return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

Reply refusal(int status, std::string_view reason) {
  return {status, "text/plain; charset=utf-8", std::string(reason) + "\n"};
}

}  // namespace

Gate::Gate(Api api) : api_(std::move(api)), path_(secret_path()), invitation_(secret_path()) {}

Reply Gate::reply_to(Visit visit) {
  if (!is_loopback(visit.host))
    return refusal(403, "The viewer answers only as localhost; reach it through an SSH tunnel.");
  std::string& path = visit.question.name;
  const bool is_invited =
      starts_with_secret(path, invitation_) && !is_invitation_used_.exchange(true);
  if (is_invited || (path.size() + 1 == path_.size() && starts_with_secret(path + "/", path_)))
    return {.status = 303, .type = "text/plain", .location = path_};
  if (!starts_with_secret(path, path_))
    return refusal(403, "This is not the viewer's address; use the one that skein view printed.");
  path.erase(0, path_.size());
  return path.empty() ? Reply{200, "text/html; charset=utf-8", document()} : answer(visit.question);
}

// A mistake in a query is an answer like any other. Browsers log every status of failure.
Reply Gate::answer(const Question& question) const {
  try {
    std::optional<std::string> json = api_.answer(question);
    if (!json) return refusal(404, "There is nothing here.");
    return {200, "application/json", std::move(*json)};
  } catch (const std::exception& error) {
    std::string json = R"({"error": )";
    append_json_string(json, error.what());
    return {200, "application/json", json + "}\n"};
  }
}

}  // namespace skein::view
