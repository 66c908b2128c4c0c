// Creates, grows and removes a session's live buffers.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "collector/options.hpp"
#include "store/live/mapping.hpp"
#include "store/live_location.hpp"

namespace skein::collector {

class LiveBuffers {
 public:
  // `trace_path` is absolute. Nobody can join until the caller has given out address().
  LiveBuffers(const std::string& trace_path, const Options& options, live::TickSource tick_source);

  [[nodiscard]] live::Buffers& buffers() const { return **mapping_; }
  [[nodiscard]] live::Header& header() const { return buffers().header; }
  [[nodiscard]] const store::LiveLocation& location() const { return location_; }
  // The value for live::session_variable.
  [[nodiscard]] std::string address() const;

  // The collector's own count, which no traced process can overwrite.
  [[nodiscard]] uint32_t chunk_count() const { return chunk_count_; }
  // Every thread holds a chunk, so the pool grows with their number. False if it cannot.
  bool grow();

  void free_chunks(std::span<const uint32_t> indices) const;
  void free_slots(std::span<const uint32_t> indices) const;

  // Only once all that they hold is stored. They stay mapped.
  void remove() const;

 private:
  void create_in(const std::string& folder);

  store::LiveLocation location_;
  uint32_t chunk_count_;
  File file_;
  std::optional<store::LiveMapping> mapping_;
};

}  // namespace skein::collector
