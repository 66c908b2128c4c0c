// A copy of some columns of a table, sorted for one kind of search. The inner table of a join is
// searched once for each outer row, which a scan of the table could not afford.
#pragma once

#include "base/records.hpp"
#include "base/spill_sort.hpp"
#include "index/ordering.hpp"

namespace skein::index {

// A condition without its value.
struct Term {
  size_t column;
  Comparison comparison;
};

class SortedCopy final : private RowStream {
 public:
  // The query has the columns of the terms and of the order, and no range.
  SortedCopy(const Derived& derived, Query query, std::vector<Term> terms,
             std::vector<Order> order);

  // All rows that meet the conditions, and perhaps others, until the next search. The conditions
  // are those of the terms, in their order. Where one is left out, its value is NULL.
  RowStream& search(std::span<const Condition> conditions);

 private:
  // The key has a hash of the columns that must be equal, and the value of the ranged one.
  struct Entry {
    SortKey key;
    uint64_t offset;  // of its number and its cells
  };

  [[nodiscard]] std::optional<SortKey> key_of(const Rows& rows, uint32_t row) const;
  [[nodiscard]] int64_t rank_of(double value) const;
  const Rows* next() override;

  Query query_;
  std::vector<Term> terms_;
  std::vector<Order> order_;
  std::vector<size_t> columns_;
  std::optional<size_t> ranged_;  // the column by whose value a search is narrowed
  bool is_in_order_ = true;       // the copy has the order, so that a search need not sort
  Records<Entry> entries_{2048};
  Spool bytes_{size_t{8} << 20};

  // Of the current search.
  size_t next_ = 0;
  SortKey last_;
  std::string read_;
  uint64_t read_from_ = 0;
  Rows rows_;
  std::unique_ptr<RowStream> sorted_;
};

}  // namespace skein::index
