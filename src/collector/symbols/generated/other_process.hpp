// The memory and the files of a process that generates code. It may be in a container, or gone.
#pragma once

#include <sys/types.h>

#include <cstring>
#include <optional>
#include <string>

#include "base/file.hpp"
#include "model/entities.hpp"

namespace skein::symbols {

class OtherProcess {
 public:
  // One that is already gone is taken to have had this process's user and namespaces.
  explicit OtherProcess(int64_t pid);

  [[nodiscard]] bool was_alive() const { return was_alive_; }
  // The pid that it knows itself by.
  [[nodiscard]] int64_t inner_pid() const { return inner_pid_; }
  [[nodiscard]] bool was_started_with(std::string_view option) const;

  // What could be read, which ends where its memory does.
  [[nodiscard]] std::string read(uint64_t address, size_t size) const;

  // The folder of that path as the process sees it. It stays in reach when the process has ended.
  [[nodiscard]] File open_folder(const std::string& path) const;
  // Not open unless it is a plain file of the process's user, written since the process began.
  // Anybody can put a file in /tmp, and an earlier process with that pid may have left one.
  [[nodiscard]] File open_own_file(const File& folder, const std::string& name) const;

 private:
  int64_t pid_;
  int64_t inner_pid_;
  uid_t user_;
  bool was_alive_ = false;
  Nanos start_ = 0;  // since boot
};

}  // namespace skein::symbols
