// Makes one timeline of any feeds: merges, repairs, cuts and derives, in bounded memory.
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

  [[nodiscard]] bool is_everything() const { return !from && !to && !within && !process && !rank; }
  [[nodiscard]] bool has(const Process& candidate) const;
};

// Called now and then with a figure from 0 to 1.
using Progress = std::function<void(double done)>;

using Edit = std::function<void(Parcel& parcel)>;

// Drives the sink from begin() to finish(), and returns all findings. Throws an Error if the
// selection matches nothing. `edit` may change each parcel just before the sink gets it.
Findings replay(std::span<const std::unique_ptr<Feed>> feeds, const Selection& selection,
                Sink& sink, const Progress& progress = {}, const Edit& edit = {});

}  // namespace skein::timeline
