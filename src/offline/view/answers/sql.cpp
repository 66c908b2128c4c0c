#include "view/answers/sql.hpp"

#include "formats/flame/boxes.hpp"
#include "render/json.hpp"
#include "sql/database.hpp"

namespace skein::view {
namespace {

// Of the last statement. Cells are texts, since JavaScript would round an id or a time.
class FirstRows final : public sql::Result {
 public:
  struct Full : std::exception {};

  void begin(std::span<const std::string> names) override {
    columns_.clear();
    cells_.clear();
    bytes_ = 0;
    for (const std::string& name : names) columns_.push_back({name});
  }

  void add(std::span<const tables::Cell> row) override {
    constexpr size_t most_rows = 1000;
    constexpr size_t most_bytes = size_t{8} << 20;
    if (cells_.size() == most_rows || bytes_ > most_bytes) throw Full();
    std::vector<std::string>& cells = cells_.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      columns_[i].has_text |= std::holds_alternative<std::string_view>(row[i]);
      bytes_ += cells.emplace_back(text_of(row[i])).size();
    }
  }

  void end() override {}

  [[nodiscard]] std::string json(bool has_more) const {
    render::Json json;
    json.object([&] {
      json.field("more", has_more);
      json.rows("columns", columns_, [&](const Column& column) {
        json.field("heading", column.name).field("kind", column.has_text ? "name" : "figure");
      });
      json.rows("rows", cells_, [&](const std::vector<std::string>& cells) {
        json.key("cells").array([&] {
          for (const std::string& cell : cells) json.value(cell);
        });
      });
    });
    return json.text();
  }

 private:
  struct Column {
    std::string name;
    bool has_text = false;
  };

  static std::string text_of(const tables::Cell& cell) {
    constexpr size_t longest = 2000;
    return cell.index() == 0 ? "NULL" : flame::shortened(tables::text_of(cell), longest);
  }

  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> cells_;
  size_t bytes_ = 0;
};

}  // namespace

std::string query_json(Snapshot& trace, const std::string& query, Nanos time_allowed) {
  FirstRows rows;
  bool has_more = false;
  sql::Database database(trace.index.derived());
  database.confine(time_allowed);
  try {
    database.run(query, rows);
  } catch (const FirstRows::Full&) {
    has_more = true;
  }
  return rows.json(has_more);
}

std::string schema_json() {
  render::Json json;
  json.object([&] {
    json.rows("tables", tables::all_tables(), [&](const tables::Table& table) {
      json.field("name", table.name).field("columns", sql::declaration_of(table));
    });
  });
  return json.text();
}

}  // namespace skein::view
