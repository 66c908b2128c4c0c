// A trace as tables. SQL, Parquet, Arrow streams and docs/reference/tables.md all come from these
// declarations. Only ever add columns.
#pragma once

#include "formats/tables/rows.hpp"
#include "model/findings.hpp"

namespace skein::tables {

enum class Type : uint8_t { integer, text, number, any };

struct Column {
  std::string_view name;
  Type type;
  std::string_view description;  // Markdown, without a full stop
};

// What a table needs of a reading, from the least to the most. GPU work and requests need the zones
// that launched them, and findings need everything.
enum class Need : uint8_t { catalog, events, own_zones, all_zones, blocks };

struct Table {
  std::string_view name;
  std::string_view description;
  std::vector<Column> columns;
  Need need;
  // For a table that needs only the catalog, it is called once with an empty batch.
  void (*from_batch)(Rows& rows, const Batch& batch);
  void (*at_end)(Rows& rows, const Findings& findings) = nullptr;

  [[nodiscard]] std::optional<size_t> index_of(std::string_view column) const;
};

const std::vector<Table>& all_tables();
// Null if there is none of that name.
const Table* find_table(std::string_view name);

}  // namespace skein::tables
