// What the files that declare tables share.
#pragma once

#include "formats/tables/tables.hpp"

namespace skein::tables {

std::vector<Table> process_tables();
std::vector<Table> event_tables();
std::vector<Table> gpu_tables();
std::vector<Table> stack_tables();
std::vector<Table> request_tables();

namespace column {
constexpr Column process = {"process", Type::integer, "The process's id"};
constexpr Column thread = {"thread", Type::integer, "The thread's id"};
constexpr Column id = {"id", Type::integer, "Unique among all events of the trace"};
constexpr Column start = {"start_ns", Type::integer, "When it began"};
constexpr Column duration = {"dur_ns", Type::integer, "How long it lasted"};
constexpr Column name = {"name", Type::text, "Its name"};
constexpr Column category = {"category", Type::text, "Its category, or an empty text"};
constexpr Column time = {"time_ns", Type::integer, "When it happened"};
constexpr Column unfinished = {"unfinished", Type::integer,
                               "1 if it had not ended when its thread or the trace did"};
}  // namespace column

// With the two columns that Rows::add_for() fills.
inline std::vector<Column> owned(std::vector<Column> columns) {
  columns.push_back({"rank", Type::integer, "The process's rank in its job, or NULL"});
  columns.push_back(
      {"process_key", Type::integer, "Tells processes apart even if their ids repeat"});
  return columns;
}

constexpr std::monostate null;

Cell unless_zero(auto number) {
  return number == decltype(number){} ? Cell() : cell_of(number);
}

inline Cell unless_empty(std::string_view text) {
  return text.empty() ? Cell() : text;
}

}  // namespace skein::tables
