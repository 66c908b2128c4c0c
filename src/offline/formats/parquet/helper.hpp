// The program that writes Parquet files with Arrow, and what it is sent.
//
// Each message is a file: its size in 8 bytes; the sized path; the number of columns, and for each
// its sized name and its Storage; and then the cells, row by row. A cell is a byte 0 for NULL, or a
// byte 1 and then 8 bytes or a sized text.
#pragma once

#include <sys/types.h>

#include "base/file.hpp"

namespace skein::parquet {

enum class Storage : uint8_t { integer, real, text };

// A build without Arrow has none.
bool has_helper();

class Helper {
 public:
  // Each throws an Error.
  Helper();
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper();

  void send(std::string_view head, std::string_view cells);
  // Returns once all files are written.
  void finish();

 private:
  bool wait();

  File socket_;
  pid_t pid_ = 0;
};

}  // namespace skein::parquet
