// A port on loopback, with a thread for each connection.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <thread>

#include "base/file.hpp"

namespace skein::receiver {

class Listener {
 public:
  // `serve` must return once its socket is shut down. Throws an Error.
  explicit Listener(std::function<void(int socket)> serve);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  [[nodiscard]] int port() const { return port_; }

 private:
  struct Connection {
    File socket;
    std::atomic<bool> is_over = false;
    std::thread thread;
  };

  void run();
  void admit(File socket);

  std::function<void(int socket)> serve_;
  File socket_;
  int port_ = 0;
  std::atomic<bool> is_closing_ = false;
  std::list<Connection> connections_;  // the thread's own
  std::thread thread_;
};

}  // namespace skein::receiver
