#include "timeline/sample_cut.hpp"

#include <algorithm>
#include <deque>

#include "timeline/stretches.hpp"

namespace skein::timeline {
namespace {

void keep(CpuSample sample, Parcel& parcel) {
  sample.thread_name = parcel.keep(sample.thread_name);
  parcel.cpu_samples.push_back(sample);
}

void keep(CpuWait wait, Parcel& parcel) {
  for (std::string_view* text : {&wait.thread_name, &wait.object, &wait.call})
    *text = parcel.keep(*text);
  parcel.cpu_waits.push_back(wait);
}

// Returns whether the stretch goes on after that.
bool keep_overlap(const auto& event, TimeRange inside, Parcel& parcel) {
  const TimeRange whole = stretch_of(event);
  const TimeRange part = {std::max(whole.start, inside.start), std::min(whole.end, inside.end)};
  if (part.start < part.end) keep(part_of(event, part), parcel);
  return whole.end > inside.end;
}

}  // namespace

void SampleCut::add_inside(int64_t tid, TimeRange range) {
  row_.clear();
  put_field(row_, Kind::inside);
  put_field(row_, range.end);
  sorted_.add({tid, range.start}, row_.bytes());
}

void SampleCut::add(Kind kind, SortKey key, const auto& event) {
  row_.clear();
  put_field(row_, kind);
  row_.event(event);
  sorted_.add(key, row_.bytes());
}

void SampleCut::take_from(Parcel& parcel) {
  for (const CpuSample& sample : parcel.cpu_samples) {
    if (is_stretch(sample)) {
      add(Kind::running, {sample.tid, stretch_of(sample).start}, sample);
    } else {
      add(Kind::sample, {sample.tid, sample.time}, sample);
    }
  }
  for (const CpuWait& wait : parcel.cpu_waits) add(Kind::wait, {wait.tid, wait.start}, wait);
  parcel.cpu_samples.clear();
  parcel.cpu_waits.clear();
}

void SampleCut::deliver(const std::function<void(Parcel&)>& pass_on) {
  Parcel parcel;
  const auto flush = [&] {
    // Running time is met at its start, and so ahead of any sample that lies within it.
    std::ranges::stable_sort(parcel.cpu_samples, {}, &CpuSample::time);
    pass_on(parcel);
    parcel.clear();
  };
  Arena unused;
  const auto keep_part = [&](std::string_view record, TimeRange inside) {
    RowReader row(record);
    if (static_cast<Kind>(row.small()) == Kind::wait)
      return keep_overlap(row.event<CpuWait>(unused), inside, parcel);
    return keep_overlap(row.event<CpuSample>(unused), inside, parcel);
  };

  int64_t tid = 0;
  Nanos inside_until = INT64_MIN;
  // The latest stretches, into which a zone that begins later may yet reach. Those of one thread
  // hardly overlap, so a few are enough.
  constexpr size_t most_open = 16;
  std::deque<std::string> open;
  std::exchange(sorted_, SpillSort()).read([&](SortKey key, std::string_view record) {
    if (std::exchange(tid, key.first) != key.first) {
      inside_until = INT64_MIN;
      open.clear();
    }
    RowReader row(record);
    const auto kind = static_cast<Kind>(row.small());
    if (kind == Kind::sample) {
      if (key.second <= inside_until) keep(row.event<CpuSample>(unused), parcel);
    } else if (kind == Kind::inside) {
      // A zone that spans parcels comes again with each, and is longer each time.
      const TimeRange more = {std::max(key.second, inside_until), static_cast<Nanos>(row.number())};
      inside_until = std::max(inside_until, more.end);
      std::erase_if(open, [&](const std::string& each) { return !keep_part(each, more); });
    } else if (keep_part(record, {key.second, inside_until})) {
      if (open.size() == most_open) open.pop_front();
      open.emplace_back(record);
    }
    if (parcel.is_full()) flush();
  });
  flush();
}

}  // namespace skein::timeline
