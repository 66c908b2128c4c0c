#include "sql/plan.hpp"

namespace skein::sql {
namespace {

using index::Comparison;

std::optional<Comparison> comparison_of(sqlite3_index_info* info, int place) {
  const auto& term = info->aConstraint[place];
  if (term.usable == 0 || term.iColumn < 0 ||
      sqlite3_stricmp(sqlite3_vtab_collation(info, place), "binary") != 0)
    return std::nullopt;
#if SQLITE_VERSION_NUMBER >= 3038000
  // A list would be a search for each of its values.
  if (sqlite3_vtab_in(info, place, -1) != 0) return std::nullopt;
#endif
  constexpr std::array codes = {SQLITE_INDEX_CONSTRAINT_EQ, SQLITE_INDEX_CONSTRAINT_LT,
                                SQLITE_INDEX_CONSTRAINT_LE, SQLITE_INDEX_CONSTRAINT_GT,
                                SQLITE_INDEX_CONSTRAINT_GE};
  const auto* code = std::ranges::find(codes, term.op);
  return code == codes.end() ? std::nullopt
                             : std::optional(static_cast<Comparison>(code - codes.begin()));
}

// Returns how many rows are likely to pass them.
double take_terms(Plan& plan, double rows, sqlite3_index_info* info) {
  std::vector<std::pair<int, Comparison>> taken;
  for (int i = 0; i < info->nConstraint; ++i) {
    if (const std::optional<Comparison> comparison = comparison_of(info, i))
      taken.emplace_back(i, *comparison);
  }
  // An id is the first column, and a copy's index can use nothing after a range.
  std::ranges::stable_sort(taken, {}, [&](const auto& term) {
    return term.second == Comparison::equal ? info->aConstraint[term.first].iColumn : INT_MAX;
  });
  for (const auto& [place, comparison] : taken) {
    const size_t column = info->aConstraint[place].iColumn;
    const std::string_view name = plan.table->columns[column].name;
    plan.terms.push_back({column, comparison});
    plan.used_columns |= tables::only(column);
    plan.is_by_id |= comparison == Comparison::equal && name == "id";
    info->aConstraintUsage[place].argvIndex = static_cast<int>(plan.terms.size());
    rows = comparison == Comparison::equal && name.ends_with("id") ? 1 : std::max(rows / 1.5, 1.0);
  }
  return rows;
}

#if SQLITE_VERSION_NUMBER >= 3038000
// 0 unless the limit is small, and every term of the query is one that the scan can judge.
size_t limit_of(const Plan& plan, sqlite3_index_info* info) {
  constexpr int64_t largest = 100'000;
  int64_t sum = 0;
  size_t others = 0;
  for (int i = 0; i < info->nConstraint; ++i) {
    const int op = info->aConstraint[i].op;
    sqlite3_value* value = nullptr;
    if (op != SQLITE_INDEX_CONSTRAINT_LIMIT && op != SQLITE_INDEX_CONSTRAINT_OFFSET) {
      ++others;
    } else if (sqlite3_vtab_rhs_value(info, i, &value) == SQLITE_OK) {
      sum += std::clamp<int64_t>(sqlite3_value_int64(value), 0, largest);
    } else {
      return 0;
    }
  }
  return others == plan.terms.size() && sum < largest ? sum : 0;
}

// As in "the next after this one". SQLite does not tell the limit of such a subquery.
bool is_from_outer_row(size_t column, sqlite3_index_info* info) {
  for (int i = 0; i < info->nConstraint; ++i) {
    sqlite3_value* constant = nullptr;
    if (comparison_of(info, i) && std::cmp_equal(info->aConstraint[i].iColumn, column) &&
        sqlite3_vtab_rhs_value(info, i, &constant) != SQLITE_OK)
      return true;
  }
  return false;
}

// For a grouping, and for the first few by id, time or size. SQLite sorts anything else as fast.
void take_order(Plan& plan, sqlite3_index_info* info) {
  std::vector<index::Order> order;
  for (const auto& term : std::span(info->aOrderBy, info->nOrderBy)) {
    if (term.iColumn < 0) return;
    const tables::Type type = plan.table->columns[term.iColumn].type;
    if (type != tables::Type::integer && type != tables::Type::text) return;
    order.push_back({static_cast<size_t>(term.iColumn), term.desc != 0});
  }
  // In a join, another order would scatter the searches of the other table.
  const bool is_joined = std::ranges::any_of(std::span(info->aConstraint, info->nConstraint),
                                             [](const auto& term) { return term.usable == 0; });
  if (order.empty() || is_joined) return;
  constexpr int for_grouping = 1;
  const bool has_bounds =
      std::ranges::count(index::bounded_columns(*plan.table), order[0].column) > 0;
  plan.limit = limit_of(plan, info);
  if (has_bounds ? plan.limit == 0 && !is_from_outer_row(order[0].column, info)
                 : sqlite3_vtab_distinct(info) != for_grouping)
    return;
  for (const index::Order& term : order) plan.used_columns |= tables::only(term.column);
  plan.order = std::move(order);
  info->orderByConsumed = 1;
}
#else
// An older SQLite does not tell what an order is for.
void take_order(Plan& /*plan*/, sqlite3_index_info* /*info*/) {}
#endif

}  // namespace

Plan make_plan(const tables::Table& table, uint64_t row_count, sqlite3_index_info* info) {
  Plan plan = {&table, info->colUsed & table.all_columns()};
  const double rows = take_terms(plan, row_count < 1000 ? 100 : 1e6, info);
  take_order(plan, info);
  // Zones are the table to stream or to look up, and the others those to copy.
  info->estimatedCost = rows + (table.name == "zones" && !plan.is_by_id ? 100 : 0);
  info->estimatedRows = static_cast<sqlite3_int64>(rows);
  return plan;
}

}  // namespace skein::sql
