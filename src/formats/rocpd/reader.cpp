#include "formats/rocpd/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/arena.hpp"
#include "base/error.hpp"
#include "base/numbers.hpp"
#include "formats/rocpd/schema.hpp"
#include "formats/secrets.hpp"

namespace skein::rocpd {
namespace {

constexpr std::string_view set_mark = "rocpd_info_node";

// The rows of one table, in order of their event. That is the first column.
class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(Statement statement) : statement_(std::move(statement)) { advance(); }

  [[nodiscard]] bool has_row() const { return statement_.has_value(); }
  [[nodiscard]] bool is_at(Id event) const { return has_row() && event_ == event; }
  [[nodiscard]] Id event() const { return event_; }
  const Statement* operator->() const { return &*statement_; }

  void advance() {
    if (!statement_->step()) return statement_.reset();
    event_ = statement_->integer(0);
  }
  // Returns how many rows it passed.
  uint64_t skip_to(Id event) {
    uint64_t skipped = 0;
    for (; has_row() && event_ < event; ++skipped) advance();
    return skipped;
  }

 private:
  std::optional<Statement> statement_;
  Id event_ = null;
};

// One set of tables. rocpd has no indexes, so all tables that refer to events are sorted by event
// and read side by side.
class SetReader {
 public:
  SetReader(const Opened& file, std::string suffix, Rows& rows, Findings& findings)
      : file_(file), suffix_(std::move(suffix)), rows_(rows), findings_(findings) {}

  [[nodiscard]] std::string name_of(Table table) const {
    return fmt::format("rocpd_{}{}", schema_of(table).name, suffix_);
  }

  void read(const std::function<void()>& on_row) {
    rows_.begin_set();
    read_metadata();
    for (const Table table :
         {Table::node, Table::process, Table::thread, Table::agent, Table::queue, Table::stream,
          Table::pmc, Table::code_object, Table::kernel_symbol, Table::track})
      read_entities(table);
    read_events(on_row);
  }

 private:
  void read_metadata() {
    if (!file_.has(name_of(Table::metadata))) return;
    Statement notes =
        file_.query("SELECT tag, value FROM " + quoted_name(name_of(Table::metadata)));
    while (notes.step()) {
      const std::string_view tag = notes.text(0);
      const std::string_view value = notes.text(1);
      if (tag == "schema_version" && value.substr(0, value.find('.')) != "3") {
        throw Error(
            in_quotes(file_.path()) + " has version " + in_quotes(value) + " of the rocpd schema",
            "Skein reads version 3; `rocpd convert` can make a Perfetto trace of it");
      }
      if (tag.starts_with("skein.info_")) {
        entity_notes_.emplace(tag.substr(6), value);
      } else if (tag.starts_with("skein.")) {
        rows_.add_note(tag.substr(6), value);
      }
    }
  }

  [[nodiscard]] std::string text_for(std::string_view id_column) const {
    return fmt::format("(SELECT string FROM {} WHERE id = main.{})",
                       quoted_name(name_of(Table::string)), quoted_name(id_column));
  }

  void read_entities(Table table) {
    if (!file_.has(name_of(table))) return;
    Statement row = file_.query(
        fmt::format("SELECT *{} FROM {} main ORDER BY id",
                    table == Table::track ? ", " + text_for("name_id") + " AS name" : "",
                    quoted_name(name_of(table))));
    while (row.step()) {
      Entity entity = {table};
      for (int i = 0; i < row.column_count(); ++i) read_cell(entity, row, i);
      const std::string prefix = fmt::format("{}.{}.", schema_of(table).name, entity.id);
      for (auto note = entity_notes_.lower_bound(prefix);
           note != entity_notes_.end() && note->first.starts_with(prefix); ++note)
        entity.columns[note->first.substr(prefix.size())] = note->second;
      rows_.add(entity);
    }
  }

