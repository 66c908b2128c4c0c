// The text that the kernel serves in /proc and /sys. A process may end at any moment, so a file
// that cannot be read is no error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skein {

// Reads in pieces of 4 KiB until there are `most` bytes. Empty on failure.
std::string kernel_text(const std::string& path, size_t most = SIZE_MAX);

// The file /proc/PID/NAME.
std::string proc_file(int64_t pid, std::string_view name);

// The file "stat" of a process or a thread: "ID (NAME) STATE PARENT ...".
class ProcStat {
 public:
  // Numbered as in proc(5).
  enum class Field : uint8_t {
    parent = 4,
    start_ticks = 22,
    memory_size = 23,
    stack_start = 28,
    processor = 39,
    end_of_environment = 51,
    wait_status = 52,
  };

  explicit ProcStat(std::string_view text);
  static ProcStat of_process(int64_t pid) { return ProcStat(proc_file(pid, "stat")); }

  // These are empty, zero and none if the process is gone.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] char state() const { return after_name_[0]; }
  [[nodiscard]] std::optional<uint64_t> number(Field field) const;

 private:
  std::string name_;
  std::string after_name_;  // begins with the state
};

}  // namespace skein
