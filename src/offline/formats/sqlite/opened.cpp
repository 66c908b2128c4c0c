#include "formats/sqlite/opened.hpp"

#include <fcntl.h>

#include <filesystem>

namespace skein::sqlite {
namespace {

namespace fs = std::filesystem;

void copy_file(const File& from, const std::string& to) {
  constexpr size_t piece = size_t{1} << 20;
  const File copy = File::open(to, O_WRONLY | O_CREAT | O_EXCL, 0600);
  for (uint64_t at = 0, size = from.size(); at < size; at += piece)
    copy.write(from.read_at(at, piece));
}

}  // namespace

bool is_sqlite(std::string_view head) {
  return head.starts_with(std::string_view("SQLite format 3\0", 16));
}

Opened::Opened(const Input& input) : connection_(connect(input)) {
  Statement names = query("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0");
  while (names.step()) tables_.emplace(names.text(0));
}

std::vector<std::string> Opened::columns_of(const std::string& rows) const {
  const Statement all = query("SELECT * FROM " + rows);
  std::vector<std::string> columns(all.column_count());
  for (int i = 0; i < all.column_count(); ++i) columns[i] = all.column_name(i);
  return columns;
}

uint64_t Opened::rows_in(const std::string& table) const {
  if (!has(table)) return 0;
  Statement count = query("SELECT count(*) FROM " + quoted_name(table));
  return count.step() ? count.integer(0) : 0;
}

// SQLite needs a name for the file, and a writer that was killed leaves a journal that has to be
// applied. In either case it gets a copy.
Connection Opened::connect(const Input& input) {
  std::error_code error;
  const std::string real_path = fs::canonical(input.path, error);
  std::vector<std::string> journals;
  for (const std::string ending : {"-wal", "-journal"}) {
    if (!input.is_copy && fs::file_size(real_path + ending, error) > 0 && !error)
      journals.push_back(ending);
  }
  if (!input.is_copy && journals.empty()) return {input.path, input.path, Connection::Access::read};

  const std::string& path = copy_.emplace("-").path();
  copy_file(input.file, path);
  for (const std::string& ending : journals)
    copy_file(File::open(real_path + ending, O_RDONLY), path + ending);
  return {path, input.path, Connection::Access::recover};
}

}  // namespace skein::sqlite
