// The framing of HTTP/1.1. cpp-httplib cannot be handed a socket, and one port must serve gRPC too.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/bytes.hpp"
#include "collector/receiver/exchange.hpp"

namespace skein::receiver {
namespace {

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | ' ') : c;
  return lower;
}

uint64_t size_in(std::string_view digits, int base) {
  uint64_t size = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), size, base);
  if (error != std::errc() || end != digits.data() + digits.size()) throw Malformed("no size");
  return size;
}

// Its methods throw Malformed, also if the connection ends within a call.
class Http1Connection {
 public:
  explicit Http1Connection(int socket) : socket_(socket) {}

  bool has_more() {
    if (unread_.empty()) unread_ = receive_some(socket_, buffer_);
    return !unread_.empty();
  }

  // False if the connection cannot be used again.
  bool read(Call& call) {
    head_left_ = largest_head;
    const std::string first = line();
    const size_t path = first.find(' ');
    const size_t version = first.rfind(" HTTP/1.");
    if (version == std::string::npos || version <= path) throw Malformed("not HTTP");
    call.method = first.substr(0, path);
    call.path = first.substr(path + 1, version - path - 1);
    for (std::string next = line(); !next.empty(); next = line()) {
      if (!add_header(call.headers, next)) throw Malformed("not a header");
    }
    read_body(call);
    return first.ends_with('1') && call.body.state() != Body::State::too_large &&
           in_lower_case(value_of(call.headers, "connection")) != "close";
  }

  [[nodiscard]] bool write(const Reply& reply, bool goes_on) const {
    std::string text = fmt::format("HTTP/1.1 {} \r\ncontent-length: {}\r\n{}", reply.status,
                                   reply.body.size(), goes_on ? "" : "connection: close\r\n");
    for (const auto& [name, value] : reply.headers) text += fmt::format("{}: {}\r\n", name, value);
    return send_all(socket_, text + "\r\n" + reply.body);
  }

  // Closing with bytes unread would reset the connection, and the client would miss the reply.
  void linger() {
    shutdown(socket_, SHUT_WR);
    while (has_more()) unread_ = {};
  }

 private:
  std::string_view take(uint64_t most) {
    if (!has_more()) throw Malformed("cut short");
    const std::string_view taken = unread_.substr(0, most);
    unread_.remove_prefix(taken.size());
    return taken;
  }

  std::string line() {
    std::string text;
    while (!text.ends_with("\r\n")) {
      if (head_left_-- == 0) throw Malformed("too long");
      text += take(1);
    }
    text.resize(text.size() - 2);
    return text;
  }

  // False if it is too large to wait for.
  bool read_bytes(uint64_t size, Body& body) {
    if (size > largest_message) body.give_up(Body::State::too_large);
    while (size > 0 && body.state() != Body::State::too_large) {
      const std::string_view piece = take(size);
      body.append(piece);
      size -= piece.size();
    }
    return body.state() != Body::State::too_large;
  }

  void read_body(Call& call) {
    const std::string coding = in_lower_case(value_of(call.headers, "transfer-encoding"));
    const std::string_view length = value_of(call.headers, "content-length");
    if (!coding.empty() && (coding != "chunked" || !length.empty())) throw Malformed("no framing");
    if (in_lower_case(value_of(call.headers, "expect")) == "100-continue")
      send_all(socket_, "HTTP/1.1 100 Continue\r\n\r\n");
    if (!length.empty()) read_bytes(size_in(length, 10), call.body);
    if (!coding.empty()) read_chunks(call.body);
  }

  void read_chunks(Body& body) {
    while (true) {
      head_left_ = largest_head;
      const std::string head = line();
      const uint64_t size = size_in(std::string_view(head).substr(0, head.find(';')), 16);
      if (size == 0) break;
      if (!read_bytes(size, body)) return;
      if (!line().empty()) throw Malformed("a chunk is longer than it says");
    }
    for (std::string trailer = line(); !trailer.empty();) trailer = line();
  }

  int socket_;
  std::string buffer_ = std::string(size_t{64} << 10, '\0');
  std::string_view unread_;
  size_t head_left_ = 0;
};

}  // namespace

bool add_header(Headers& headers, std::string_view line) {
  const size_t colon = line.find(':');
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\t'; };
  if (colon == std::string_view::npos || colon == 0 || line.find_first_of(" \t") < colon ||
      std::ranges::any_of(line, is_control))
    return false;
  std::string_view value = line.substr(colon + 1);
  value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
  headers.emplace_back(in_lower_case(line.substr(0, colon)),
                       value.substr(0, value.find_last_not_of(" \t") + 1));
  return true;
}

bool serve_http1(int socket, const Handler& handle) {
  Http1Connection connection(socket);
  try {
    for (bool goes_on = true; goes_on && connection.has_more();) {
      Call call;
      goes_on = connection.read(call);
      if (!connection.write(handle(call), goes_on)) return true;
    }
  } catch (const Malformed&) {
    if (connection.write({.status = 400}, false)) shutdown(socket, SHUT_WR);
    return false;
  }
  connection.linger();
  return true;
}

}  // namespace skein::receiver
