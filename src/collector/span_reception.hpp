// Ties the receiver of OpenTelemetry's spans to a recording. Without --otlp it does nothing.
#pragma once

#include "collector/collector.hpp"
#include "collector/receiver/receiver.hpp"

namespace skein::collector {

// Make it before the collector, whose sampler would follow its threads. It passes calls on for as
// long as it lives, since the program may outlast the recording.
class SpanReception {
 public:
  // Throws an Error.
  SpanReception(const Options& options, const std::vector<std::string>& command,
                bool await_descendants);

  // What the program is to be started with.
  [[nodiscard]] const std::vector<std::string>& command() const { return redirection_.command; }
  [[nodiscard]] const std::vector<std::string>& variables() const { return redirection_.variables; }

  void begin(Collector& collector);
  // After each of the collector's steps.
  void keep_up();
  // Before the collector finishes. Returns how many spans were stored.
  uint64_t end();

 private:
  std::optional<receiver::Receiver> receiver_;
  receiver::Redirection redirection_;
  Collector* collector_ = nullptr;
  uint64_t spans_ = 0;
};

}  // namespace skein::collector
