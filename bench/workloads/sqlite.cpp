// workload-sqlite EXPORT FILE: the limit for a writer of rocpd on one thread. It makes the export's
// tables in a new file with the same pages and cache, and fills each with as many rows as the
// export has, in a bare loop of 64 rows a statement. The rows are the export's own first 64, bound
// again and again. It prints the rows and the nanoseconds that the loop took.
#include <sqlite3.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int64_t rows_at_once = 64;

struct Cell {
  int type;
  int64_t number;
  std::string text;
};

struct Table {
  std::string definition;
  std::string insert;
  int64_t rows = 0;
  std::vector<Cell> cells;
};

sqlite3_stmt* prepare(sqlite3* database, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    throw std::runtime_error(sqlite3_errmsg(database));
  return statement;
}

std::vector<Cell> cells_of(sqlite3* database, const std::string& sql) {
  std::vector<Cell> cells;
  sqlite3_stmt* query = prepare(database, sql);
  while (sqlite3_step(query) == SQLITE_ROW) {
    for (int i = 0; i < sqlite3_column_count(query); ++i) {
      Cell& cell =
          cells.emplace_back(Cell{sqlite3_column_type(query, i), sqlite3_column_int64(query, i)});
      if (cell.type == SQLITE_TEXT)
        cell.text = reinterpret_cast<const char*>(sqlite3_column_text(query, i));
    }
  }
  sqlite3_finalize(query);
  return cells;
}

Table study(sqlite3* source, const std::string& name, const std::string& definition) {
  std::string columns;
  std::string row;
  for (const Cell& column :
       cells_of(source, "SELECT name FROM pragma_table_info('" + name + "') WHERE cid > 1")) {
    columns += (columns.empty() ? "\"" : ",\"") + column.text + '"';
    row += row.empty() ? "?" : ",?";
  }
  Table table = {definition,
                 "INSERT OR FAIL INTO " + name + " (" + columns + ") VALUES (" + row + ")",
                 cells_of(source, "SELECT count(*) FROM " + name)[0].number,
                 cells_of(source, "SELECT " + columns + " FROM " + name + " LIMIT " +
                                      std::to_string(rows_at_once))};
  for (int i = 1; i < rows_at_once; ++i) table.insert += ",(" + row + ")";
  return table;
}

int64_t fill(sqlite3* target, const Table& table) {
  sqlite3_exec(target, table.definition.c_str(), nullptr, nullptr, nullptr);
  sqlite3_stmt* insert = prepare(target, table.insert);
  int64_t rows = 0;
  for (; rows + rows_at_once <= table.rows; rows += rows_at_once) {
    int parameter = 0;
    for (const Cell& cell : table.cells) {
      ++parameter;
      if (cell.type == SQLITE_TEXT) {
        sqlite3_bind_text(insert, parameter, cell.text.data(), static_cast<int>(cell.text.size()),
                          SQLITE_STATIC);
      } else if (cell.type != SQLITE_NULL) {
        sqlite3_bind_int64(insert, parameter, cell.number);
      }
    }
    if (sqlite3_step(insert) != SQLITE_DONE) throw std::runtime_error(sqlite3_errmsg(target));
    sqlite3_reset(insert);
  }
  sqlite3_finalize(insert);
  return rows;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: workload-sqlite EXPORT FILE");
  sqlite3* source = nullptr;
  sqlite3_open_v2(argv[1], &source, SQLITE_OPEN_READONLY, nullptr);
  const std::vector<Cell> schema = cells_of(
      source,
      "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND (name GLOB 'rocpd_event_*' OR "
      "name GLOB 'rocpd_region_*' OR name GLOB 'rocpd_kernel_dispatch_*')");
  std::vector<Table> tables;
  for (size_t i = 0; i < schema.size(); i += 2)
    tables.push_back(study(source, schema[i].text, schema[i + 1].text));
  const std::string settings =
      "PRAGMA page_size = " + std::to_string(cells_of(source, "PRAGMA page_size")[0].number) +
      "; PRAGMA cache_size = -8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN";
  sqlite3_close(source);
  std::remove(argv[1]);  // so that writing it back does not slow the loop

  const auto started = std::chrono::steady_clock::now();
  sqlite3* target = nullptr;
  sqlite3_open_v2(argv[2], &target,
                  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  sqlite3_exec(target, settings.c_str(), nullptr, nullptr, nullptr);
  int64_t rows = 0;
  for (const Table& table : tables) rows += fill(target, table);
  sqlite3_exec(target, "COMMIT", nullptr, nullptr, nullptr);
  sqlite3_close(target);
  std::printf(
      "%ld %.0f\n", rows,
      std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - started).count());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
