// A call and its reply, in either version of HTTP.
#pragma once

#include <sys/socket.h>

#include <atomic>
#include <cerrno>
#include <functional>
#include <string>
#include <vector>

namespace skein::receiver {

// As it is sent, and again when it is unpacked. OpenTelemetry's own collector takes less.
constexpr size_t largest_message = size_t{32} << 20;
constexpr size_t largest_head = size_t{64} << 10;

// Names are in lower case.
using Headers = std::vector<std::pair<std::string, std::string>>;

// Empty if there is none.
inline std::string_view value_of(const Headers& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (key == name) return value;
  }
  return {};
}

// Adds the header in a line "Name: value". False if it is none.
bool add_header(Headers& headers, std::string_view line);

// One that is not whole has no bytes. Those of all connections share a limit.
class Body {
 public:
  enum class State : uint8_t { whole, too_large, crowded_out };

  Body() = default;
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;
  ~Body() { held -= bytes_.size(); }

  void append(std::string_view more) {
    if (state_ != State::whole) return;
    if (more.size() > largest_message - bytes_.size()) return give_up(State::too_large);
    if (held + more.size() > 4 * largest_message) return give_up(State::crowded_out);
    bytes_ += more;
    held += more.size();
  }

  void give_up(State why) {
    state_ = why;
    held -= bytes_.size();
    std::string().swap(bytes_);
  }

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  static inline std::atomic<size_t> held = 0;
  std::string bytes_;
  State state_ = State::whole;
};

// Its headers may hold secrets, which go only to the program's own collector.
struct Call {
  std::string method;
  std::string path;
  Headers headers;  // with "host" in either version
  Body body;

  [[nodiscard]] bool is_grpc() const {
    return value_of(headers, "content-type").starts_with("application/grpc");
  }
};

struct Reply {
  int status = 200;
  Headers headers;
  std::string body;
  Headers trailers;  // only HTTP/2 sends them
};

using Handler = std::function<Reply(const Call& call)>;

// Each serves one connection until it ends. False if that was because it broke the protocol.
bool serve_http1(int socket, const Handler& handle);
bool serve_http2(int socket, const Handler& handle);

// False if the peer has gone.
inline bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

// Waits for some bytes, and puts them into the buffer. Empty at the end.
inline std::string_view receive_some(int socket, std::string& buffer, int flags = 0) {
  ssize_t count = recv(socket, buffer.data(), buffer.size(), flags);
  while (count < 0 && errno == EINTR) count = recv(socket, buffer.data(), buffer.size(), flags);
  return {buffer.data(), count < 0 ? 0 : static_cast<size_t>(count)};
}

}  // namespace skein::receiver
