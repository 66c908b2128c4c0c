#include "collector/receiver/listener.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <csignal>

#include "base/error.hpp"

namespace skein::receiver {

Listener::Listener(std::function<void(int socket)> serve)
    : serve_(std::move(serve)),
      socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket") {
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  if (!socket_.is_open() || bind(socket_.descriptor(), any, size) != 0 ||
      listen(socket_.descriptor(), SOMAXCONN) != 0 ||
      getsockname(socket_.descriptor(), any, &size) != 0) {
    throw Error("cannot listen on 127.0.0.1: " + std::generic_category().message(errno),
                "bring the loopback interface up, or leave out --otlp");
  }
  port_ = ntohs(address.sin_port);

  // Signals are the program's, and the thread that starts it holds them back meanwhile.
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  thread_ = std::thread([this] { run(); });
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

Listener::~Listener() {
  is_closing_ = true;
  shutdown(socket_.descriptor(), SHUT_RDWR);
  thread_.join();
  for (const Connection& each : connections_) shutdown(each.socket.descriptor(), SHUT_RDWR);
  for (Connection& each : connections_) each.thread.join();
}

void Listener::run() {
  while (!is_closing_) {
    File accepted(accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "a socket");
    connections_.remove_if([](Connection& each) {
      if (!each.is_over) return false;
      each.thread.join();
      return true;
    });
    if (accepted.is_open()) {
      admit(std::move(accepted));
    } else if (!is_closing_) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));  // for a descriptor to come free
    }
  }
}

// An exporter that is turned away tries again.
void Listener::admit(File socket) {
  constexpr size_t most_connections = 512;
  if (connections_.size() >= most_connections) return;
  const int yes = 1;
  setsockopt(socket.descriptor(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  Connection& connection = connections_.emplace_back();
  connection.socket = std::move(socket);
  try {
    connection.thread = std::thread([this, &connection] {
      serve_(connection.socket.descriptor());
      shutdown(connection.socket.descriptor(), SHUT_RDWR);
      connection.is_over = true;
    });
  } catch (const std::system_error&) {
    connections_.pop_back();
  }
}

}  // namespace skein::receiver
