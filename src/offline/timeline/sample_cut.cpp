#include "timeline/sample_cut.hpp"

namespace skein::timeline {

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
  for (const CpuSample& sample : parcel.cpu_samples)
    add(Kind::sample, {sample.tid, sample.time}, sample);
  for (const CpuWait& wait : parcel.cpu_waits) add(Kind::wait, {wait.tid, wait.start}, wait);
  parcel.cpu_samples.clear();
  parcel.cpu_waits.clear();
}

void SampleCut::deliver(const std::function<void(Parcel&)>& pass_on) {
  Parcel parcel;
  SortKey inside_until = {INT64_MIN, INT64_MIN};
  std::exchange(sorted_, SpillSort()).read([&](SortKey key, std::string_view record) {
    RowReader row(record);
    const auto kind = static_cast<Kind>(row.small());
    if (kind == Kind::inside) {
      inside_until = std::max(inside_until, SortKey{key.first, static_cast<Nanos>(row.number())});
    }
    if (kind == Kind::inside || inside_until < key) return;
    row.keep_rest_in(parcel.arena);
    if (kind == Kind::sample) {
      parcel.cpu_samples.push_back(row.event<CpuSample>(parcel.arena));
    } else {
      parcel.cpu_waits.push_back(row.event<CpuWait>(parcel.arena));
    }
    if (!parcel.is_full()) return;
    pass_on(parcel);
    parcel.clear();
  });
  pass_on(parcel);
}

}  // namespace skein::timeline
