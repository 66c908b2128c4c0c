#include "formats/rocpd/database.hpp"

#include <fmt/core.h>

#include <ctime>
#include <deque>

#include "base/error.hpp"
#include "base/text.hpp"

namespace skein::rocpd {
namespace {

// Enough rows for some milliseconds of inserting, beside which waking a thread costs little.
constexpr size_t batch_bytes = size_t{1} << 20;

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", gmtime_r(&now, &parts))};
}

}  // namespace

Database::Database(const std::string& path, const std::string& shown_path, const Identity& identity,
                   Safety safety)
    : connection_(path, shown_path, Connection::Access::create),
      safety_(safety),
      suffix_(identity.suffix()) {
  // SQLite writes each page with a call of its own. Where there is a journal, large pages would
  // make a small commit dearer. The size comes first, since the cache's is turned into pages.
  if (safety == Safety::draft)
    connection_.execute("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF");
  // Like Skein's own files, it is to survive the end of the process, not of the machine.
  connection_.execute("PRAGMA synchronous = OFF; PRAGMA cache_size = -8192");
  connection_.execute("BEGIN;" + tables_sql(identity) + views_sql(identity));
  add_metadata("schema_version", fmt::format("3.0.{}", identity.patch_version));
  add_metadata("schema_version_major", "3");
  add_metadata("schema_version_minor", "0");
  add_metadata("schema_version_patch", std::to_string(identity.patch_version));
  add_metadata("schema_creation_time", utc_now());
  add_metadata("uuid", suffix_);
  add_metadata("guid", identity.guid);
  commit();
}

void Database::add_note(std::string_view name, std::string_view text) {
  add_metadata(fmt::format("skein.{}", name), text);
}

void Database::add(const Entity& entity) {
  const TableSchema& table = schema_of(entity.table);
  std::string names = "id";
  std::vector<int64_t> numbers = {entity.id};
  for (const Column& column : table.columns) {
    if (!column.refers_to) continue;
    names += "," + quoted_name(column.name);
    if (column.refers_to != Table::string) {
      numbers.push_back(member_for(entity.place, *column.refers_to));
    } else {
      numbers.push_back(entity.columns.contains("name") ? intern(entity.columns.at("name")) : null);
    }
  }

  std::deque<std::string> texts;
  for (const auto& [name, value] : entity.columns) {
    if (const Column* column = table.find(name);
        column != nullptr && !column->refers_to && column->allows(value)) {
      names += "," + quoted_name(name);
      std::string spare;
      texts.emplace_back(valid_utf8(value, spare));
    } else if (entity.table != Table::track || name != "name") {
      add_note(fmt::format("{}.{}.{}", table.name, entity.id, name), value);
    }
  }

  std::string sql = fmt::format("INSERT INTO {} ({}) VALUES (?", name_of(entity.table), names);
  for (size_t i = 1; i < numbers.size() + texts.size(); ++i) sql += ",?";
  sql += ')';
  claim_connection();
  Statement& insert = entity_inserts_.try_emplace(sql, connection_, sql).first->second;
  int parameter = 0;
  for (const int64_t number : numbers) insert.bind(parameter++, number);
  for (const std::string& text : texts) insert.bind(parameter++, text);
  insert.step();
}

void Database::add(const Sample& sample) {
  add_row(sample, add_event(sample.event, sample.counted_event));
}

void Database::commit() {
  insert_gathered_rows();
  claim_connection();
  connection_.execute("COMMIT; BEGIN");
}

std::string Database::name_of(Table table) const {
  return fmt::format("rocpd_{}{}", schema_of(table).name, suffix_);
}

void Database::add_metadata(std::string_view tag, std::string_view value) {
  Inserter& out = inserter(Table::metadata, {"tag", "value"});
  out.put(tag);
  out.put(value);
  end_row(out);
}

Id Database::intern(std::string_view text) {
  if (const Id* known = strings_.find(text)) return *known;
  // Two names may be stored as one text, which must still have a single row.
  std::string spare;
  if (const std::string_view stored = valid_utf8(text, spare); stored != text)
    return intern(stored);

  Inserter& out = inserter(Table::string, {"id", "string"});
  if (strings_.is_full()) {
    claim_connection();
    out.set_aside();
    insert(out);
    strings_.clear();
    find_string_.emplace(connection_,
                         "SELECT id FROM " + name_of(Table::string) + " WHERE string = ?");
  }
  if (find_string_) {
    claim_connection();
    find_string_->bind(0, text);
    if (find_string_->step()) {
      const Id id = find_string_->integer(0);
      find_string_->reset();
      return strings_.add(text, id);
    }
  }
  out.put(++last_string_);
  out.put(text);  // with no end_row(), since a row of another table may be half put
  return strings_.add(text, last_string_);
}

