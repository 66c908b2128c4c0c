#include "questions/gpu/queue_waits.hpp"

namespace skein::questions {

void QueueWaitsBuilder::add(const GpuOp& op, Nanos ready) {
  constexpr size_t most_recent = 10'000;
  constexpr size_t most_rows = 10'000;
  constexpr uint32_t other = 1;  // the number of "(other names)"
  if (!op.referenced) return;
  const uint32_t name = names_.number_of(op.name);
  recent_[{op.end(), op.id}] = name;
  if (recent_.size() > most_recent) recent_.erase(recent_.begin());

  const Nanos held = std::min(op.awaited_end, op.start) - ready;
  if (op.awaited_id == 0 || held <= 0) return;
  const auto awaited = recent_.find({op.awaited_end, op.awaited_id});
  std::pair key(name, awaited != recent_.end() ? awaited->second : other);
  if (sums_.size() >= most_rows && !sums_.contains(key)) key = {other, other};
  sums_[key].add(ready, held);
}

std::vector<QueueWaitRow> QueueWaitsBuilder::rows() const {
  std::vector<QueueWaitRow> all;
  all.reserve(sums_.size());
  for (const auto& [key, sum] : sums_) all.push_back({names_[key.first], names_[key.second], sum});
  std::ranges::stable_sort(all, std::greater(),
                           [](const QueueWaitRow& row) { return row.sum.time; });
  return all;
}

}  // namespace skein::questions
