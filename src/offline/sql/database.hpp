// SQL over traces.
#pragma once

#include <atomic>
#include <chrono>

#include "sql/module.hpp"

namespace skein::sql {

class Result {
 public:
  virtual ~Result() = default;
  // For each statement that has columns.
  virtual void begin(std::span<const std::string> columns) = 0;
  virtual void add(std::span<const tables::Cell> row) = 0;
  virtual void end() = 0;
};

class Database {
 public:
  explicit Database(const index::Derived& derived, timeline::Progress progress = {});

  // From now on it only reads its own tables, in bounded memory, and only for so long.
  void confine(Nanos time_allowed);

  // Any number of statements. Throws an Error.
  void run(const std::string& text, Result& result);
  // Ends the current run(). Safe in a signal handler.
  void interrupt();

 private:
  void give_rows(sqlite3_stmt* statement, Result& result);
  [[nodiscard]] bool is_overdue() const;
  [[noreturn]] void fail();

  std::optional<std::chrono::steady_clock::time_point> deadline_;
  std::atomic<bool> is_interrupted_ = false;
  Module module_;
  Connection connection_ = open_temporary();
};

// Whether it ends with a whole statement.
bool is_complete(const std::string& text);

}  // namespace skein::sql
