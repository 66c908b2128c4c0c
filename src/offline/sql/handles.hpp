// SQLite's objects with owners, and its failures as Errors.
#pragma once

#include <sqlite3.h>

#include <memory>

#include "base/error.hpp"

namespace skein::sql {

using Connection = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;
using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

inline void check(sqlite3* connection, int status) {
  if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
    throw Error(std::string("SQLite failed: ") + sqlite3_errmsg(connection),
                "check that $TMPDIR or /var/tmp has room");
}

// A temporary database, which goes to disk as it grows.
inline Connection open_temporary() {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(
      "", &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  Connection connection(handle, sqlite3_close);
  check(handle, status);
  return connection;
}

inline void execute(sqlite3* connection, const std::string& text) {
  check(connection, sqlite3_exec(connection, text.c_str(), nullptr, nullptr, nullptr));
}

}  // namespace skein::sql
