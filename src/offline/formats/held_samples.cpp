#include "formats/held_samples.hpp"

#include <algorithm>

namespace skein {
namespace {

template <class Event>
void read_held(SpillSort& sort, const std::function<void(const Event&)>& receive) {
  Arena arena;
  sort.read([&](SortKey /*key*/, std::string_view record) {
    receive(RowReader(record).event<Event>(arena));
  });
}

}  // namespace

void HeldSamples::take_from(const Parcel& parcel, Layout& layout) {
  const auto hold = [&](SpillSort& sort, const auto& event, Nanos time) {
    const size_t row = layout.note_thread(event.process, event.tid, event.thread_name);
    row_.clear();
    row_.event(event);
    sort.add({order_ == Order::by_time ? 0 : static_cast<int64_t>(row), time}, row_.bytes());
  };
  for (const CpuWait& wait : parcel.cpu_waits) hold(waits_, wait, wait.start);
  for (const CpuSample& sample : parcel.cpu_samples) {
    hold(samples_, sample, sample.time);
    has_hardware_counts_ |= (sample.cycles | sample.instructions | sample.cache_misses) != 0;
  }
  has_other_stacks_ |= std::ranges::any_of(
      parcel.allocations, [](const Allocation& call) { return call.stack != StackId{}; });
  has_other_stacks_ |=
      std::ranges::any_of(parcel.gpu_ops, [](const GpuOp& op) { return op.stack != StackId{}; });
}

void HeldSamples::read_samples(const std::function<void(const CpuSample&)>& receive) {
  read_held(samples_, receive);
}

void HeldSamples::read_waits(const std::function<void(const CpuWait&)>& receive) {
  read_held(waits_, receive);
}

void HeldSamples::tell_of_other_stacks(Findings& findings) const {
  findings.derive("not_exported", has_other_stacks_ ? 1 : 0,
                  "The call stacks of allocations and of launches are not written in this format; "
                  "the table stacks has them.");
}

}  // namespace skein
