#include "analysis/device_use.hpp"

#include <algorithm>

namespace skein::analysis {

void DeviceUse::add(const Gap& gap) {
  const bool hides_gpu_work = gap.kind == GapKind::gpu_dropped || gap.kind == GapKind::paused ||
                              gap.kind == GapKind::missing;
  if (!hides_gpu_work) return;
  gaps_.push_back({gap.start, gap.end()});

  constexpr size_t max_gaps = 1 << 20;
  if (gaps_.size() < max_gaps) return;
  // Joining neighbours errs towards unknown, never towards idle.
  merge_gaps();
  for (size_t i = 0; i + 1 < gaps_.size(); i += 2) gaps_[i].end = gaps_[i + 1].end;
  merge_gaps();
}

void DeviceUse::add(Key device, const GpuOp& op) {
  if (devices_.empty()) merge_gaps();
  Use& use = devices_[device];
  if (use.row.operations++ == 0) use.busy_until = op.start;
  if (op.start > use.busy_until) {
    const Nanos unknown = time_in_gaps(use, {use.busy_until, op.start});
    use.row.unknown += unknown;
    use.row.idle += op.start - use.busy_until - unknown;
    use.busy_until = op.start;
  }
  if (op.end() > use.busy_until) {
    use.row.busy += op.end() - use.busy_until;
    use.busy_until = op.end();
  }
}

std::vector<DeviceRow> DeviceUse::rows(const Catalog& catalog) const {
  std::vector<DeviceRow> rows;
  for (const Device& device : catalog.devices) {
    const auto use = devices_.find(device.key);
    DeviceRow& row = rows.emplace_back(use == devices_.end() ? DeviceRow() : use->second.row);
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

}  // namespace skein::analysis
