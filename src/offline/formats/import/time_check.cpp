#include "formats/import/time_check.hpp"

namespace skein {
namespace {

// In nanoseconds. They are doubles so that no product overflows.
constexpr double one_second = 1e9;
constexpr double one_minute = 60 * one_second;
constexpr double one_hour = 60 * one_minute;
constexpr double one_day = 24 * one_hour;

double from_to(Nanos from, Nanos to) {
  return static_cast<double>(to) - static_cast<double>(from);
}

double length_of(TimeRange range) {
  return from_to(range.start, range.end);
}

// How far a device's clock may seem to run ahead of the host's. Real ones do by milliseconds.
double greatest_skew(TimeRange host) {
  return std::clamp(10 * length_of(host), one_second / 100, one_second);
}

}  // namespace

void TimeCheck::Group::add(TimeRange span) {
  range.include(span);
  ++count;
}

void TimeCheck::Events::add(TimeRange span) {
  const bool is_at_zero = HostTimes::is_at_zero(span.start);
  has_zero_among_others |= is_at_zero && others.count > 0;
  (is_at_zero ? at_zero : others).add(span);
}

TimeRange TimeCheck::Events::all() const {
  TimeRange range = at_zero.range;
  range.include(others.range);
  return range;
}

// Many traces rightly begin at zero, so it takes a void that dwarfs all the rest to doubt that, and
// one of days if the file too begins with those events.
bool TimeCheck::Events::trusts_zero() const {
  if (at_zero.count == 0 || at_zero.count > others.count) return true;
  const double gap = from_to(0, others.range.start);
  const bool may_be_first = at_zero.range.end >= others.range.start || !has_zero_among_others;
  return gap < (may_be_first ? one_day : one_minute) ||
         gap < (gap < one_hour ? 1000 : 10) * length_of(others.range);
}

void TimeCheck::add_host_event(TimeRange span, bool is_zone) {
  host_.add(span);
  if (HostTimes::is_at_zero(span.start)) return;
  Group& era = host_by_era_[HostTimes::era_of(span.end)];
  era.add(span);
  era.has_only_zones &= is_zone;
}

void TimeCheck::add_gpu_work(Key queue, TimeRange span) {
  gpu_.add(span);
  Nanos& last = last_starts_.try_emplace(queue, span.start).first->second;
  last = std::max(last, span.start);
  if (length_of(span) < one_hour) gpu_busy_ += length_of(span);
}

// Requests and marks may rightly be days apart. A few zones that end so far from all else are not.
HostTimes TimeCheck::host_times() const {
  HostTimes host = {.trusts_zero = host_.trusts_zero()};
  if (host.trusts_zero) host.range = host_.at_zero.range;
  Group bulk;
  for (const auto& [era, group] : host_by_era_) {
    if (group.count > bulk.count) bulk = group;
  }
  for (const auto& [era, group] : host_by_era_) {
    const double distance = std::max(from_to(bulk.range.end, group.range.end),
                                     from_to(group.range.end, bulk.range.start));
    const bool is_few = group.count < bulk.count && group.count <= 1 + bulk.count / 100;
    if (is_few && group.has_only_zones && distance > one_day + 1000 * length_of(bulk.range)) {
      host.stray_eras.insert(era);
    } else {
      host.range.include(group.range);
    }
  }
  return host;
}

bool TimeCheck::may_have_stray_gpu_work(const HostTimes& host) const {
  const TimeRange gpu = gpu_.all();
  if (gpu.empty() || host.range.empty()) return !gpu_.trusts_zero();
  return from_to(gpu.start, host.range.start) > greatest_skew(host.range) ||
         from_to(host.range.end, gpu.end) > one_second;
}

bool TimeCheck::is_stray_zero(const HostTimes& host, TimeRange work) const {
  if (!HostTimes::is_at_zero(work.start)) return false;
  if (host.range.empty()) return !gpu_.trusts_zero();
  // A device may count from its own first operation.
  return from_to(0, host.range.start) > one_second &&
         (gpu_.others.count == 0 || from_to(0, gpu_.others.range.start) > one_second);
}

bool TimeCheck::is_contradicted(const HostTimes& host, const Launches::Work& work) const {
  if (host.range.empty()) return false;
  const auto [start, end] = work.time;
  const double slack = 100 * length_of(host.range);
  // Neighbours on a queue may overlap a little, but this one outlasts all that came after it.
  const Nanos last_start = last_starts_.at(work.queue);
  if (work.is_operation && last_start > start &&
      from_to(std::max(last_start, host.range.end), end) > one_second + slack)
    return true;

  const double patience = slack + gpu_busy_;
  if (!work.launch || !host.trusts(*work.launch)) {
    return std::max(from_to(start, host.range.start), from_to(host.range.end, end)) >
           one_day + patience;
  }
  return from_to(start, work.launch->start) > greatest_skew(host.range) ||
         from_to(work.launch->end, start) > one_minute + patience ||
         from_to(host.range.end, end) > one_hour + patience;
}

}  // namespace skein
