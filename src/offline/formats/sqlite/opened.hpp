// An SQLite file that is an input, and the names of what it holds.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "base/drafts.hpp"
#include "formats/input.hpp"
#include "formats/sqlite/connection.hpp"

namespace skein::sqlite {

bool is_sqlite(std::string_view head);

// Neither the file nor its folder is changed.
class Opened {
 public:
  explicit Opened(const Input& input);

  [[nodiscard]] Statement query(const std::string& sql) const { return {connection_, sql}; }
  [[nodiscard]] const std::set<std::string>& tables() const { return tables_; }
  [[nodiscard]] bool has(const std::string& table) const { return tables_.contains(table); }
  // Of anything that can stand after FROM.
  [[nodiscard]] std::vector<std::string> columns_of(const std::string& rows) const;
  // 0 if there is no such table.
  [[nodiscard]] uint64_t rows_in(const std::string& table) const;
  [[nodiscard]] const std::string& path() const { return connection_.shown_path(); }

 private:
  Connection connect(const Input& input);

  std::optional<DraftPath> copy_;
  Connection connection_;
  std::set<std::string> tables_;
};

}  // namespace skein::sqlite
