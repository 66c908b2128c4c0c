#include "collector/triggers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.hpp"
#include "base/units.hpp"
#include "collector/process_watch.hpp"

namespace skein::collector {
namespace {

constexpr Nanos never = std::numeric_limits<Nanos>::max();

// What never finds its other half must not pile up.
void bound(auto& map) {
  constexpr size_t limit = 65536;
  while (map.size() > limit) map.erase(map.begin());
}

Key process_of(const Parcel& parcel, Key thread) {
  const auto found = std::find_if(parcel.threads.begin(), parcel.threads.end(),
                                  [&](const Thread& known) { return known.key == thread; });
  return found == parcel.threads.end() ? 0 : found->process;
}

}  // namespace

void Triggers::watch(store::Draft& draft) {
  if (options_.last != 0) watch_processes(draft);
  if (options_.slow_frame != 0) watch_frames(draft.parcel);
  if (options_.last != 0 || !options_.slow_requests.empty()) {
    open_requests_.follow(draft.parcel, [&](const auto&... wait) { watch_request(wait...); });
  }
  if (options_.slow_zones.empty()) return;

  const Parcel& parcel = draft.unpack_zones();

  std::vector<Nanos> thresholds;
  for (const Site& site : parcel.sites) thresholds.push_back(threshold_for(site.name));
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    for (const Zone& zone : zones) {
      if (zone.duration <= thresholds[zone.site] || zone.continues) continue;
      watch_zone(parcel.sites[zone.site].name, thread, zone.start, zone.duration);
    }
  });
  watch_async_zones(parcel);
}

std::optional<Trigger> Triggers::take_due(Nanos now, bool is_last_chance) {
  if (!pending_ || (now < std::max(quiet_until_, pending_->not_before) && !is_last_chance))
    return std::nullopt;
  constexpr Nanos second = 1'000'000'000;
  quiet_until_ = now + (options_.last == 0 ? second : std::min(options_.last / 2, second));
  return std::exchange(pending_, std::nullopt);
}

void Triggers::watch_zone(std::string_view name, Key thread, Nanos start, Nanos duration) {
  if (duration <= threshold_for(name)) return;
  fire({fmt::format("zone {} took {}", in_quotes(name), format_duration(duration)), thread,
        start + duration});
}

// An end may be decoded before its begin, which is on another thread.
void Triggers::watch_async_zones(const Parcel& parcel) {
  for (const AsyncEnd& end : parcel.async_ends) early_async_ends_[end.id] = end.time;
  const auto finish = [&](EventId id) {
    const auto begun = open_async_zones_.find(id);
    const auto end = early_async_ends_.find(id);
    if (begun == open_async_zones_.end() || end == early_async_ends_.end()) return;
    const Begun& zone = begun->second;
    watch_zone(zone.name, zone.thread, zone.start, end->second - zone.start);
    open_async_zones_.erase(begun);
    early_async_ends_.erase(end);
  };
  for (const AsyncZone& zone : parcel.async_zones) {
    if (threshold_for(zone.site.name) == never) continue;
    open_async_zones_[zone.id] = {std::string(zone.site.name), zone.thread, zone.start};
    finish(zone.id);
  }
  for (const AsyncEnd& end : parcel.async_ends) finish(end.id);
  bound(open_async_zones_);
  bound(early_async_ends_);
}

void Triggers::watch_request(const Request& request, SlowRequest::In in, TimeRange wait) {
  // GPU sources deliver up to a tenth of a second late, and batch mates may end a little later too.
  constexpr Nanos grace = 250'000'000;
  const Nanos length = wait.end - wait.start;
  const bool is_slow = std::ranges::any_of(options_.slow_requests, [&](const SlowRequest& rule) {
    return rule.in == in && length > rule.threshold &&
           (rule.model.empty() || rule.model == request.model);
  });
  if (!is_slow) return;
  // A slow step makes its ensemble slow too, and that is the one to ask about.
  const uint64_t subject = request.parent_number != 0 ? request.parent_number : request.number;
  constexpr std::array for_what = {"", " for its first token", " between two tokens"};
  fire({fmt::format("request {} of {} took {}{}; see --request {}", request.number,
                    in_quotes(request.model), format_duration(length),
                    for_what.at(static_cast<size_t>(in)), subject),
        request.thread, wait.end, std::min(request.start, wait.start), wait.end + grace});
}

void Triggers::watch_frames(const Parcel& parcel) {
  // A frame that spans a gap has no known length.
  const bool has_gap = std::any_of(parcel.gaps.begin(), parcel.gaps.end(),
                                   [](const Gap& gap) { return gap.kind != GapKind::stalled; });
  if (has_gap) last_frames_.clear();

  std::vector<const Mark*> frames;
  for (const Mark& mark : parcel.marks) {
    if (mark.kind == MarkKind::frame) frames.push_back(&mark);
  }
  std::sort(frames.begin(), frames.end(), [](auto* a, auto* b) { return a->time < b->time; });
  for (const Mark* frame : frames) {
    Nanos& last = last_frames_[{process_of(parcel, frame->thread), std::string(frame->site.name)}];
    if (!has_gap && last != 0 && frame->time - last > options_.slow_frame) {
      fire({fmt::format("frame {} took {}", in_quotes(frame->site.name),
                        format_duration(frame->time - last)),
            frame->thread, frame->time});
    }
    last = std::max(last, frame->time);
  }
  bound(last_frames_);
}

// A parent may well end an idle worker with a signal, and forked workers usually leave by _exit. So
// a descendant that has not crashed for certain counts only if it was inside a zone.
void Triggers::watch_processes(store::Draft& draft) {
  for (const Process& process : draft.parcel.processes) {
    const bool is_root = process.pid == program_pid_;
    const bool was_cut_off =
        process.ending == Ending::signaled || process.ending == Ending::unknown;
    const bool has_failed = process.ending == Ending::exited && process.status != 0 && !is_root;
    bool crashed = has_crashed(process) || (is_root && was_cut_off);
    if (!crashed && (was_cut_off || has_failed)) {
      const Parcel& parcel = draft.unpack_zones();
      parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
        crashed |= zones[0].unfinished && process_of(parcel, thread) == process.key;
      });
    }
    if (crashed) fire({fmt::format("process {} died", process.pid), 0, process.end});
  }
}

Nanos Triggers::threshold_for(std::string_view name) const {
  Nanos threshold = never;
  for (const SlowZone& rule : options_.slow_zones) {
    if (rule.name == name) threshold = std::min(threshold, rule.threshold);
  }
  return threshold;
}

void Triggers::fire(Trigger trigger) {
  const Nanos since = pending_ ? std::min(pending_->since, trigger.since) : trigger.since;
  if (!pending_ || trigger.time < pending_->time) pending_ = std::move(trigger);
  pending_->since = since;
}

}  // namespace skein::collector
