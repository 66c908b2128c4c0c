#include "questions/start_up/figures.hpp"

#include "base/bytes.hpp"
#include "model/sample_rates.hpp"

namespace skein::questions {
namespace {

struct SampleTime {
  Key process;
  int64_t tid;
  Nanos time;
  Nanos period;
  int64_t is_wait;
};

// A driver that starts up does read files and call the kernel.
bool is_for_others(const CpuWait& wait) {
  using enum WaitReason;
  constexpr Nanos least = 100'000;
  const WaitReason reason = wait.reason();
  return wait.duration >= least && reason != disk && reason != other && reason != unknown;
}

}  // namespace

void StartUp::Calls::add(Key thread, const Zone& zone) {
  const Call call = {thread, {zone.start, zone.end()}, zone.self};
  if (call.self > longest.self) longest = call;
  if (zone.start >= first.time.start) return later.add(zone.start, zone.self);
  if (first.thread != 0) later.add(first.time.start, first.self);
  first = call;
}

void StartUp::Calls::add_build(const Zone& zone, uint64_t launches) {
  if (launches == 0) return;
  rounds += std::exchange(launches_seen, launches) != launches ? 1 : 0;
  rebuilds.add(zone.start, zone.self);
  rebuilding.include({zone.start, zone.end()});
}

bool StartUp::keeps_building(const Calls& calls) const {
  return calls.rounds >= 5 &&
         calls.rebuilding.end - calls.rebuilding.start >= catalog_.info.end - calls.rebuilding.end;
}

const StartUp::Call* StartUp::Calls::one_time() const {
  const Call* call = outlier();
  if (call == nullptr || waited_in_outlier >= call->self / 2) return nullptr;
  const bool is_known_work = is_api_call(role) || role == Role::operation;
  return is_known_work || sampled_in_first >= first.self / 2 ? call : nullptr;
}

const StartUp::Call* StartUp::Calls::outlier() const {
  constexpr Nanos least = 1'000'000;
  if (may_wait || role == Role::profiler) return nullptr;
  if (role == Role::call && longest.self >= least &&
      longest.self - first.self > later.time - longest.self) {
    return &longest;
  }
  // One later zone of the program's own is too little to tell what is usual.
  if (!is_api_call(role) && later.count < 2) return nullptr;
  const bool is_slow =
      later.count == 0 || first.self / 10 >= later.time / static_cast<Nanos>(later.count);
  return is_slow && first.self >= least ? &first : nullptr;
}

void StartUp::add(const Parcel& parcel, std::span<const History::SiteInfo> sites) {
  constexpr size_t max_entries = 250'000;
  std::vector<Calls*> by_site;
  Key process = 0;
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    const Key own = catalog_.threads.at(thread).process;
    if (std::exchange(process, own) != own || by_site.empty())
      by_site.assign(sites.size(), nullptr);
    uint64_t& launches = launches_[process];
    for (const Zone& zone : zones) {
      if (zone.continues) continue;
      launches += zone.referenced ? 1 : 0;
      Calls*& calls = by_site[zone.site];
      if (calls == nullptr) {
        const std::pair key(process, sites[zone.site].name);
        if (calls_.size() >= max_entries && !calls_.contains(key)) continue;
        calls = &calls_.try_emplace(key, Calls{sites[zone.site].role}).first->second;
        calls->may_wait = is_known_to_wait(parcel.sites[zone.site]);
      }
      calls->add(thread, zone);
      if (calls->role == Role::build) calls->add_build(zone, launches);
    }
  });
  add_samples_and_waits(parcel);
}

void StartUp::add_samples_and_waits(const Parcel& parcel) {
  for (const CpuWait& each : parcel.cpu_waits) {
    if (is_for_others(each))
      samples_.add(0, bytes_of(SampleTime{each.process, each.tid, each.start, each.duration, 1}));
  }
  for (const CpuSample& each : parcel.cpu_samples) {
    if (is_dense(each))
      samples_.add(0, bytes_of(SampleTime{each.process, each.tid, each.time, each.period, 0}));
  }
}

void StartUp::seal(History& history) {
  if (samples_.size() == 0) return;
  std::map<std::pair<Key, int64_t>, Key> threads;  // those with an outlier, by process and tid
  for (const auto& [key, calls] : calls_) {
    if (const Call* call = calls.outlier())
      threads[{key.first, catalog_.threads.at(call->thread).tid}] = call->thread;
  }
  std::exchange(samples_, SpillSort()).read([&](SortKey /*key*/, std::string_view record) {
    const auto sample = ByteReader(record).plain<SampleTime>();
    const auto thread = threads.find({sample.process, sample.tid});
    if (thread == threads.end()) return;
    // The edges of a wait may be estimates, so it goes by its middle.
    const Nanos time = sample.time + (sample.is_wait != 0 ? sample.period / 2 : 0);
    const uint32_t name = history.places[history.at(thread->second, time).place].name;
    const auto found = calls_.find({sample.process, name});
    if (found == calls_.end()) return;
    Calls& calls = found->second;
    const Call* call = calls.outlier();
    if (call != nullptr && call->thread == thread->second && time >= call->time.start &&
        time <= call->time.end)
      add_to(sample.is_wait != 0 ? calls.waited_in_outlier : calls.sampled_in_first, sample.period);
  });
}

bool StartUp::includes(const History::Stay& stay, const Place& place) const {
  const auto found = calls_.find({catalog_.threads.at(stay.thread).process, place.name});
  if (found == calls_.end()) return place.role == Role::build;
  if (place.role == Role::build)
    return !keeps_building(found->second) || stay.end <= found->second.rebuilding.start;
  const Call* call = found->second.one_time();
  return call != nullptr && call->thread == stay.thread && stay.end > call->time.start &&
         stay.end <= call->time.end;
}

std::vector<ShareRow> StartUp::rows(const Names& names) const {
  std::vector<ShareRow> rows;
  for (const auto& [key, calls] : calls_) {
    const std::string& name = names[key.second];
    Sum rest = calls.later;
    if (const Call* call = calls.one_time(); call != nullptr && calls.role != Role::build) {
      rows.push_back({first_call, name});
      rows.back().sum.add(call->time.start, call->self);
    } else {
      rest.add(calls.first.time.start, calls.first.self);
    }
    if (keeps_building(calls)) {
      rows.push_back({rebuild, name, calls.rebuilds});
      rest = {rest.count - calls.rebuilds.count, rest.time - calls.rebuilds.time, calls.first.self,
              calls.first.time.start};
    }
    if (calls.role == Role::build && rest.count > 0) rows.push_back({build, name, rest});
    if (calls.role == Role::allocation && rest.count > 0) rows.push_back({allocator, name, rest});
  }
  merge_and_sort(rows);
  return rows;
}

Nanos StartUp::longest_total() const {
  std::map<Key, Nanos> totals;
  Nanos longest = 0;
  for (const auto& [key, calls] : calls_) {
    Nanos& total = totals[key.first];
    if (calls.role == Role::build) {
      add_to(total, calls.first.self);
      add_to(total, calls.later.time - (keeps_building(calls) ? calls.rebuilds.time : 0));
    } else if (const Call* call = calls.one_time()) {
      add_to(total, call->self);
    }
    longest = std::max(longest, total);
  }
  return longest;
}

}  // namespace skein::questions