// Events are numbered by SQLite, from 1, which is faster than telling it their ids.
Id Database::add_event(const Event& event, Id counted_event) {
  const Id id = ++last_event_;
  const Id category = intern(event.category);
  Inserter& out = inserter(Table::event, {"category_id", "stack_id", "parent_stack_id",
                                          "correlation_id", "call_stack", "line_info", "extdata"});
  out.put(category);
  out.put(event.stack_id);
  out.put(event.parent_stack_id);
  out.put(event.correlation_id);
  out.put(event.call_stack);
  out.put(event.line_info);
  out.put(event.extdata);
  end_row(out);

  for (const Argument& arg : event.args) {
    Inserter& args =
        inserter(Table::arg, {"event_id", "position", "type", "name", "value", "extdata"});
    args.put(id);
    args.put(arg.position);
    args.put(arg.type);
    args.put(arg.name);
    args.put(arg.value);
    args.put(arg.extdata);
    end_row(args);
  }
  for (const Reading& reading : event.readings) {
    Inserter& readings = inserter(Table::pmc_event, {"event_id", "pmc_id", "value", "extdata"});
    readings.put(counted_event == null ? id : counted_event);
    readings.put(reading.pmc);
    readings.put(reading.value);
    readings.put(reading.extdata);
    end_row(readings);
  }
  return id;
}

template <class Row>
void Database::add_row(const Row& row, Id event) {
  std::optional<Inserter>& out = inserters_[static_cast<size_t>(Row::table)];
  if (!out) {
    std::vector<std::string_view> columns = {"event_id"};
    Row::describe(row,
                  [&](std::string_view name, const auto& /*member*/) { columns.push_back(name); });
    inserter(Row::table, columns);
  }
  out->put(event);
  Row::describe(row, [&]<class T>(std::string_view /*name*/, const T& member) {
    if constexpr (std::is_same_v<T, Interned>) {
      out->put(intern(member.text));
    } else {
      out->put(member);
    }
  });
  end_row(*out);
}

template <class Row>
Id Database::add_span(const Row& row) {
  const Id event = add_event(row.event);
  add_row(row, event);
  if (row.event.track != null) add_row(Sample{.track = row.event.track, .time = row.start}, event);
  return event;
}

template void Database::add_row(const Sample&, Id);
template Id Database::add_span(const Region&);
template Id Database::add_span(const Dispatch&);
template Id Database::add_span(const Copy&);
template Id Database::add_span(const MemoryCall&);

Inserter& Database::inserter(Table table, std::initializer_list<std::string_view> columns) {
  return inserter(table, std::span(columns.begin(), columns.size()));
}

Inserter& Database::inserter(Table table, std::span<const std::string_view> columns) {
  std::optional<Inserter>& known = inserters_[static_cast<size_t>(table)];
  if (known) return *known;
  claim_connection();
  return known.emplace(connection_, name_of(table), columns);
}

void Database::end_row(const Inserter& out) {
  if (out.gathered_bytes() >= batch_bytes) insert_gathered_rows();
}

void Database::insert_gathered_rows() {
  worker_.wait();
  for (std::optional<Inserter>& each : inserters_) {
    if (each) each->set_aside();
  }
  claim_connection();  // only now, so that rows do not pile up after a failure
  const auto insert_all = [this] {
    for (std::optional<Inserter>& each : inserters_) {
      if (each) insert(*each);
    }
  };
  // A journaled file is written inside a user's program, which gets no thread of ours.
  if (safety_ == Safety::journaled) return insert_all();
  worker_.start(insert_all);
}

// Rows refer to each other, so those around a failure must not be committed either.
void Database::insert(Inserter& rows) try { rows.insert(); } catch (const Error&) {
  if (safety_ == Safety::journaled && connection_.is_in_transaction())
    connection_.execute("ROLLBACK");
  throw;
}

void Database::claim_connection() {
  worker_.wait();
  if (connection_.is_in_transaction()) return;
  throw Error("cannot write " + in_quotes(connection_.shown_path()) + ": an earlier write failed",
              "it is as at its last flush; write the rest to a new file");
}

}  // namespace skein::rocpd
