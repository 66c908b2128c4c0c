#include "view/answers/sql.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "formats/flame/boxes.hpp"
#include "render/json.hpp"
#include "sql/csv_result.hpp"

namespace skein::view {
namespace {

// Of the last statement. Cells are texts, since JavaScript would round an id or a time.
class FirstRows final : public sql::Result {
 public:
  struct Full : std::exception {};

  struct Row {
    std::vector<std::string> cells;
    std::optional<TimeRange> time;  // since the start of the trace
  };

  explicit FirstRows(Nanos origin) : origin_(origin) {}

  void begin(std::span<const std::string> names) override {
    columns_.clear();
    rows_.clear();
    bytes_ = 0;
    for (const std::string& name : names) columns_.push_back({name});
  }

  void add(std::span<const tables::Cell> cells) override {
    constexpr size_t most_rows = 1000;
    constexpr size_t most_bytes = size_t{8} << 20;
    if (rows_.size() == most_rows || bytes_ > most_bytes) throw Full();
    Row& row = rows_.emplace_back(Row{.time = time_of(cells)});
    for (size_t i = 0; i < cells.size(); ++i) {
      columns_[i].has_text |= std::holds_alternative<std::string_view>(cells[i]);
      bytes_ += row.cells.emplace_back(text_of(cells[i])).size();
    }
  }

  void end() override {}

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

  [[nodiscard]] std::string json(bool has_more) const {
    render::Json json;
    json.object([&] {
      json.field("more", has_more);
      json.rows("columns", columns_, [&](const Column& column) {
        json.field("heading", column.name).field("kind", column.has_text ? "name" : "figure");
      });
      json.rows("rows", rows_, [&](const Row& row) {
        if (row.time) json.field("start", row.time->start).field("end", row.time->end);
        json.key("cells").array([&] {
          for (const std::string& cell : row.cells) json.value(cell);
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

  // By the names that the tables give their columns of time.
  [[nodiscard]] std::optional<TimeRange> time_of(std::span<const tables::Cell> cells) const {
    const auto number = [&](std::string_view name) -> const int64_t* {
      const auto column = std::ranges::find(columns_, name, &Column::name);
      return column == columns_.end() ? nullptr
                                      : std::get_if<int64_t>(&cells[column - columns_.begin()]);
    };
    for (const std::string_view name : {"start_ns", "time_ns", "alloc_ns", "free_ns"}) {
      const int64_t* start = number(name);
      const int64_t* length = name == "start_ns" ? number("dur_ns") : nullptr;
      const Nanos duration = length == nullptr ? 0 : *length;
      if (start != nullptr && *start >= origin_ && is_valid_span(*start, duration))
        return TimeRange{*start - origin_, *start + duration - origin_};
    }
    return std::nullopt;
  }

  Nanos origin_;
  std::vector<Column> columns_;
  std::vector<Row> rows_;
  size_t bytes_ = 0;
};

}  // namespace

void Queries::run(const Asking& ask, const std::string& query, sql::Result& result) {
  sql::Database database(ask.trace.index.derived());
  database.confine(time_allowed_);
  std::unique_lock lock(mutex_);
  const auto entry = running_.emplace(ask.text("ticket"), &database);
  lock.unlock();
  const auto leave = [&] {
    lock.lock();
    running_.erase(entry);
    lock.unlock();
  };
  try {
    database.run(query, result);
  } catch (...) {
    leave();
    throw;
  }
  leave();
}

std::string Queries::cancel(const Asking& ask) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [ticket, database] : running_) {
    if (ask.has("ticket") && ticket == ask.text("ticket")) database->interrupt();
  }
  return "null\n";
}

std::string Queries::first_rows(const Asking& ask) {
  FirstRows rows(ask.file.origin());
  try {
    run(ask, ask.question.body, rows);
  } catch (const FirstRows::Full&) {
    return rows.json(true);
  }
  return rows.json(false);
}

std::string Queries::csv(const Asking& ask) {
  constexpr size_t most_bytes = size_t{32} << 20;
  std::string text;
  run(ask, ask.question.body, *sql::csv_result([&](std::string_view more) {
        if (text.size() + more.size() > most_bytes)
          throw Error("the result is larger than 32 MiB", "use skein sql --csv");
        text += more;
      }));
  render::Json json;
  json.object([&] { json.field("text", text); });
  return json.text();
}

std::string Queries::locate(const Asking& ask) {
  using enum EventKind;
  const int64_t id = ask.number("id", 1, INT64_MAX);
  for (const auto& [kind, table] : {std::pair(zones, "zones"),
                                    {operations, "gpu_ops"},
                                    {requests, "requests"},
                                    {batches, "batches"},
                                    {async, "async_zones"},
                                    {ranges, "gpu_ranges"},
                                    {marks, "marks"}}) {
    FirstRows found(ask.file.origin());
    run(ask,
        fmt::format("select {}, process, {}, {} from {} where id = {} limit 1",
                    kind == requests ? "model" : "name", kind == zones ? "thread" : "0",
                    kind == marks ? "time_ns" : "start_ns, dur_ns", table, id),
        found);
    if (found.rows().empty()) continue;
    const FirstRows::Row& row = found.rows()[0];
    if (!row.time) continue;
    // The mark of a frame is drawn as that frame.
    const std::string_view role = kind == marks ? "" : name_of(kind);
    const bool has_thread = kind == zones;
    render::Json json;
    json.object([&] {
      json.field("start", row.time->start)
          .field("end", row.time->end)
          .field("called", row.cells[0]);
      if (!role.empty()) json.field("role", role);
      if (row.cells[1] != "NULL") json.field("pid", row.cells[1]);
      if (has_thread && row.cells[2] != "NULL") json.field("tid", row.cells[2]);
    });
    return json.text();
  }
  return "null\n";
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
