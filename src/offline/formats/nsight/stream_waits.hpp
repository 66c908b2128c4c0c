// Links the last operation before an event's record to the first after a stream's wait for it.
#pragma once

#include "formats/import/import.hpp"

namespace skein::nsight {

// Correlations give the order in which a process made its calls.
class StreamWaits {
 public:
  void add_operation(Correlation call, Key queue, EventId id);
  void add_record(Correlation call, Key queue, int64_t event);
  void add_wait(Correlation call, Key queue, int64_t event);

  // Counts the waits whose record the file lacks.
  void add_links_to(Import& import);

 private:
  SpillSort steps_;
};

}  // namespace skein::nsight
