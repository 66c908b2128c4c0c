// Exports, and the outside programs that judge them.
#pragma once

#include <map>

#include "formats/options.hpp"
#include "support/perfetto.hpp"
#include "support/trace.hpp"

namespace skein::test {

// Writes the trace at `from` in another format, by the ending of `to` unless one is named.
Findings convert(const std::string& from, const std::string& to, std::string_view format = "",
                 const WriteOptions& options = {});

// Reads a file with this content, in whatever format that is.
Trace load_text(std::string_view content);

// A line for each zone, async zone, mark and GPU operation, sorted: "zone 1 name 5+10" with its
// depth and times, "async name 5+10", "mark name 5", "kernel name 5+10". " ..." follows what is
// unfinished, " < name" the launch, and then come any arguments.
Rows briefly(const Trace& trace);

Rows lines_of(std::string_view text);

// The rows that the sqlite3 program prints. Throws if it fails.
Rows ask_sqlite(const std::string& path, const std::string& query);

// A line for each event, as babeltrace2 prints it. Throws if it fails.
Rows ask_babeltrace(const std::string& folder, std::string* warnings = nullptr);
// The text after "NAME = " in such a line, without quotes; empty if there is none.
std::string field_of(std::string_view line, std::string_view name);

// Counts and total nanoseconds by kind of event and name.
class Totals {
 public:
  Totals() = default;
  // Of its zones, async zones and GPU operations. Their kinds are "zone", "async", "kernel" and so
  // on.
  explicit Totals(const Trace& trace);

  void add(std::string_view kind, std::string_view name, Nanos duration);
  // "kind|name|count|total", sorted.
  [[nodiscard]] Rows rows() const;

 private:
  std::map<std::string, std::pair<uint64_t, Nanos>> totals_;
};

}  // namespace skein::test

#define REQUIRE_PROGRAM(name) REQUIRE_TOOL(::skein::test::on_path(name), name)
