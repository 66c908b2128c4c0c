// Which columns of which tables an export to CSV has, and how they are written.
#pragma once

#include "tables/tables.hpp"

namespace skein::csv {

// Always quoted, so that a program that splits at semicolons or tabs finds no new cell inside.
void append_text(std::string& out, std::string_view text);

// The rows that one of the trace's tables gives to an export.
struct Share {
  // One for each column of the export.
  struct Field {
    std::optional<size_t> column;  // none if the table lacks it
    bool is_quoted = false;        // even a text that is a plain word or number
    std::string_view otherwise;
  };

  const tables::Table* table;
  tables::ColumnSet columns = 0;
  std::vector<Field> fields;

  void append(std::string& out, const tables::Cells& cells, size_t row) const;
};

struct Export {
  // Throws an Error if there is no table of that name.
  explicit Export(std::string_view name);

  std::string header;
  std::vector<Share> shares;
  bool is_of_events = false;  // they need no blocks of memory, and have no stacks
};

std::vector<std::string_view> table_names();
// Whether the text begins as an export of one of the tables does.
bool begins_with_header(std::string_view text);

}  // namespace skein::csv
