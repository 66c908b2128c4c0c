#pragma once

#include "base/tuple.hpp"
#include "model/batch.hpp"

namespace skein {

// Calls each function with the key of every thread, queue or device that an event refers to.
void for_each_reference(auto& batch, auto&& thread, auto&& queue, auto&& device) {
  for (auto& run : batch.runs) thread(run.thread);
  for (auto& point : batch.clock_points) device(point.device);
  for_each(Batch::tables(batch), [&](auto& table) {
    for (auto& row : table) {
      if constexpr (requires { row.thread; }) {
        if (row.thread != 0 || !std::is_same_v<std::decay_t<decltype(row)>, Gap>)
          thread(row.thread);
      }
      if constexpr (requires { row.queue; }) queue(row.queue);
    }
  });
}

}  // namespace skein
