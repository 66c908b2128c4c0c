// Puts load on the example server: skein-example-server | skein-example-client
#include <httplib.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <iostream>
#include <thread>

namespace {

struct Load {
  int port = 0;
  int requests = 1500;
  int clients = 6;
  int slow_lines = 4000;
  std::atomic<int> sent = 0;
  std::atomic<int> failed = 0;
};

void send_requests(Load& load) {
  httplib::Client client("127.0.0.1", load.port);
  client.set_keep_alive(true);
  client.set_tcp_nodelay(true);
  client.set_read_timeout(60);
  for (int number = 0; (number = ++load.sent) <= load.requests;) {
    const bool is_planted = number == load.requests / 2 && load.slow_lines > 0;
    const int lines = is_planted ? load.slow_lines : 1 + number % 3;
    std::string text;
    for (int i = 0; i < lines; ++i) text += "review " + std::to_string(number + i) + "\n";
    const std::string id = is_planted ? "planted" : "call-" + std::to_string(number);
    const httplib::Result result =
        client.Post("/infer", {{"X-Request-Id", id}}, text, "text/plain");
    if (!result || result->status != 200 || std::ranges::count(result->body, '\n') != lines)
      ++load.failed;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Load load;
  CLI::App app("Sends requests to the example server, whose port it reads from standard input.");
  app.option_defaults()->always_capture_default();
  app.add_option("--requests", load.requests, "How many to send");
  app.add_option("--clients", load.clients, "How many at a time")->check(CLI::Range(1, 8));
  app.add_option("--slow-lines", load.slow_lines, "Size of the planted slow request; 0 for none");
  CLI11_PARSE(app, argc, argv);
  if (!(std::cin >> load.port)) throw std::runtime_error("the server gave no port");

  std::vector<std::jthread> clients(load.clients);
  for (std::jthread& client : clients) client = std::jthread(send_requests, std::ref(load));
  clients.clear();
  if (load.failed > 0) throw std::runtime_error(std::to_string(load.failed) + " requests failed");
} catch (const std::exception& error) {
  std::cerr << "skein-example-client: " << error.what() << '\n';
  return 1;
}
