// The only file that includes httplib, which is slow to compile.
#include "view/server.hpp"

#include <httplib.h>

#include "base/error.hpp"

namespace skein::view {
namespace {

constexpr const char* loopback = "127.0.0.1";

void respond(Gate& gate, const httplib::Request& request, httplib::Response& response) {
  const bool has_one_host = request.get_header_value_count("Host") == 1;
  Reply reply =
      gate.reply_to({has_one_host ? request.get_header_value("Host") : "",
                     {request.path, {request.params.begin(), request.params.end()}, request.body}});
  response.status = reply.status;
  if (!reply.location.empty()) response.set_header("Location", reply.location);
  response.set_header("Content-Type", reply.type);
  response.body = std::move(reply.body);
}

// Left to itself, the library would cut answers into any number of ranges, compress them with
// Brotli's slowest setting, and unpack and hold a body of any size before the token is checked.
httplib::Server::HandlerResponse screen(const httplib::Request& given,
                                        httplib::Response& response) {
  auto& request = const_cast<httplib::Request&>(given);
  request.ranges.clear();
  request.headers.erase("Accept-Encoding");
  const bool is_plain =
      !request.has_header("Content-Encoding") && !request.has_header("Transfer-Encoding");
  if (is_plain && (request.method == "GET" || request.method == "HEAD" ||
                   (request.method == "POST" && request.has_header("Content-Length"))))
    return httplib::Server::HandlerResponse::Unhandled;
  response.status = 400;
  response.set_header("Connection", "close");
  return httplib::Server::HandlerResponse::Handled;
}

void configure(httplib::Server& server) {
  // A connection keeps its thread while it is idle, and each tab has six.
  constexpr size_t threads = 32;
  server.new_task_queue = [] { return new httplib::ThreadPool(threads); };
  // The default, SO_REUSEPORT, would share a port that another viewer has.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(1000);
  server.set_payload_max_length(size_t{4} << 20);
  server.set_pre_routing_handler(screen);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Referrer-Policy", "no-referrer"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"}});
}

}  // namespace

void serve(Gate& gate, int port, const std::function<void(int port)>& on_listening) {
  httplib::Server server;
  configure(server);
  const auto handle = [&](const httplib::Request& request, httplib::Response& response) {
    respond(gate, request, response);
  };
  // The pattern is matched by recursion, a level for each character.
  constexpr const char* any_short_path = ".{0,100}";
  server.Get(any_short_path, handle).Post(any_short_path, handle);

  const int wanted = port;
  if (wanted == 0) port = server.bind_to_any_port(loopback);
  if (wanted == 0 ? port < 0 : !server.bind_to_port(loopback, port)) {
    throw Error("cannot listen on port " + std::to_string(wanted) + " of " + loopback,
                "give --port another, or leave it out");
  }
  on_listening(port);
  server.listen_after_bind();
  throw Error("the server can accept no more connections", "start it again");
}

}  // namespace skein::view
