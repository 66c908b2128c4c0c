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

void TimeCheck::Events::add(TimeRange span) {
  Group& group = is_at_zero(span.start) ? at_zero : others;
  group.range.include(span);
  ++group.count;
}

TimeRange TimeCheck::Events::all() const {
  TimeRange range = at_zero.range;
  range.include(others.range);
  return range;
}

// Many traces rightly begin at zero, so it takes a void that dwarfs all the rest to doubt that.
bool TimeCheck::Events::trusts_zero() const {
  if (at_zero.count == 0 || at_zero.count > others.count) return true;
  const double gap = from_to(0, others.range.start);
  const bool may_enclose_others = at_zero.range.end >= others.range.start && gap < one_day;
  return may_enclose_others || gap < one_minute ||
         gap < (gap < one_hour ? 1000 : 10) * length_of(others.range);
}

void TimeCheck::add_gpu_work(TimeRange span) {
  gpu_.add(span);
  if (length_of(span) < one_hour) gpu_busy_ += length_of(span);
}

TimeRange TimeCheck::host_range() const {
  return host_.trusts_zero() ? host_.all() : host_.others.range;
}

bool TimeCheck::may_have_stray_gpu_work() const {
  const TimeRange host = host_range();
  const TimeRange gpu = gpu_.all();
  if (gpu.empty() || host.empty()) return !gpu_.trusts_zero();
  return from_to(gpu.start, host.start) > greatest_skew(host) ||
         from_to(host.end, gpu.end) > one_minute;
}

bool TimeCheck::is_stray_zero(TimeRange work) const {
  if (!is_at_zero(work.start)) return false;
  const TimeRange host = host_range();
  if (host.empty()) return !gpu_.trusts_zero();
  // A device may count from its own first operation.
  return from_to(0, host.start) > one_second &&
         (gpu_.others.count == 0 || from_to(0, gpu_.others.range.start) > one_second);
}

bool TimeCheck::is_contradicted(TimeRange work, std::optional<TimeRange> launch) const {
  const TimeRange host = host_range();
  if (host.empty()) return false;
  const double patience = 100 * length_of(host) + gpu_busy_;
  if (!launch || (is_at_zero(launch->start) && !host_.trusts_zero()))
    return std::max(from_to(work.start, host.start), from_to(host.end, work.end)) >
           one_day + patience;
  return from_to(work.start, launch->start) > greatest_skew(host) ||
         from_to(launch->end, work.start) > one_minute + patience ||
         from_to(host.end, work.end) > one_hour + patience;
}

}  // namespace skein
