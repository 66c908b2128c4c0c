// Makes one timeline of any sources: merges, repairs, cuts and derives, in bounded memory.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "model/stream.hpp"

namespace skein::timeline {

// The part to keep. What crosses an edge is shortened to it.
struct Selection {
  // Since the trace began.
  std::optional<Nanos> from;
  std::optional<Nanos> to;
  // Zones of this name, with what encloses them, what they contain and the GPU work they launched.
  std::optional<std::string> within;
  std::optional<std::string> process;  // a pid or a name
  std::optional<int64_t> rank;
  // A hint for a sink that can do without some zones. Those that it lacks may make other zones
  // unfinished, and launches unknown.
  Source::Need needs_zones;

  [[nodiscard]] bool has(const Process& candidate) const;
};

// Called now and then with a figure from 0 to 1.
using Progress = std::function<void(double done)>;

// Feeds the sink from begin() to finish(), and returns all findings. Throws an Error if the
// selection matches nothing.
Findings replay(std::span<const std::unique_ptr<Source>> sources, const Selection& selection,
                Sink& sink, const Progress& progress = {});

// Those that can be had quickly: what the sources themselves state, and their gaps.
Findings stated_findings(std::span<const std::unique_ptr<Source>> sources);

}  // namespace skein::timeline
