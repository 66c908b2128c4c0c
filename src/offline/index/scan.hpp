// Reads some columns of a table, over a range of its rows. SQL and Arrow streams both do so.
#pragma once

#include "index/derived.hpp"
#include "timeline/timeline.hpp"

namespace skein::index {

enum class Comparison : uint8_t { equal, less, at_most, greater, at_least };

struct Condition {
  size_t column;
  Comparison comparison;
  std::variant<long double, std::string> value;  // that holds every 64-bit integer
};

struct Query {
  const tables::Table* table;
  tables::ColumnSet columns;
  // Rows that are sure to fail one are left out. Between a text and a number it does not judge.
  std::vector<Condition> range;
  timeline::Progress progress;  // it may throw, to end the scan
};

class RowStream {
 public:
  virtual ~RowStream() = default;
  // Null after the last. They last until the next call, and at least one is chosen.
  virtual const Rows* next() = 0;
};

// In the order of the timeline. It reads only the portions whose bounds reach into the range.
class Scan final : public RowStream {
 public:
  Scan(const Derived& derived, Query its_query, bool runs_backward = false);

  const Rows* next() override;

  Query query;  // its range may be narrowed on the way

 private:
  [[nodiscard]] bool may_reach(const Entry& entry) const;

  std::vector<size_t> bounded_;
  TableReader reader_;
  bool runs_backward_;
  size_t done_ = 0;
  Rows rows_;
};

}  // namespace skein::index
