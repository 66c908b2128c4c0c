#include "questions/gpu/device_use.hpp"

#include <algorithm>

#include "model/vocabulary.hpp"

namespace skein::questions {

void DeviceUse::add(const Gap& gap) {
  const bool hides_gpu_work = gap.kind == GapKind::gpu_dropped || gap.kind == GapKind::paused ||
                              gap.kind == GapKind::missing || gap.kind == GapKind::gpu_unwatched;
  if (!hides_gpu_work) return;
  gaps_.push_back({gap.start, gap.end()});

  constexpr size_t max_gaps = 1 << 20;
  if (gaps_.size() < max_gaps) return;
  // Joining neighbours errs towards unknown, never towards idle.
  merge_gaps();
  for (size_t i = 0; i + 1 < gaps_.size(); i += 2) gaps_[i].end = gaps_[i + 1].end;
  merge_gaps();
}

// What has begun so far runs without a break from `split_until` to its end.
void DeviceUse::Use::split_up_to(Nanos time) {
  const auto length = [&](size_t work) {
    return std::max<Nanos>(std::min(until[work], time) - split_until, 0);
  };
  row.compute += length(0);
  row.overlap += std::min(length(0), length(1));
  row.communication += std::max<Nanos>(length(1) - length(0), 0);
  row.copies += std::max<Nanos>(length(2) - std::max(length(0), length(1)), 0);
  split_until = time;
}

DeviceUse::Pause DeviceUse::add(Key device, const GpuOp& op) {
  if (devices_.empty()) merge_gaps();
  Use& use = devices_[device];
  if (use.row.operations++ == 0) use.until.fill(use.busy_until = use.split_until = op.start);
  use.split_up_to(op.start);
  const size_t kernel_work = collective_of_kernel(op.name).empty() ? 0 : 1;
  Nanos& until =
      use.until[op.kind == GpuOpKind::copy || op.kind == GpuOpKind::fill ? 2 : kernel_work];
  until = std::max(until, op.end());

  Pause pause = {use.busy_until};
  if (op.start > use.busy_until) {
    const Nanos unknown = time_in_gaps(use, {use.busy_until, op.start});
    pause.idle = op.start - use.busy_until - unknown;
    use.row.unknown += unknown;
    use.row.idle += pause.idle;
    use.busy_until = op.start;
  }
  if (op.end() > use.busy_until) {
    use.row.busy += op.end() - use.busy_until;
    use.busy_until = op.end();
  }
  return pause;
}

void DeviceUse::doubt(Key device, Nanos time) {
  if (time == 0) return;
  DeviceRow& row = devices_[device].row;
  row.idle -= time;
  row.unknown += time;
}

std::vector<DeviceRow> DeviceUse::rows(const Catalog& catalog) const {
  std::vector<DeviceRow> rows;
  for (const Device& device : catalog.devices) {
    const auto known = devices_.find(device.key);
    Use use = known == devices_.end() ? Use() : known->second;
    use.split_up_to(use.busy_until);
    DeviceRow& row = rows.emplace_back(use.row);
    row.name = device.name;
    row.api = device.api;
    row.clock_error = device.clock_error;
  }
  return rows;
}

void DeviceUse::merge_gaps() {
  std::sort(gaps_.begin(), gaps_.end(), [](TimeRange a, TimeRange b) { return a.start < b.start; });
  size_t count = 0;
  for (const TimeRange gap : gaps_) {
    if (count > 0 && gap.start <= gaps_[count - 1].end) {
      gaps_[count - 1].include(gap);
    } else {
      gaps_[count++] = gap;
    }
  }
  gaps_.resize(count);
}

Nanos DeviceUse::time_in_gaps(Use& use, TimeRange range) const {
  while (use.next_gap < gaps_.size() && gaps_[use.next_gap].end <= range.start) ++use.next_gap;
  Nanos time = 0;
  for (size_t i = use.next_gap; i < gaps_.size() && gaps_[i].start < range.end; ++i) {
    time += std::min(gaps_[i].end, range.end) - std::max(gaps_[i].start, range.start);
  }
  return time;
}

}  // namespace skein::questions
