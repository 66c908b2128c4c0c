// OTLP over HTTP and gRPC: which calls are taken, what they hold, and how they are answered.
#pragma once

#include <optional>

#include "collector/receiver/exchange.hpp"

namespace skein::receiver {

enum class Verdict : uint8_t {
  taken,
  malformed,
  too_large,
  busy,
  unsupported,
  forbidden,
  unreachable
};

// For the sender and for the finding.
std::string_view reason_for(Verdict verdict);

// Why the call can be neither recorded nor passed on, if so.
std::optional<Verdict> screen(const Call& call);

// "TRACES", "METRICS", "LOGS" or "PROFILES"; empty for any other path.
std::string_view signal_of(const Call& call);
bool is_json(const Call& call);

// Takes the message out of its frame, and decompresses it.
Verdict unpack(const Call& call, std::string& message);

Reply reply_with(Verdict verdict, const Call& call);
bool is_success(const Reply& reply);

}  // namespace skein::receiver
