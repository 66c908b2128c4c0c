// Every CSV table is a choice of columns from one wide row.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/events.hpp"

namespace skein::csv {

enum class Column : uint8_t {
  event,
  id,
  process,
  thread,
  device,
  queue,
  kind,
  name,
  category,
  start_ns,
  time_ns,
  dur_ns,
  self_ns,
  depth,
  parent_id,
  launch_id,
  batch_id,
  from_id,
  to_id,
  unfinished,
  bytes,
  address,
  value,
  events,
  args,
  rank,
  process_key,
  count,
};

// A cell that is not set stays empty.
class Row {
 public:
  std::optional<Value>& operator[](Column column) { return cells_[static_cast<size_t>(column)]; }
  const std::optional<Value>& operator[](Column column) const {
    return cells_[static_cast<size_t>(column)];
  }

 private:
  std::array<std::optional<Value>, static_cast<size_t>(Column::count)> cells_;
};

// Always quoted, so that a program that splits at semicolons or tabs finds no new cell inside.
void append_text(std::string& out, std::string_view text);

class Table {
 public:
  // Throws an Error if there is none of that name.
  explicit Table(std::string_view name);

  // `event` is the word in that column, such as "zone".
  [[nodiscard]] bool takes(std::string_view event) const {
    return event_.empty() || event == event_;
  }

  void append_header(std::string& out) const;
  void append(std::string& out, const Row& row) const;

 private:
  std::string_view event_;
  std::vector<Column> columns_;
};

std::vector<std::string_view> table_names();
// Whether the text begins as an export of one of the tables does.
bool begins_with_header(std::string_view text);

}  // namespace skein::csv
