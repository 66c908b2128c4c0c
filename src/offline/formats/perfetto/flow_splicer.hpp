// Both ends of a flow carry its number, but a zone is written long before the work that it launched
// is known. So from the first such event on, the file waits on disk and has the numbers spliced in.
#pragma once

#include <memory>

#include "base/output.hpp"
#include "base/spill_sort.hpp"
#include "model/events.hpp"

namespace skein::perfetto {

class FlowSplicer {
 public:
  // An open packet ends with its track event, and the sizes of both take this many bytes.
  static constexpr size_t size_width = 4;
  static void put_size(char* out, size_t size);

  // Counted from the start of all that was written.
  struct OpenPacket {
    uint64_t packet_size_at;
    uint64_t event_size_at;
  };

  explicit FlowSplicer(std::unique_ptr<Output> output) : output_(std::move(output)) {}

  void write(std::string_view bytes);
  [[nodiscard]] uint64_t bytes_written() const { return passed_on_ + held_.size(); }

  // Must come before the packet is written.
  void leave_open(EventId id, OpenPacket packet);
  // `field` is that of flows or of ending flows.
  void add_flow(EventId id, uint32_t field, uint64_t flow);

  void commit();

 private:
  SpillSort insertions_by_place();

  std::unique_ptr<Output> output_;
  uint64_t passed_on_ = 0;
  bool is_holding_ = false;
  Spool held_;
  SpillSort by_event_;  // each open packet, followed by its flows
};

}  // namespace skein::perfetto
