#include "index/scan.hpp"

namespace skein::index {
namespace {

using tables::Cell;

bool holds(Comparison comparison, std::partial_ordering order) {
  switch (comparison) {
    case Comparison::equal:
      return std::is_eq(order);
    case Comparison::less:
      return std::is_lt(order);
    case Comparison::at_most:
      return std::is_lteq(order);
    case Comparison::greater:
      return std::is_gt(order);
    case Comparison::at_least:
      break;
  }
  return std::is_gteq(order);
}

bool may_hold(const Condition& condition, const Cell& cell) {
  const auto* text = std::get_if<std::string_view>(&cell);
  if (const auto* wanted = std::get_if<std::string>(&condition.value))
    return text == nullptr || holds(condition.comparison, *text <=> std::string_view(*wanted));
  return text != nullptr || std::holds_alternative<double>(cell) ||
         holds(condition.comparison, static_cast<long double>(bounded_value(cell)) <=>
                                         std::get<long double>(condition.value));
}

bool may_hold(const Condition& condition, Bounds bounds) {
  const auto* number = std::get_if<long double>(&condition.value);
  if (number == nullptr) return true;
  if (condition.comparison == Comparison::equal)
    return bounds.low <= *number && *number <= bounds.high;
  return may_hold(condition, Cell(bounds.low)) || may_hold(condition, Cell(bounds.high));
}

tables::ColumnSet columns_for(const Query& query) {
  tables::ColumnSet columns = query.columns;
  for (const Condition& condition : query.range) columns |= tables::only(condition.column);
  return columns;
}

}  // namespace

Scan::Scan(const Derived& derived, Query its_query, bool runs_backward)
    : query(std::move(its_query)),
      bounded_(bounded_columns(*query.table)),
      reader_(derived, *query.table, columns_for(query)),
      runs_backward_(runs_backward) {}

bool Scan::may_reach(const Entry& entry) const {
  return std::ranges::all_of(query.range, [&](const Condition& condition) {
    const size_t place = std::ranges::find(bounded_, condition.column) - bounded_.begin();
    return place == bounded_.size() || may_hold(condition, entry.bounds.at(place));
  });
}

const Rows* Scan::next() {
  const size_t count = reader_.entries.size();
  while (done_ < count) {
    const Entry& entry = reader_.entries.at(runs_backward_ ? count - 1 - done_ : done_);
    ++done_;
    if (!may_reach(entry)) continue;
    if (query.progress) query.progress(static_cast<double>(done_) / static_cast<double>(count));
    reader_.load(entry, rows_);
    for (const Condition& condition : query.range) {
      const std::vector<Cell>& cells = rows_.cells[condition.column];
      std::erase_if(rows_.chosen, [&](uint32_t row) { return !may_hold(condition, cells[row]); });
    }
    if (!rows_.chosen.empty()) return &rows_;
  }
  return nullptr;
}

}  // namespace skein::index
