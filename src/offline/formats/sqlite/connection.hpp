// SQLite, with ownership, and with every failure an Error that names the file.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

namespace skein::sqlite {

// Stands for NULL among integers.
constexpr int64_t null = INT64_MIN;

// A value of any type.
struct Cell {
  enum class Type : uint8_t { none, integer, real, bytes };

  Type type = Type::none;
  uint32_t size = 0;    // of a text or a blob
  int64_t bits = null;  // of a number
  const char* bytes = nullptr;

  // Texts are compared by their address.
  bool operator==(const Cell&) const = default;
};

// A name for SQL, in double quotes.
std::string quoted_name(std::string_view name);

class Connection {
 public:
  enum class Access : uint8_t {
    create,
    read,     // changes and makes no file, and ignores any journal
    recover,  // reads a copy of ours, after applying the journal beside it
  };

  // `shown_path` is for messages. A connection serves one thread at a time.
  Connection(const std::string& path, std::string shown_path, Access access);

  void execute(const std::string& sql);
  // Some failures, such as a full disk, make SQLite undo the transaction and leave it.
  [[nodiscard]] bool is_in_transaction() const;
  [[noreturn]] void fail() const;
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }
  [[nodiscard]] const std::string& shown_path() const { return shown_path_; }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::string shown_path_;
  Access access_;
};

// Parameters and columns count from 0.
class Statement {
 public:
  Statement(const Connection& connection, const std::string& sql);

  // Texts are not copied. The integer `null` binds NULL.
  void bind(int parameter, int64_t number);
  void bind(int parameter, double number);
  void bind(int parameter, std::string_view text);
  void bind(int parameter, const Cell& cell);  // bytes as a text

  // False once there are no more rows, and then it is ready to run again.
  bool step();
  void reset();

  [[nodiscard]] int column_count() const;
  [[nodiscard]] std::string_view column_name(int column) const;
  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] int64_t integer(int column) const;  // `null` for NULL
  [[nodiscard]] double real(int column) const;      // NaN for NULL
  [[nodiscard]] std::string_view text(int column) const;
  // The quickest way to read a column. Its bytes last until the next step.
  [[nodiscard]] Cell cell(int column) const;

 private:
  const Connection* connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

}  // namespace skein::sqlite