  void read_cell(Entity& entity, const Statement& row, int index) {
    const std::string_view name = row.column_name(index);
    if (row.is_null(index) || name == "guid" || name == "environment" || name == "name_id") return;
    const Column* column = schema_of(entity.table).find(name);
    if (name == "id") {
      entity.id = row.integer(index);
    } else if (column != nullptr && column->refers_to) {
      member_for(entity.place, *column->refers_to) = row.integer(index);
    } else if (is_environment_dump(name, row.text(index))) {
      count_environment_dumps(findings_, 1);
    } else if (name != "extdata" || row.text(index) != no_json) {
      entity.columns.emplace(name, row.text(index));
    }
  }

  [[nodiscard]] Cursor cursor(Table table, std::string_view columns) const {
    if (!file_.has(name_of(table))) return {};
    const std::string_view event = table == Table::event ? "id" : "CAST(event_id AS INTEGER)";
    return Cursor(file_.query(fmt::format("SELECT {}, {} FROM {} main ORDER BY 1, {}", event,
                                          columns, quoted_name(name_of(table)),
                                          table == Table::arg ? "position" : "id")));
  }

  // The described columns, and then those that later versions have added.
  template <class Row>
  [[nodiscard]] Cursor cursor() const {
    if (!file_.has(name_of(Row::table))) return {};
    std::string columns;
    const Row row;
    Row::describe(row, [&]<class T>(std::string_view name, const T& /*member*/) {
      columns += (columns.empty() ? "" : ", ") +
                 (std::is_same_v<T, Interned> ? text_for(name) : quoted_name(name));
    });
    for (const std::string& name : file_.columns_of(name_of(Row::table))) {
      if (name != "id" && name != "guid" && schema_of(Row::table).find(name) == nullptr)
        columns += ", " + quoted_name(name);
    }
    return cursor(Row::table, columns);
  }

  void read_events(const std::function<void()>& on_row) {
    events_ =
        cursor(Table::event,
               text_for("category_id") +
                   ", stack_id, parent_stack_id, correlation_id, call_stack, line_info, extdata");
    args_ = cursor(Table::arg, "position, type, name, value, extdata");
    readings_ = cursor(Table::pmc_event, "pmc_id, value, extdata");
    std::array<Cursor, 5> timed = {cursor<Region>(), cursor<Dispatch>(), cursor<Copy>(),
                                   cursor<MemoryCall>(), cursor<Sample>()};
    auto& [regions, dispatches, copies, calls, samples] = timed;
    while (std::ranges::any_of(timed, &Cursor::has_row)) {
      Id id = INT64_MAX;
      for (const Cursor& each : timed) id = each.has_row() ? std::min(id, each.event()) : id;
      Event event = read_event(id);
      const bool has_span =
          std::any_of(timed.begin(), timed.end() - 1, [&](auto& each) { return each.is_at(id); });
      if (has_span && id != null && samples.is_at(id)) {
        event.track = samples->integer(1);
        samples.advance();
      }
      pass_on<Region>(regions, id, event, on_row);
      pass_on<Dispatch>(dispatches, id, event, on_row);
      pass_on<Copy>(copies, id, event, on_row);
      pass_on<MemoryCall>(calls, id, event, on_row);
      pass_on<Sample>(samples, id, event, on_row);
    }
    strays_ += args_.skip_to(INT64_MAX) + readings_.skip_to(INT64_MAX);
    findings_.add(
        "skipped_rows", strays_,
        "Arguments or counter values belong to no event that has a time, and were left out.");
  }

  std::string_view without_secrets(std::string_view json) {
    if (!is_environment_dump("", json)) return json;
    count_environment_dumps(findings_, 1);
    return no_json;
  }

