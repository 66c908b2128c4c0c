#include "formats/sqlite/connection.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <bit>
#include <cmath>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"

namespace skein::sqlite {
namespace {

std::string uri_of(const std::string& path) {
  std::string uri = "file://";
  for (const char c : std::filesystem::absolute(path).string()) {
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02x}", int{c}) : std::string(1, c);
  }
  return uri;
}

}  // namespace

std::string quoted_name(std::string_view name) {
  std::string spare;
  std::string quoted = "\"";
  for (const char c : valid_utf8(name, spare)) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

Connection::Connection(const std::string& path, std::string shown_path, Access access)
    : handle_(nullptr, sqlite3_close_v2), shown_path_(std::move(shown_path)), access_(access) {
  const bool reads_only = access == Access::read;
  const int flags =
      SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX |
      (reads_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2((uri_of(path) + (reads_only ? "?immutable=1" : "")).c_str(),
                                     &opened, flags, nullptr);
  handle_.reset(opened);
  if (status != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, 60'000);
  if (access == Access::create) return;
  // A file's views are programs, which need never end.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  // Or else a column that is missing would read as its own name.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, 64 << 20);
}

void Connection::execute(const std::string& sql) {  // NOLINT(*-const): it changes the database
  if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

bool Connection::is_in_transaction() const {
  return sqlite3_get_autocommit(handle()) == 0;
}

void Connection::fail() const {
  const bool writes = access_ == Access::create;
  throw Error(fmt::format("cannot {} {}: {}", writes ? "write" : "read", in_quotes(shown_path_),
                          printable(sqlite3_errmsg(handle()))),
              writes
                  ? "check that its folder can be written and has room"
                  : "if it is damaged or cut short, `sqlite3 FILE .recover` may save most of it");
}

Statement::Statement(const Connection& connection, const std::string& sql)
    : connection_(&connection), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection.handle(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
    connection.fail();
  handle_.reset(prepared);
}

void Statement::bind(int parameter, int64_t number) {
  if (number == null) {
    sqlite3_bind_null(handle_.get(), parameter + 1);
  } else {
    sqlite3_bind_int64(handle_.get(), parameter + 1, number);
  }
}

void Statement::bind(int parameter, double number) {
  sqlite3_bind_double(handle_.get(), parameter + 1, number);
}

void Statement::bind(int parameter, std::string_view text) {
  if (sqlite3_bind_text64(handle_.get(), parameter + 1, text.empty() ? "" : text.data(),
                          text.size(), SQLITE_STATIC, SQLITE_UTF8) != SQLITE_OK)
    connection_->fail();
}

void Statement::bind(int parameter, const Cell& cell) {
  if (cell.type == Cell::Type::bytes)
    return bind(parameter, std::string_view(cell.bytes, cell.size));
  if (cell.type == Cell::Type::real) return bind(parameter, std::bit_cast<double>(cell.bits));
  bind(parameter, cell.bits);
}

bool Statement::step() {
  if (sqlite3_step(handle_.get()) == SQLITE_ROW) return true;
  if (sqlite3_reset(handle_.get()) != SQLITE_OK) connection_->fail();
  return false;
}

void Statement::reset() {
  sqlite3_reset(handle_.get());
}

int Statement::column_count() const {
  return sqlite3_column_count(handle_.get());
}

std::string_view Statement::column_name(int column) const {
  return sqlite3_column_name(handle_.get(), column);
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL;
}

int64_t Statement::integer(int column) const {
  return is_null(column) ? null : sqlite3_column_int64(handle_.get(), column);
}

double Statement::real(int column) const {
  return is_null(column) ? std::nan("") : sqlite3_column_double(handle_.get(), column);
}

std::string_view Statement::text(int column) const {
  const unsigned char* bytes = sqlite3_column_text(handle_.get(), column);
  return {reinterpret_cast<const char*>(bytes),
          static_cast<size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

// A connection serves one thread at a time, so the value needs no protection.
Cell Statement::cell(int column) const {
  sqlite3_value* const value = sqlite3_column_value(handle_.get(), column);
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return {Cell::Type::integer, 0, sqlite3_value_int64(value)};
    case SQLITE_FLOAT:
      return {Cell::Type::real, 0, std::bit_cast<int64_t>(sqlite3_value_double(value))};
    default:
      const auto* const bytes = static_cast<const char*>(sqlite3_value_blob(value));
      return {Cell::Type::bytes, static_cast<uint32_t>(sqlite3_value_bytes(value)), null, bytes};
  }
}

}  // namespace skein::sqlite
