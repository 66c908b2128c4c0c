// `skein arrow`: a table or the result of a query, in Arrow's buffers, for the Python package.
#include "api/arrow.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/spill_sort.hpp"
#include "base/text.hpp"
#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "python/piped_columns.hpp"
#include "sql/database.hpp"

namespace skein::cli {
namespace {

using python::ColumnType;

struct PipedColumn {
  std::string name;
  ColumnType type = ColumnType::null;
};

template <class Node>
struct Released {
  explicit Released(Node own = {}) : node(own) {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (node.release != nullptr) node.release(&node);
  }

  Node node;
};

void print_heads(std::span<const PipedColumn> columns) {
  print_result(bytes_of(uint64_t{columns.size()}));
  for (const PipedColumn& column : columns) {
    std::string spare;
    const std::string_view name = valid_utf8(column.name, spare);
    print_result(std::string(bytes_of(python::ColumnHead{column.type, name.size()})).append(name));
  }
}

void print_cells(const ArrowArray& cells, ColumnType type) {
  const auto rows = static_cast<uint64_t>(cells.length);
  python::CellsHead head = {cells.length, cells.null_count};
  if (type == ColumnType::text) {
    const auto* offsets = static_cast<const int32_t*>(cells.buffers[1]);
    head.sizes = {(rows + 7) / 8, (rows + 1) * sizeof *offsets,
                  static_cast<uint64_t>(offsets[rows])};
  } else if (type != ColumnType::null) {
    head.sizes = {(rows + 7) / 8, rows * sizeof(int64_t)};
  }
  print_result(bytes_of(head));
  for (size_t i = 0; i < head.sizes.size(); ++i) {
    if (head.sizes[i] > 0)
      print_result({static_cast<const char*>(cells.buffers[i]), head.sizes[i]});
  }
}

ColumnType piped_type_of(tables::Type type) {
  if (type == tables::Type::integer) return ColumnType::integer;
  return type == tables::Type::number ? ColumnType::real : ColumnType::text;
}

tables::Type declared_type_of(ColumnType type) {
  if (type == ColumnType::text) return tables::Type::text;
  return type == ColumnType::real ? tables::Type::number : tables::Type::integer;
}

void print_table(const std::shared_ptr<index::Index>& index, const ArrowCommand& command) {
  const tables::Table* table = tables::find_table(command.table);
  if (table == nullptr) {
    std::string names;
    for (const tables::Table& each : tables::all_tables())
      names.append(names.empty() ? "" : ", ").append(each.name);
    throw Error("there is no table " + in_quotes(command.table), "there are " + names);
  }
  const std::vector<size_t> places = api::places_of(command.columns, *table);
  std::vector<PipedColumn> columns;
  for (const size_t place : places) {
    const tables::Column& column = table->columns[place];
    columns.push_back({std::string(column.name), piped_type_of(column.type)});
  }
  print_heads(columns);
  Released stream(api::arrow_stream(index, *table, places));
  while (command.wants_rows) {
    Released<ArrowArray> batch;
    if (stream.node.get_next(&stream.node, &batch.node) != 0)
      throw std::runtime_error(stream.node.get_last_error(&stream.node));
    if (batch.node.release == nullptr) break;
    for (size_t i = 0; i < columns.size(); ++i)
      print_cells(*batch.node.children[i], columns[i].type);
  }
}

// In SQLite each cell has its own type, so that of a column is known only after the last row. It is
// the first of null, integer, real and text that holds them all.
class HeldResult final : public sql::Result {
 public:
  // Of several statements, the last with columns counts.
  void begin(std::span<const std::string> names) override {
    columns_.clear();
    for (const std::string& name : names) columns_.push_back({name});
    rows_ = SpillSort();
  }

  void add(std::span<const tables::Cell> row) override {
    record_.clear();
    for (size_t i = 0; i < row.size(); ++i) {
      const auto type = static_cast<ColumnType>(row[i].index());
      columns_[i].type = std::max(columns_[i].type, type);
      record_ += static_cast<char>(type);
      if (const auto* text = std::get_if<std::string_view>(&row[i])) {
        record_.append(bytes_of(uint64_t{text->size()})).append(*text);
      } else if (const auto* integer = std::get_if<int64_t>(&row[i])) {
        record_ += bytes_of(*integer);
      } else if (const auto* real = std::get_if<double>(&row[i])) {
        record_ += bytes_of(*real);
      }
    }
    // Mended to UTF-8, a text may be four times as long, and Arrow's offsets end at 2 GiB.
    if (record_.size() > size_t{256} << 20)
      throw Error("a row of the result has more than 256 MiB", "select less in each row");
    rows_.add(static_cast<int64_t>(rows_.size()), record_);
  }

  void end() override {}

  void print() {
    constexpr size_t most_rows = 16'384;
    constexpr size_t most_bytes = size_t{16} << 20;
    if (columns_.empty()) throw Error("the query has no result", "end it with a select");
    print_heads(columns_);
    std::string records;
    size_t count = 0;
    rows_.drain([&](int64_t /*place*/, std::string_view record) {
      records += record;
      if (++count == most_rows || records.size() >= most_bytes)
        print_batch(std::exchange(records, {}), std::exchange(count, 0));
    });
    if (count > 0) print_batch(records, count);
  }

 private:
  static tables::Cell next_cell(ByteReader& in) {
    const auto type = static_cast<ColumnType>(in.plain<uint8_t>());
    if (type == ColumnType::integer) return in.plain<int64_t>();
    if (type == ColumnType::real) return in.plain<double>();
    if (type == ColumnType::text) return in.take(in.plain<uint64_t>());
    return {};
  }

  void print_batch(std::string_view records, size_t count) const {
    std::vector<std::vector<tables::Cell>> cells(columns_.size());
    ByteReader in(records);
    for (size_t row = 0; row < count; ++row) {
      for (std::vector<tables::Cell>& column : cells) column.push_back(next_cell(in));
    }
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Released column(api::arrow_column(declared_type_of(columns_[i].type), cells[i]));
      print_cells(column.node, columns_[i].type);
    }
  }

  std::vector<PipedColumn> columns_;
  std::string record_;
  SpillSort rows_;
};

}  // namespace

int run(const ArrowCommand& command) {
  const auto index = std::make_shared<index::Index>(subject_of(command.reading));
  const std::vector<Finding>& findings = index->derived().findings().all();
  if (command.query) {
    HeldResult result;
    sql::Database(index->derived()).run(*command.query, result);
    result.print();
  } else {
    print_table(index, command);
  }
  print_result(bytes_of(python::CellsHead{}));
  print_worrying(findings);
  return exit_status_for(command.reading, findings);
}

}  // namespace skein::cli
