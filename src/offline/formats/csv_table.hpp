// A CSV file, row by row, as a profiler writes it or a spreadsheet saves it again.
#pragma once

#include <optional>
#include <vector>

#include "formats/file_window.hpp"

namespace skein {

struct CsvHeader {
  uint64_t offset = 0;
  char separator = ',';
};

// The line, among the first few, that has this column and others. `column` is in lower case.
std::optional<CsvHeader> find_header(std::string_view head, std::string_view column);

class CsvTable {
 public:
  CsvTable(const File& file, CsvHeader header);

  // In lower case.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] bool has(std::string_view column) const;

  // Passes over empty rows and repeats of the header. False after the last.
  bool next();
  // Empty if there is no such column.
  [[nodiscard]] std::string_view operator[](std::string_view column) const;
  [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
  [[nodiscard]] uint64_t line() const { return line_; }
  [[nodiscard]] double done() const {
    return static_cast<double>(offset_) / static_cast<double>(window_.file_size());
  }

 private:
  bool read_row();
  void read_quoted(std::string& cell);
  // -1 at the end.
  int peek();
  int take();

  const File& file_;
  FileWindow window_;
  char separator_;
  uint64_t offset_;
  uint64_t row_start_ = 0;
  uint64_t line_ = 0;  // in which the row begins
  uint64_t next_line_ = 1;
  std::string_view rest_;  // of the window, from the offset
  std::vector<std::string> header_;
  std::vector<std::string> columns_;
  std::vector<std::string> cells_;
};

}  // namespace skein
