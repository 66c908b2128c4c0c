#include "collector/process_use.hpp"

#include <sys/sysinfo.h>

#include <utility>

#include "collector/proc.hpp"
#include "live/clock.hpp"

namespace skein::collector {
namespace {

// A descendant that has not joined is worth a row once it has used this much.
constexpr Nanos least_cpu = 100'000'000;

// The kernel adds to the CPU time of a running thread only at its ticks, which are up to this far
// apart. So a reading may bring time that was used before the last one.
constexpr Nanos longest_tick = 10'000'000;

// How much of the CPU time that was newly reported belongs to that stretch, and how much is to be
// put off to the next. Neither all threads nor all processors can work for longer than it lasts.
std::pair<Nanos, Nanos> split(Nanos reported, Nanos stretch, int64_t threads) {
  static const int64_t usable = usable_processors();
  static const int64_t online = get_nprocs();
  const int64_t at_once = std::min(threads, usable);
  const Nanos put_off = std::clamp<Nanos>(reported - at_once * stretch, 0, at_once * longest_tick);
  return {std::min(reported - put_off, online * stretch), put_off};
}

void add(Parcel& parcel, Key process, std::string_view name, Nanos time, int64_t value) {
  parcel.counters.push_back({0, name, time, value, process});
}

}  // namespace

void ProcessUse::look(store::ProcessTable& processes, Parcel& parcel) {
  const Nanos now = live::monotonic_ns();
  if (first_look_ == 0) first_look_ = now;
  for (const Process& process : processes.running()) measure(process.pid, processes, parcel);
  std::erase_if(by_pid_, [&](const auto& known) {
    if (known.second.time < now) close(known.second, parcel);
    return known.second.time < now;
  });
  const Nanos cost = std::min(rest_per_work * (live::monotonic_ns() - now), Nanos{2'000'000'000});
  const Nanos interval = interval_at_age(now - first_look_);
  next_look_ = now + (by_pid_.size() > 4 ? std::max(interval, cost) : interval);
}

void ProcessUse::stop(Parcel& parcel) {
  for (const auto& [pid, last] : std::exchange(by_pid_, {})) close(last, parcel);
}

void ProcessUse::measure(int64_t pid, store::ProcessTable& processes, Parcel& parcel) {
  const std::optional<Nanos> cpu = cpu_time_of(pid);
  if (!cpu) return;
  const Nanos now = live::monotonic_ns();
  Last& last = by_pid_[pid];
  const Key process = processes.key_of(pid, now);
  const bool is_due = process != last.process || now - last.repeated >= repeat_;
  if (is_due) last.repeated = now;
  const size_t before = parcel.counters.size();

  const int64_t threads = thread_count_of(pid);
  Nanos counted = *cpu;
  if (last.time != 0 && now > last.time && *cpu >= last.cpu) {
    const Nanos stretch = now - last.time;
    const auto [used, put_off] = split(*cpu - last.cpu, stretch, std::max(threads, last.threads));
    counted -= put_off;
    const int64_t percent = (100 * used + stretch / 2) / stretch;
    if (std::exchange(last.percent, percent) != percent || is_due)
      add(parcel, process, cpu_counter, last.time, percent);
  }
  if (const int64_t resident = resident_bytes_of(pid);
      resident != 0 && (std::exchange(last.resident, resident) != resident || is_due)) {
    add(parcel, process, resident_counter, now, resident);
  }
  if (parcel.counters.size() > before) processes.observe(pid, now);
  std::tie(last.process, last.time, last.cpu, last.threads) =
      std::tie(process, now, counted, threads);
}

bool ProcessUse::is_newly_busy(int64_t pid) const {
  return !by_pid_.contains(pid) && cpu_time_of(pid) >= least_cpu && resident_bytes_of(pid) != 0;
}

void ProcessUse::close(const Last& last, Parcel& parcel) {
  if (last.percent > 0) add(parcel, last.process, cpu_counter, last.time, 0);
}

}  // namespace skein::collector
