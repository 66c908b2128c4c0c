#include "sql/database.hpp"

#include "base/text.hpp"
#include "model/vocabulary.hpp"

namespace skein::sql {
namespace {

void folded(sqlite3_context* result, int /*count*/, sqlite3_value** values) {
  const auto* name = reinterpret_cast<const char*>(sqlite3_value_text(values[0]));
  if (name == nullptr) return;
  const std::string text =
      with_numbers_folded({name, static_cast<size_t>(sqlite3_value_bytes(values[0]))});
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's macro
  sqlite3_result_text64(result, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

tables::Cell cell_at(sqlite3_stmt* statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return int64_t{sqlite3_column_int64(statement, column)};
  if (type == SQLITE_FLOAT) return sqlite3_column_double(statement, column);
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return std::string_view(bytes, sqlite3_column_bytes(statement, column));
}

int allow_reading(void* /*context*/, int action, const char* /*table*/, const char* name,
                  const char* /*database*/, const char* /*trigger*/) {
  if (action == SQLITE_FUNCTION) {
    const std::string_view function = name;
    return function == "load_extension" || function == "fts3_tokenizer" ? SQLITE_DENY : SQLITE_OK;
  }
  const bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
  return reads ? SQLITE_OK : SQLITE_DENY;
}

Error overdue() {
  return {"the query ran out of time", "narrow it, raise --sql-time, or use skein sql"};
}

}  // namespace

Database::Database(const index::Derived& derived, timeline::Progress progress) : module_(derived) {
  module_.progress = [this, show = std::move(progress)](double done) {
    if (is_interrupted_) throw Error("the query was interrupted", "narrow it by time or name");
    if (is_overdue()) throw overdue();
    if (show) show(done);
  };
  module_.create_tables(connection_.get());
  sqlite3_create_function(connection_.get(), "folded", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                          nullptr, folded, nullptr, nullptr);
}

void Database::confine(Nanos time_allowed) {
  constexpr int longest_value = 16 << 20;
  constexpr int64_t all_memory = int64_t{256} << 20;
  constexpr int steps_between_checks = 100;
  deadline_ = std::chrono::steady_clock::now() + std::chrono::nanoseconds(time_allowed);
  sqlite3* connection = connection_.get();
  sqlite3_set_authorizer(connection, allow_reading, nullptr);
  sqlite3_limit(connection, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, longest_value);
  sqlite3_hard_heap_limit64(all_memory);
  sqlite3_progress_handler(
      connection, steps_between_checks,
      [](void* self) { return static_cast<Database*>(self)->is_overdue() ? 1 : 0; }, this);
}

bool Database::is_overdue() const {
  return deadline_ && std::chrono::steady_clock::now() > *deadline_;
}

void Database::interrupt() {
  is_interrupted_ = true;
  sqlite3_interrupt(connection_.get());
}

void Database::run(const std::string& text, Result& result) {
  is_interrupted_ = false;
  for (const char* rest = text.c_str(); *rest != '\0';) {
    module_.plans.clear();
    sqlite3_stmt* handle = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), rest, -1, &handle, &rest) != SQLITE_OK) fail();
    const Statement statement(handle, sqlite3_finalize);
    if (statement) give_rows(handle, result);
  }
}

void Database::give_rows(sqlite3_stmt* statement, Result& result) {
  const auto step = [&] {
    const int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE) fail();
    return status == SQLITE_ROW;
  };
  bool has_row = step();
  const int count = sqlite3_column_count(statement);
  if (count == 0) return;
  std::vector<std::string> names(count);
  for (int i = 0; i < count; ++i) names[i] = sqlite3_column_name(statement, i);
  result.begin(names);
  for (std::vector<tables::Cell> row(count); has_row; has_row = step()) {
    for (int i = 0; i < count; ++i) row[i] = cell_at(statement, i);
    result.add(row);
  }
  result.end();
}

void Database::fail() {
  if (module_.failure) std::rethrow_exception(std::exchange(module_.failure, nullptr));
  if (is_overdue()) throw overdue();
  if (is_interrupted_) throw Error("the query was interrupted", "give another");
  if (sqlite3_errcode(connection_.get()) == SQLITE_AUTH)
    throw Error("a query here may only read the trace", "use skein sql for anything else");
  throw Error("in the query: " + printable(sqlite3_errmsg(connection_.get())),
              "in skein sql, .tables lists the tables and their columns");
}

bool is_complete(const std::string& text) {
  return sqlite3_complete(text.c_str()) != 0;
}

}  // namespace skein::sql