  Event read_event(Id id) {
    arena_.clear();
    arguments_.clear();
    values_.clear();
    if (id == null) return {};
    const auto keep = [&](const Cursor& row, int column) { return arena_.copy(row->text(column)); };
    strays_ += args_.skip_to(id) + readings_.skip_to(id);
    for (; args_.is_at(id); args_.advance()) {
      if (is_environment_dump(args_->text(3), args_->text(4))) {
        count_environment_dumps(findings_, 1);
        continue;
      }
      arguments_.push_back({args_->integer(1), keep(args_, 2), keep(args_, 3),
                            args_->is_null(4) ? std::nullopt : std::optional(keep(args_, 4)),
                            without_secrets(keep(args_, 5))});
    }
    for (; readings_.is_at(id); readings_.advance())
      values_.push_back(
          {readings_->integer(1), readings_->real(2), without_secrets(keep(readings_, 3))});

    Event event;
    events_.skip_to(id);
    if (events_.is_at(id)) {
      event = {events_->text(1),
               events_->integer(2),
               events_->integer(3),
               events_->integer(4),
               events_->text(5),
               events_->text(6),
               without_secrets(events_->text(7))};
    }
    event.readings = values_;
    return event;
  }

  template <class Row>
  void pass_on(Cursor& cursor, Id id, const Event& event, const std::function<void()>& on_row) {
    const size_t own_arguments = arguments_.size();
    for (; cursor.is_at(id); cursor.advance()) {
      Row row;
      int column = 0;
      Row::describe(
          row, [&](std::string_view /*name*/, auto& member) { get(cursor, ++column, member); });
      while (++column < cursor->column_count()) {
        if (cursor->is_null(column) || cursor->text(column) == "0") continue;
        arguments_.push_back({static_cast<int64_t>(arguments_.size()),
                              parse_number<int64_t>(cursor->text(column)) ? "int64_t" : "string",
                              cursor->column_name(column), cursor->text(column)});
      }
      row.extdata = without_secrets(row.extdata);
      row.event = event;
      row.event.args = arguments_;
      rows_.add(row);
      arguments_.resize(own_arguments);
      on_row();
    }
  }

  static void get(const Cursor& row, int column, int64_t& member) { member = row->integer(column); }
  static void get(const Cursor& row, int column, std::string_view& member) {
    member = row->text(column);
  }
  static void get(const Cursor& row, int column, Interned& member) {
    member.text = row->text(column);
  }
  static void get(const Cursor& row, int column, std::optional<std::string_view>& member) {
    if (!row->is_null(column)) member = row->text(column);
  }

  const Opened& file_;
  std::string suffix_;
  Rows& rows_;
  Findings& findings_;
  Properties entity_notes_;

  Cursor events_;
  Cursor args_;
  Cursor readings_;
  uint64_t strays_ = 0;
  // For the current event.
  Arena arena_;
  std::vector<Argument> arguments_;
  std::vector<Reading> values_;
};

}  // namespace

bool is_rocpd(const Opened& file) {
  return std::ranges::any_of(file.tables(),
                             [](const std::string& name) { return name.starts_with(set_mark); });
}

void read_rows(const Opened& file, Rows& rows, Findings& findings,
               const std::function<void(double)>& progress) {
  std::vector<std::unique_ptr<SetReader>> sets;
  std::set<std::string> unknown = file.tables();
  uint64_t total = 0;
  for (const std::string& name : file.tables()) {
    if (!name.starts_with(set_mark)) continue;
    sets.push_back(std::make_unique<SetReader>(file, name.substr(set_mark.size()), rows, findings));
    for (size_t i = 0; i < table_count; ++i) {
      const auto table = static_cast<Table>(i);
      unknown.erase(sets.back()->name_of(table));
      if (table >= Table::region) total += file.rows_in(sets.back()->name_of(table));
    }
  }
  uint64_t done = 0;
  for (const std::unique_ptr<SetReader>& set : sets) {
    set->read([&] {
      if (++done % 4096 == 0) progress(static_cast<double>(done) / static_cast<double>(total));
    });
  }
  for (const std::string& name : unknown) {
    if (!name.starts_with("rocpd_")) continue;  // such as those that ROCm Optiq adds
    findings.add("skipped_rows", file.rows_in(name),
                 "Skein does not know the table " + in_quotes(name) + ", and left its rows out.");
  }
}

}  // namespace skein::rocpd
