#include "collector/receiver/forwarder.hpp"

#include <curl/curl.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "collector/receiver/routes.hpp"

namespace skein::receiver {
namespace {

void* open_curl() {
  for (const char* name : {"libcurl.so.4", "libcurl-gnutls.so.4"}) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) return library;
  }
  throw Error("--otlp needs libcurl to pass spans on to the program's own collector",
              "install libcurl4, or use --otlp-only");
}

#define SKEIN_FROM_CURL(name)   \
  decltype(&curl_##name) name = \
      reinterpret_cast<decltype(&curl_##name)>(dlsym(library, "curl_" #name))

struct Curl {
  Curl() { global_init(CURL_GLOBAL_DEFAULT); }

  void* library = open_curl();
  SKEIN_FROM_CURL(global_init);
  SKEIN_FROM_CURL(easy_init);
  SKEIN_FROM_CURL(easy_reset);
  SKEIN_FROM_CURL(easy_setopt);
  SKEIN_FROM_CURL(easy_perform);
  SKEIN_FROM_CURL(easy_getinfo);
  SKEIN_FROM_CURL(easy_strerror);
  SKEIN_FROM_CURL(easy_cleanup);
  SKEIN_FROM_CURL(slist_append);
  SKEIN_FROM_CURL(slist_free_all);
};

#undef SKEIN_FROM_CURL

const Curl& curl() {
  static const Curl functions;
  return functions;
}

bool is_for_one_hop(std::string_view name) {
  constexpr std::array<std::string_view, 9> names = {
      "host",    "connection",     "keep-alive",        "content-length",  "expect",
      "upgrade", "http2-settings", "transfer-encoding", "proxy-connection"};
  return std::ranges::count(names, name) > 0;
}

size_t take_body(char* bytes, size_t /*one*/, size_t size, void* user) {
  constexpr size_t largest_reply = size_t{1} << 20;
  std::string& body = static_cast<Reply*>(user)->body;
  body.append(bytes, size);
  return body.size() > largest_reply ? 0 : size;
}

// Trailers come this way too.
size_t take_header(char* bytes, size_t /*one*/, size_t size, void* user) {
  constexpr size_t most_headers = 256;
  Headers& headers = static_cast<Reply*>(user)->headers;
  const std::string_view line(bytes, size);
  if (line.starts_with("HTTP/")) headers.clear();  // an interim reply's, or a proxy's
  if (add_header(headers, line.substr(0, line.find_first_of("\r\n"))) &&
      is_for_one_hop(headers.back().first))
    headers.pop_back();
  return headers.size() > most_headers ? 0 : size;
}

int look_for_closing(void* is_closing, curl_off_t /*to_get*/, curl_off_t /*got*/,
                     curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return *static_cast<const std::atomic<bool>*>(is_closing) ? 1 : 0;
}

curl_slist* header_list(const Headers& headers) {
  // These two keep libcurl from adding its own.
  curl_slist* list = curl().slist_append(nullptr, "Expect:");
  if (value_of(headers, "accept").empty()) list = curl().slist_append(list, "Accept:");
  for (const auto& [name, value] : headers) {
    if (is_for_one_hop(name)) continue;
    const std::string line = value.empty() ? name + ";" : fmt::format("{}: {}", name, value);
    list = curl().slist_append(list, line.c_str());
  }
  return list;
}

void set_transport(CURL* handle, const std::string& url, bool is_grpc, std::string_view signal) {
  const auto set = [&](CURLoption option, auto value) {
    curl().easy_setopt(handle, option, value);
  };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_HTTP_VERSION,
      long{is_grpc ? CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE : CURL_HTTP_VERSION_1_1});
  // libcurl 7.88 fails on the second call over such a connection.
  if (is_grpc && url.starts_with("http:")) set(CURLOPT_FORBID_REUSE, 1L);
  if (url.find("://localhost:") != std::string::npos || url.find("://127.") != std::string::npos)
    set(CURLOPT_PROXY, "");
  if (is_grpc) set(CURLOPT_HTTPPROXYTUNNEL, 1L);
  for (const auto& [option, name] : {std::pair(CURLOPT_CAINFO, "CERTIFICATE"),
                                     {CURLOPT_SSLCERT, "CLIENT_CERTIFICATE"},
                                     {CURLOPT_SSLKEY, "CLIENT_KEY"}}) {
    if (const std::string path = exporter_setting(signal, name); !path.empty())
      set(option, path.c_str());
  }
}

void move_status_to_trailers(Reply& reply) {
  const auto status = std::ranges::stable_partition(reply.headers, [](const auto& header) {
    return !header.first.starts_with("grpc-status") && header.first != "grpc-message";
  });
  reply.trailers.assign(status.begin(), status.end());
  reply.headers.erase(status.begin(), status.end());
}

}  // namespace

void load_curl() {
  curl();
}

Forwarder::Outcome Forwarder::forward(const Call& call, const std::string& url,
                                      std::string_view signal) {
  constexpr long longest_wait = 60;  // seconds; the exporter has its own, shorter limit
  if (!handle_) handle_ = {curl().easy_init(), curl().easy_cleanup};
  CURL* const handle = handle_.get();
  const auto set = [&](CURLoption option, auto value) {
    curl().easy_setopt(handle, option, value);
  };
  Reply reply;
  curl_slist* headers = header_list(call.headers);
  set_transport(handle, url, call.is_grpc(), signal);
  set(CURLOPT_HTTPHEADER, headers);
  set(CURLOPT_POSTFIELDS, call.body.bytes().data());
  set(CURLOPT_POSTFIELDSIZE, static_cast<long>(call.body.bytes().size()));
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_WRITEDATA, &reply);
  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_HEADERDATA, &reply);
  set(CURLOPT_XFERINFOFUNCTION, look_for_closing);
  set(CURLOPT_XFERINFODATA, &is_closing_);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT, longest_wait);
  const CURLcode result = curl().easy_perform(handle);
  long status = 0;
  curl().easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  curl().easy_reset(handle);
  curl().slist_free_all(headers);
  if (result != CURLE_OK)
    return {std::nullopt, curl().easy_strerror(result), result == CURLE_COULDNT_CONNECT};
  reply.status = static_cast<int>(status);
  if (call.is_grpc()) move_status_to_trailers(reply);
  return {std::move(reply)};
}

}  // namespace skein::receiver
