// The files in which a runtime lists the code that it generates, for profilers: a perf map, with a
// line for each function, and a jitdump. Linux's tools/perf/Documentation describes both.
#pragma once

#include <functional>

#include "base/file.hpp"
#include "collector/symbols/source_place.hpp"
#include "model/entities.hpp"

namespace skein::symbols {

struct ListedCode {
  uint64_t start = 0;
  uint64_t size = 0;
  std::string_view name;  // any bytes
  Nanos time = 0;         // from when it is there, on the trace's clock; 0 if the list does not say
  uint64_t moved_from = 0;  // in place of a name
};

// Reads a list while it grows. The file may hold anything.
class CodeList {
 public:
  enum class Format : uint8_t { perf_map, jitdump };
  using Take = std::function<void(const ListedCode&)>;

  explicit CodeList(Format format) : format_(format) {}

  // Gives the entries that are new, out of about `most_bytes`. Returns whether it reached the end.
  // A file that has been written anew is read from its start.
  bool read_on(const File& file, uint64_t most_bytes, const Take& take);

 private:
  // These return how many bytes they are done with, which may be more than they were given.
  uint64_t read_lines(std::string_view bytes, const Take& take);
  uint64_t read_records(std::string_view bytes, const Take& take);

  Format format_;
  uint64_t offset_ = 0;
  std::string before_offset_;  // the last few bytes, by which to know the file again
  bool is_in_long_line_ = false;
  bool has_trace_clock_ = false;
  bool is_damaged_ = false;
};

// A listed name as a frame shows it. V8 writes "JS:*parse /src/a.js:3:14", with a mark for the
// compiler that made the code and the place where the function begins.
SourcePlace place_in_listed_name(std::string_view name);

}  // namespace skein::symbols
