// Plain rows that are added in any order and then taken in order of key, one at a time, so that
// several such can be merged. Memory is bounded.
#pragma once

#include <optional>
#include <vector>

#include "base/bytes.hpp"
#include "base/spill_sort.hpp"

namespace skein::timeline {

template <class Row>
class Sorted {
 public:
  void add(uint64_t first, int64_t second, const Row& row) {
    sort_.add({static_cast<int64_t>(first), second}, bytes_of(row));
  }
  [[nodiscard]] bool empty() const {
    return next_ == page_.size() && sort_.size() == 0 && read_ == written_;
  }

  // Nothing can be added after the first of these. Null at the end.
  const Row* peek() {
    if (sort_.size() != 0) seal();
    if (next_ == page_.size() && read_ < written_) {
      page_.resize(std::min(page_rows, (written_ - read_) / sizeof(Row)));
      read_ +=
          file_.read_at(read_, {reinterpret_cast<char*>(page_.data()), page_.size() * sizeof(Row)});
      next_ = 0;
    }
    return next_ < page_.size() ? &page_[next_] : nullptr;
  }

  // Takes rows for as long as they satisfy `is_due`.
  void take_while(auto&& is_due, auto&& receive) {
    for (const Row* row = peek(); row != nullptr && is_due(*row); row = peek()) {
      const Row taken = page_[next_++];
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
  static constexpr size_t page_rows = 4096;

  void seal() {
    const bool fits = sort_.size() <= page_rows;
    sort_.drain([&](int64_t /*key*/, std::string_view record) {
      page_.push_back(ByteReader(record).plain<Row>());
      if (!fits && page_.size() == page_rows) spill();
    });
    if (!fits) spill();
    sort_ = SpillSort();
  }

  void spill() {
    if (!file_.is_open()) file_ = File::temporary();
    const std::string_view bytes(reinterpret_cast<const char*>(page_.data()),
                                 page_.size() * sizeof(Row));
    file_.write_at(written_, bytes);
    written_ += bytes.size();
    page_.clear();
  }

  SpillSort sort_{size_t{2} << 20};
  File file_;
  uint64_t written_ = 0;
  uint64_t read_ = 0;
  std::vector<Row> page_;
  size_t next_ = 0;
};

}  // namespace skein::timeline
