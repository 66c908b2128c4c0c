// skein-example-server [TRITON_LOG]: an inference server on loopback. It prints its port, and runs
// until the reader of its standard output is gone.
//
//   curl -H 'Content-Type: text/plain' --data-binary 'some text' 127.0.0.1:PORT/infer
//
// Each line is a sample, and gets a class. The model "sentiment" is an ensemble of two others.
#include <httplib.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <optional>
#include <sstream>

#include "batcher.hpp"
#include "triton_log.hpp"

namespace example {
namespace {

// The library calls its hooks for one request on one thread.
thread_local int64_t arrival_ns = 0;
thread_local skein::RequestTrace in_flight;

Rows features_of(const std::string& text) {
  Rows rows;
  std::istringstream lines(text);
  for (std::string line; rows.size() <= max_rows * row_width && std::getline(lines, line);) {
    rows.resize(rows.size() + row_width);
    for (const unsigned char letter : line) ++rows[rows.size() - 1 - letter % row_width];
  }
  return rows;
}

std::string classes_of(const Rows& scores) {
  std::string text;
  for (auto row = scores.begin(); row != scores.end(); row += row_width)
    text += std::to_string(std::max_element(row, row + row_width) - row) + "\n";
  return text;
}

class Ensemble {
 public:
  explicit Ensemble(const skein_request_callbacks* callbacks) : callbacks_(callbacks) {}

  void serve(const httplib::Request& request, httplib::Response& response) {
    const std::string caller_id = request.get_header_value("X-Request-Id");
    const std::string traceparent = request.get_header_value("traceparent");
    const skein::RequestTrace& trace = in_flight = skein::RequestTrace::begin(
        "sentiment", 1, {caller_id.c_str(), traceparent.c_str(), callbacks_});
    SKEIN_ACTIVITY_AT(trace, SKEIN_HTTP_RECV_START, arrival_ns);
    SKEIN_ACTIVITY(trace, SKEIN_HTTP_RECV_END);
    if (trace) response.set_header("traceparent", trace.traceparent());

    Rows rows = features_of(request.body);
    if (rows.empty() || rows.size() > max_rows * row_width) {
      trace.cancel();
      response.status = 400;
      return response.set_content("send from 1 to 16,384 lines of text\n", "text/plain");
    }
    SKEIN_ACTIVITY(trace, SKEIN_REQUEST_START);
    for (Batcher* step : {&embed_, &classify_})
      rows = step->infer(trace.child(step->model()), std::move(rows));
    SKEIN_ACTIVITY(trace, SKEIN_REQUEST_END);
    response.set_content(classes_of(rows), "text/plain");
  }

 private:
  const skein_request_callbacks* callbacks_;
  Batcher embed_{"embed", "project"};
  Batcher classify_{"classify", "score"};
};

void time_the_front_end(httplib::Server& server) {
  server.set_pre_routing_handler([](const auto& /*request*/, auto& /*response*/) {
    arrival_ns = now_ns();
    return httplib::Server::HandlerResponse::Unhandled;
  });
  server.set_post_routing_handler([](const auto& /*request*/, auto& /*response*/) {
    SKEIN_ACTIVITY(in_flight, SKEIN_HTTP_SEND_START);
  });
  server.set_logger([](const auto& /*request*/, const auto& /*response*/) {
    SKEIN_ACTIVITY(in_flight, SKEIN_HTTP_SEND_END);
    in_flight = {};
  });
}

void serve(const skein_request_callbacks* callbacks) {
  Ensemble ensemble(callbacks);
  httplib::Server server;
  server.set_tcp_nodelay(true).set_keep_alive_max_count(SIZE_MAX);
  server.Post("/infer", [&](const httplib::Request& request, httplib::Response& response) {
    ensemble.serve(request, response);
  });
  time_the_front_end(server);

  const int port = server.bind_to_any_port("127.0.0.1");
  if (port < 0) throw std::runtime_error("cannot listen on 127.0.0.1");
  std::thread listener([&] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();
  std::cout << port << '\n' << std::flush;
  for (pollfd output = {STDOUT_FILENO, 0, 0}; poll(&output, 1, -1) < 0;) {
  }
  server.stop();
  listener.join();
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) try {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::cerr << "usage: skein-example-server [TRITON_LOG] | skein-example-client\n";
    return 2;
  }
  std::optional<example::TritonLog> log;
  example::serve(argc > 1 ? log.emplace(argv[1]).callbacks() : nullptr);
} catch (const std::exception& error) {
  std::cerr << "skein-example-server: " << error.what() << '\n';
  return 1;
}
