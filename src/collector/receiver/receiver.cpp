#include "collector/receiver/receiver.hpp"

#include <fmt/core.h>

#include "collector/receiver/forwarder.hpp"
#include "collector/receiver/sender.hpp"

namespace skein::receiver {

int Receiver::open_port(std::optional<Route> route) {
  if (route) load_curl();
  return listeners_
      .emplace_back([this, own = std::move(route)](int socket) {
        try {
          serve(socket, own);
        } catch (const std::bad_alloc&) {
          count_refusal("there was no memory for it");
        }
      })
      .port();
}

void Receiver::serve(int socket, const std::optional<Route>& route) {
  std::string opening = "....";
  if (receive_some(socket, opening, MSG_PEEK | MSG_WAITALL).empty()) return;
  const Sender sender = sender_of(socket, family_());
  if (sender.is_stranger) return count_refusal("its sender is another user, or has gone");
  constexpr char tls_handshake = 0x16;
  if (opening[0] == tls_handshake)
    return count_refusal("its exporter insists on TLS, though the address begins with http://");

  Forwarder forwarder(is_closing_);
  const Handler handle = [&](const Call& call) {
    if (const std::optional<Verdict> refusal = screen(call)) {
      count_refusal(reason_for(*refusal));
      return reply_with(*refusal, call);
    }
    const Verdict verdict = record(call, sender.pid);
    const std::optional<Reply> theirs = route ? pass_on(call, *route, forwarder) : std::nullopt;
    return theirs ? *theirs : reply_with(verdict, call);
  };
  if (!(opening == "PRI " ? serve_http2 : serve_http1)(socket, handle))
    count_refusal("it breaks off, or is not HTTP");
}

Verdict Receiver::record(const Call& call, int64_t sender_pid) {
  if (signal_of(call) != "TRACES") return Verdict::taken;
  const Verdict verdict = intake_.take(call, sender_pid);
  if (verdict != Verdict::taken) count_refusal(reason_for(verdict));
  return verdict;
}

// None if the program has no collector after all.
std::optional<Reply> Receiver::pass_on(const Call& call, const Route& route, Forwarder& forwarder) {
  const Forwarder::Outcome outcome =
      forwarder.forward(call, route.url_for(call.path, call.is_grpc()), signal_of(call));
  if (outcome.is_absent && route.endpoint.empty()) return std::nullopt;
  if (!outcome.reply || !is_success(*outcome.reply)) {
    intake_.count("spans_not_passed_on", 1,
                  fmt::format("The program's own collector did not take a message: {}.",
                              outcome.reply ? "it answered with an error" : outcome.problem));
  }
  if (outcome.reply) return outcome.reply;
  // As if the exporter had failed to reach it, so that it tries again.
  return reply_with(Verdict::unreachable, call);
}

void Receiver::count_refusal(std::string_view reason) {
  intake_.count("spans_refused", 1, fmt::format("A message was not recorded: {}.", reason));
}

}  // namespace skein::receiver
