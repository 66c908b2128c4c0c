#pragma once

#include "base/tuple.hpp"
#include "model/parcel.hpp"

namespace skein {

// Calls each function with the key of every thread, queue, device or process that an event refers
// to. Of neighbours with the same key, only the first counts.
void for_each_reference(const Parcel& parcel, auto&& thread, auto&& queue, auto&& device,
                        auto&& process) {
  const auto each = [](const auto& rows, auto member, auto& visit, auto&& has_one) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const Key key = rows[i].*member;
      if (has_one(rows[i]) && (i == 0 || rows[i - 1].*member != key || !has_one(rows[i - 1])))
        visit(key);
    }
  };
  const auto always = [](const auto& /*row*/) { return true; };
  each(parcel.runs, &ZoneRun::thread, thread, always);
  each(parcel.clock_points, &ClockPoint::device, device, always);
  each(parcel.cpu_samples, &CpuSample::process, process, always);
  each(parcel.cpu_waits, &CpuWait::process, process, always);
  each(parcel.counters, &CounterSample::process, process,
       [](const CounterSample& sample) { return sample.thread == 0; });
  for_each(Parcel::tables(parcel), [&]<class Row>(const std::vector<Row>& table) {
    constexpr bool may_lack_thread = std::is_same_v<Row, Gap> || std::is_same_v<Row, CounterSample>;
    if constexpr (requires { &Row::thread; }) {
      each(table, &Row::thread, thread,
           [](const Row& row) { return row.thread != 0 || !may_lack_thread; });
    }
    if constexpr (requires { &Row::queue; }) each(table, &Row::queue, queue, always);
  });
}

}  // namespace skein
