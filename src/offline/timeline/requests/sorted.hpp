// Plain rows that are added in any order and then taken in order of key, one at a time, so that
// several such can be merged. Memory is bounded.
#pragma once

#include "base/bytes.hpp"
#include "base/records.hpp"
#include "base/spill_sort.hpp"

namespace skein::timeline {

template <class Row>
class Sorted {
 public:
  void add(uint64_t first, int64_t second, const Row& row) {
    sort_.add({static_cast<int64_t>(first), second}, bytes_of(row));
  }
  [[nodiscard]] bool empty() const { return next_ == rows_.size() && sort_.size() == 0; }

  // Nothing can be added after the first of these. Null at the end.
  const Row* peek() {
    if (sort_.size() != 0) {
      sort_.drain([&](int64_t /*key*/, std::string_view record) {
        rows_.add(ByteReader(record).plain<Row>());
      });
    }
    return next_ < rows_.size() ? &rows_[next_] : nullptr;
  }

  // Takes rows for as long as they satisfy `is_due`.
  void take_while(auto&& is_due, auto&& receive) {
    for (const Row* row = peek(); row != nullptr && is_due(*row); row = peek()) {
      const Row taken = rows_[next_++];
      receive(taken);
    }
  }
  void take_all(auto&& receive) {
    take_while([](const Row&) { return true; }, receive);
  }
  // Takes those with this value of `member`, by which they are sorted. Earlier ones go to `orphan`.
  void take_equal(uint64_t Row::*member, uint64_t value, auto&& receive, auto&& orphan) {
    take_while(
        [&](const Row& row) {
          return static_cast<int64_t>(row.*member) < static_cast<int64_t>(value);
        },
        orphan);
    take_while([&](const Row& row) { return row.*member == value; }, receive);
  }
  void take_equal(uint64_t Row::*member, uint64_t value, auto&& receive) {
    take_equal(member, value, receive, [](const Row&) {});
  }

 private:
  SpillSort sort_{size_t{2} << 20};
  Records<Row> rows_;
  size_t next_ = 0;
};

}  // namespace skein::timeline
