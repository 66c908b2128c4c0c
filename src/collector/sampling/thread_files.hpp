// What /proc tells of one thread. None of it stops or wakes the thread.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/file.hpp"
#include "model/entities.hpp"

namespace skein::collector {

// The scheduler's own sums. Those of a blocked thread are exact. A running thread's time is added
// at the kernel's ticks, and the wait for a processor when that wait ends.
struct ThreadTimes {
  Nanos ran = 0;
  Nanos delayed = 0;   // it was ready to run
  uint64_t turns = 0;  // how often it got a processor

  bool operator==(const ThreadTimes&) const = default;
};

struct SystemCall {
  int64_t number = -1;  // -1 if the thread is blocked outside any, as in a page fault
  std::array<uint64_t, 6> arguments{};
  uint64_t sp = 0;
  uint64_t pc = 0;
};

struct ThreadStatus {
  std::string name;
  char state = 0;            // as `ps` shows it
  Nanos born = 0;            // on the monotonic clock; up to 10 ms late, and never early
  uint64_t stack_start = 0;  // of the process; it changes at an exec

  [[nodiscard]] bool has_ended() const { return state == 0 || state == 'Z' || state == 'X'; }
};

class ThreadFiles {
 public:
  ThreadFiles(int64_t pid, int64_t tid);

  // None once the thread is gone.
  std::optional<ThreadTimes> times();

  struct Sight {
    bool is_hidden = false;          // the kernel does not tell this user
    std::optional<SystemCall> call;  // none while it runs
  };
  Sight system_call();

  enum class Whereabouts : uint8_t { on_processor, behind_caller, elsewhere };
  // It is behind the caller if it is ready to run, and the caller has its processor.
  Whereabouts whereabouts();

  [[nodiscard]] ThreadStatus status() const;
  // The kernel's function in which it sleeps.
  [[nodiscard]] std::string wait_channel() const { return text_of("wchan"); }
  std::string children();
  // The id that the thread has in its own pid namespace.
  [[nodiscard]] int64_t own_id() const;

 private:
  // It keeps the file open if descriptors are plentiful. None on failure.
  std::optional<std::string_view> read(File& file, const char* name, std::span<char> room) const;
  [[nodiscard]] std::string text_of(const char* name) const;

  std::string folder_;
  File times_;
  File call_;
  File children_;
  File status_;
};

// Whether there are descriptors to spare for it.
bool may_keep(const File& file);

// Takes the next number off a text of numbers and spaces. Hexadecimal ones begin with 0x.
std::optional<uint64_t> take_number(std::string_view& text);

// Of the calling thread.
Nanos own_cpu_time();

std::vector<int64_t> threads_of(int64_t pid);

}  // namespace skein::collector
