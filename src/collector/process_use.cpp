#include "collector/process_use.hpp"

#include <unistd.h>

#include <utility>

#include "collector/proc.hpp"
#include "live/clock.hpp"

namespace skein::collector {
namespace {

constexpr Nanos shortest_interval = 10'000'000;
constexpr Nanos longest_interval = 200'000'000;
// With many processes, looking is to take no more than this share of one processor.
constexpr Nanos rest_per_work = 200;
// A descendant that has not joined is worth a row once it has used this much.
constexpr Nanos least_cpu = 100'000'000;

void add(Batch& batch, Key process, std::string_view name, Nanos time, int64_t value) {
  batch.counters.push_back({0, name, time, value, process});
}

}  // namespace

void ProcessUse::look(store::ProcessTable& processes, Batch& batch) {
  const Nanos start = live::monotonic_ns();
  if (first_look_ == 0) next_walk_ = (first_look_ = start) + longest_interval;
  if (finds_descendants_ && start >= next_walk_) {
    find_busy_descendants(getpid(), processes);
    next_walk_ = start + std::max(longest_interval, rest_per_work * (live::monotonic_ns() - start));
  }

  const Nanos now = live::monotonic_ns();
  for (const Process& process : processes.running()) measure(process.pid, processes, batch);
  std::erase_if(by_pid_, [&](const auto& known) {
    if (known.second.time < now) close(known.second, batch);
    return known.second.time < now;
  });
  const Nanos cost = std::min(rest_per_work * (live::monotonic_ns() - now), 10 * longest_interval);
  const Nanos interval = std::clamp((now - first_look_) / 10, shortest_interval, longest_interval);
  next_look_ = now + (by_pid_.size() > 4 ? std::max(interval, cost) : interval);
}

void ProcessUse::stop(Batch& batch) {
  for (const auto& [pid, last] : std::exchange(by_pid_, {})) close(last, batch);
}

void ProcessUse::measure(int64_t pid, store::ProcessTable& processes, Batch& batch) {
  const std::optional<Nanos> cpu = cpu_time_of(pid);
  if (!cpu) return;
  const Nanos now = live::monotonic_ns();
  Last& last = by_pid_[pid];
  const Key process = processes.key_of(pid, now);
  const bool is_due = process != last.process || now - last.repeated >= repeat_;
  if (is_due) last.repeated = now;
  const size_t before = batch.counters.size();

  if (last.time != 0 && now > last.time && *cpu >= last.cpu) {
    const int64_t percent = (100 * (*cpu - last.cpu) + (now - last.time) / 2) / (now - last.time);
    if (std::exchange(last.percent, percent) != percent || is_due)
      add(batch, process, cpu_counter, last.time, percent);
  }
  if (const int64_t resident = resident_bytes_of(pid);
      resident != 0 && (std::exchange(last.resident, resident) != resident || is_due)) {
    add(batch, process, resident_counter, now, resident);
  }
  if (batch.counters.size() > before) processes.observe(pid, now);
  std::tie(last.process, last.time, last.cpu) = std::tie(process, now, *cpu);
}

void ProcessUse::find_busy_descendants(int64_t pid, store::ProcessTable& processes) {
  for (const int64_t child : children_of(pid)) {
    if (!by_pid_.contains(child) && cpu_time_of(child) >= least_cpu &&
        resident_bytes_of(child) != 0 && !is_in_inner_namespace(child)) {
      processes.observe(describe_process(child, live::monotonic_ns()));
    }
    find_busy_descendants(child, processes);
  }
}

void ProcessUse::close(const Last& last, Batch& batch) {
  if (last.percent > 0) add(batch, last.process, cpu_counter, last.time, 0);
}

}  // namespace skein::collector
