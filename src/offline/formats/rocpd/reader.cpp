#include "formats/rocpd/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/arena.hpp"
#include "base/error.hpp"
#include "base/numbers.hpp"
#include "formats/rocpd/amd_dialect.hpp"
#include "formats/rocpd/schema.hpp"
#include "formats/rocpd/table_set.hpp"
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
  SetReader(const Opened& file, const TableSet& tables, Rows& rows, Findings& findings)
      : file_(file), tables_(tables), rows_(rows), findings_(findings) {}

  void read(const std::function<void()>& on_row) {
    rows_.begin_set();
    read_metadata();
    for (const Table table :
         {Table::node, Table::process, Table::thread, Table::agent, Table::queue, Table::stream,
          Table::pmc, Table::code_object, Table::kernel_symbol, Table::track})
      read_entities(table, tables_.rows_of(table));
    read_entities(Table::track, tables_.tracks_of_hip_events());
    read_events(on_row);
    read_sampled_counters(on_row);
  }

 private:
  void read_metadata() {
    const std::string metadata = tables_.rows_of(Table::metadata);
    if (metadata.empty()) return;
    Statement notes = file_.query("SELECT tag, value FROM " + metadata);
    while (notes.step()) {
      const std::string_view tag = notes.text(0);
      const std::string_view value = notes.text(1);
      const std::string_view major = value.substr(0, value.find('.'));
      if (tag == "schema_version" && major != "3" && major != "4") {
        throw Error(
            in_quotes(file_.path()) + " has version " + in_quotes(value) + " of the rocpd schema",
            "Skein reads versions 3 and 4; `rocpd convert` can make a Perfetto trace of it");
      }
      if (tag.starts_with("skein.info_")) {
        entity_notes_.emplace(tag.substr(6), value);
      } else if (tag.starts_with("skein.")) {
        rows_.add_note(tag.substr(6), value);
      }
    }
  }

  void read_entities(Table table, const std::string& relation) {
    if (relation.empty()) return;
    Statement row = file_.query("SELECT * FROM " + relation + " ORDER BY id");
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
    if (row.is_null(index) || name == "guid" || name == "environment") return;
    const Column* column = schema_of(entity.table).find(name);
    if (name == "id") {
      entity.id = row.integer(index);
    } else if (column != nullptr && column->refers_to) {
      member_for(entity.place, *column->refers_to) = row.integer(index);
    } else if (is_environment_dump(name, row.text(index))) {
      count_environment_dumps(findings_, 1);
    } else if (name != "extdata" ||
               (row.text(index) != no_json && !is_invented_agent_record(row.text(index)))) {
      entity.columns.emplace(name, row.text(index));
    }
  }

  [[nodiscard]] Cursor cursor(Table table, std::string_view columns,
                              const std::string& relation) const {
    if (relation.empty()) return {};
    const std::string_view event = table == Table::event ? "id" : "CAST(event_id AS INTEGER)";
    return Cursor(file_.query(fmt::format("SELECT {}, {} FROM {} ORDER BY 1, {}", event, columns,
                                          relation, table == Table::arg ? "position" : "id")));
  }

  [[nodiscard]] Cursor cursor(Table table, std::string_view columns) const {
    return cursor(table, columns, tables_.rows_of(table));
  }

  // The described columns, and then those that later versions have added.
  template <class Row>
  [[nodiscard]] Cursor cursor(const std::string& relation) const {
    if (relation.empty()) return {};
    std::string columns;
    const Row row;
    Row::describe(row, [&](std::string_view name, const auto& /*member*/) {
      columns += (columns.empty() ? "" : ", ") + quoted_name(name);
    });
    for (const std::string& name : file_.columns_of(relation)) {
      if (name != "id" && name != "guid" && schema_of(Row::table).find(name) == nullptr)
        columns += ", " + quoted_name(name);
    }
    return cursor(Row::table, columns, relation);
  }

  template <class Row>
  [[nodiscard]] Cursor cursor() const {
    return cursor<Row>(tables_.rows_of(Row::table));
  }

  void read_events(const std::function<void()>& on_row) {
    events_ = cursor(
        Table::event,
        "category_id, stack_id, parent_stack_id, correlation_id, call_stack, line_info, extdata");
    args_ = cursor(Table::arg, "position, type, name, value, extdata");
    readings_ = cursor(Table::pmc_event, "pmc_id, value, extdata");
    std::array<Cursor, 7> timed = {cursor<Region>(),     cursor<Region>(tables_.graph_launches()),
                                   cursor<Dispatch>(),   cursor<Copy>(),
                                   cursor<MemoryCall>(), cursor<Sample>(tables_.hip_events()),
                                   cursor<Sample>()};
    auto& [regions, graph_launches, dispatches, copies, calls, hip_events, samples] = timed;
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
      pass_on<Dispatch>(dispatches, id, event, on_row);
      pass_on<Region>(regions, id, event, on_row);
      pass_on<Region>(graph_launches, id, event, on_row);
      pass_on<Sample>(hip_events, id, event, on_row);
      pass_on<Copy>(copies, id, event, on_row);
      pass_on<MemoryCall>(calls, id, event, on_row);
      pass_on<Sample>(samples, id, event, on_row);
    }
    strays_ += args_.skip_to(INT64_MAX) + readings_.skip_to(INT64_MAX);
    findings_.add(
        "skipped_rows", strays_,
        "Arguments or counter values belong to no event that has a time, and were left out.");
  }

  void read_sampled_counters(const std::function<void()>& on_row) {
    const std::string relation = tables_.sampled_counters();
    if (relation.empty()) return;
    Statement row = file_.query("SELECT * FROM " + relation);
    while (row.step()) {
      const Reading reading = {row.integer(2), row.real(3)};
      rows_.add(Sample{{.readings = {&reading, 1}}, row.integer(0), row.integer(1)});
      on_row();
    }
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
      event = {events_->text(1), events_->integer(2), events_->integer(3), events_->integer(4),
               events_->text(5), events_->text(6),    events_->text(7)};
      restore(event, arena_);
      event.extdata = without_secrets(event.extdata);
    }
    event.readings = values_;
    return event;
  }

  // An event's counter values count once, however many rows share the event.
  template <class Row>
  void pass_on(Cursor& cursor, Id id, Event& event, const std::function<void()>& on_row) {
    const size_t own_arguments = arguments_.size();
    for (; cursor.is_at(id); cursor.advance()) {
      Row row;
      int column = 0;
      Row::describe(
          row, [&](std::string_view /*name*/, auto& member) { get(cursor, ++column, member); });
      while (++column < cursor->column_count()) {
        if (cursor->is_null(column) ||
            (cursor->text(column) == "0" && !cursor->column_name(column).starts_with("skein.")))
          continue;
        arguments_.push_back({static_cast<int64_t>(arguments_.size()),
                              parse_number<int64_t>(cursor->text(column)) ? "int64_t" : "string",
                              cursor->column_name(column), cursor->text(column)});
      }
      row.extdata = without_secrets(row.extdata);
      row.event = event;
      row.event.args = arguments_;
      rows_.add(row);
      event.readings = {};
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
  const TableSet& tables_;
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
  std::vector<TableSet> sets;
  std::set<std::string> unknown = file.tables();
  uint64_t total = 0;
  for (const std::string& name : file.tables()) {
    if (!name.starts_with(set_mark)) continue;
    const TableSet& set = sets.emplace_back(file, name.substr(set_mark.size()));
    for (const std::string& table : set.known_tables()) unknown.erase(table);
    total += set.timed_rows();
  }
  uint64_t done = 0;
  for (const TableSet& set : sets) {
    SetReader(file, set, rows, findings).read([&] {
      if (++done % 4096 == 0)
        progress(std::min(1.0, static_cast<double>(done) / static_cast<double>(total)));
    });
  }
  for (const std::string& name : unknown) {
    if (!name.starts_with("rocpd_")) continue;  // such as those that ROCm Optiq adds
    findings.add("skipped_rows", file.rows_in(name),
                 "Skein does not know the table " + in_quotes(name) + ", and left its rows out.");
  }
}

}  // namespace skein::rocpd
