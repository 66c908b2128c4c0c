// Receives OpenTelemetry's spans for `skein record --otlp`, and passes each call on to the
// collector that the program would have sent it to. The program gets that collector's answer.
#pragma once

#include <list>

#include "collector/receiver/listener.hpp"
#include "collector/receiver/routes.hpp"
#include "collector/receiver/span_intake.hpp"

namespace skein::receiver {

class Forwarder;

class Receiver {
 public:
  // Gives the pids of the program. It is called on any thread.
  using Family = std::function<std::vector<int64_t>()>;

  explicit Receiver(Family family) : family_(std::move(family)) {}
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver() { is_closing_ = true; }

  // An OpenPort. Throws an Error.
  int open_port(std::optional<Route> route);
  SpanIntake& intake() { return intake_; }

 private:
  void serve(int socket, const std::optional<Route>& route);
  Verdict record(const Call& call, int64_t sender_pid);
  std::optional<Reply> pass_on(const Call& call, const Route& route, Forwarder& forwarder);
  void count_refusal(std::string_view reason);

  Family family_;
  SpanIntake intake_;
  std::atomic<bool> is_closing_ = false;
  std::list<Listener> listeners_;  // their threads use all of the above
};

}  // namespace skein::receiver
