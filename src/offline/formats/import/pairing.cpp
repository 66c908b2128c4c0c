#include "formats/import/pairing.hpp"

#include "model/values.hpp"

namespace skein {
namespace {

// The slices of one row that have begun.
class OpenSlices {
 public:
  OpenSlices(Nanos trace_end, const Pairing::Receiver& receive)
      : trace_end_(trace_end), receive_(receive) {}

  void begin(std::string_view record) {
    // Begins that are never ended must not pile up.
    constexpr size_t max_open = 16384;
    if (open_.size() == max_open) abandon_innermost();
    open_.emplace_back(record);
  }

  // False if nothing matches.
  bool end(std::string_view record) {
    constexpr size_t furthest_look = 256;
    arena_.clear();
    const Slice end = parse(record).slice;
    for (size_t i = open_.size(); i > 0 && open_.size() - i < furthest_look; --i) {
      auto [tag, slice] = parse(open_[i - 1]);
      if (!end.site.name.empty() && end.site.name != slice.site.name) continue;
      slice.duration = end.start - slice.start;
      slice.args = joined(slice.args, end.args);
      receive_(slice, tag);
      last_ended_ = slice.site.name;
      open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(i - 1));
      return true;
    }
    return false;
  }

  // Of an end that matches nothing. One that repeats the end before it is a mistake instead.
  bool may_have_begun_earlier(std::string_view record) {
    const std::string_view name = parse(record).slice.site.name;
    return open_.empty() && (name.empty() || name != last_ended_);
  }

  void abandon_all() {
    last_ended_.clear();
    for (const std::string& record : open_) abandon(record);
    open_.clear();
  }

 private:
  struct Half {
    uint64_t tag;
    Slice slice;
  };

  Half parse(std::string_view record) {
    RowReader row(record);
    return {row.number(), row.event<Slice>(arena_)};
  }

  // A key that the end gives again takes the later value.
  Args joined(Args first, Args second) {
    if (second.empty()) return first;
    args_.assign(first.begin(), first.end());
    args_.insert(args_.end(), second.begin(), second.end());
    merge_repeated_keys(args_);
    return args_;
  }

  void abandon_innermost() {
    abandon(open_.back());
    open_.pop_back();
  }

  void abandon(std::string_view record) {
    arena_.clear();
    auto [tag, slice] = parse(record);
    slice.duration = trace_end_ - slice.start;
    slice.unfinished = true;
    receive_(slice, tag);
  }

  Nanos trace_end_;
  const Pairing::Receiver& receive_;
  std::vector<std::string> open_;
  std::string last_ended_;
  std::vector<Arg> args_;
  Arena arena_;
};

}  // namespace

void Pairing::begin(uint64_t row, const Slice& half, uint64_t tag) {
  add(row, true, half, tag);
}

void Pairing::end(uint64_t row, const Slice& half) {
  add(row, false, half, 0);
}

void Pairing::drain(Nanos trace_end, Findings& findings, const Receiver& receive) {
  OpenSlices open(std::max(trace_end, range_.end), receive);
  uint64_t unmatched = 0;
  uint64_t earlier = 0;
  int64_t row = 0;
  halves_.drain([&](int64_t key, std::string_view record) {
    if (std::exchange(row, key) != key) open.abandon_all();
    if (record[0] != 0) return open.begin(record.substr(1));
    if (open.end(record.substr(1))) return;
    ++(open.may_have_begun_earlier(record.substr(1)) ? earlier : unmatched);
  });
  open.abandon_all();
  findings.add("unmatched_end", unmatched,
               "Ends have no open slice of their name on their row, and were ignored.");
  findings.add("began_before_trace", earlier,
               "Slices end and have no begin, as when a trace starts in the middle of a run. They "
               "are in no figure.");
  findings.add("bad_time", out_of_range_,
               "Begins or ends lie more than 146 years from zero, and were left out.");
}

void Pairing::add(uint64_t row, bool is_begin, const Slice& half, uint64_t tag) {
  if (!is_valid_span(half.start, 0)) {
    ++out_of_range_;
    return;
  }
  range_.include(half.start);
  record_.clear();
  put_field(record_, is_begin);
  record_.number(tag);
  record_.event(half);
  halves_.add({static_cast<int64_t>(row), half.start}, record_.bytes());
}

}  // namespace skein
