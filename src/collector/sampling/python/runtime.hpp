// The interpreters of another process: their threads, their GIL and their garbage collector.
#pragma once

#include "collector/sampling/python/snapshot.hpp"
#include "model/entities.hpp"
#include "python/layout.hpp"

namespace skein::collector {

class PythonRuntime {
 public:
  PythonRuntime(const python::Layout& layout, uint64_t address)
      : layout_(layout), address_(address) {}

  struct Thread {
    uint64_t state = 0;  // its PyThreadState
    uint64_t pthread = 0;
    int64_t own_tid = 0;  // in the process's pid namespace; 0 in 3.10
    uint64_t gil = 0;
    uint64_t is_collecting = 0;  // the address of its interpreter's flag
  };
  // Reads the lists of threads anew, through the living thread `tid`.
  void read_threads(int64_t tid);
  // Whether that was long ago, for what it costs.
  [[nodiscard]] bool is_due() const;
  [[nodiscard]] const std::vector<Thread>& threads() const { return threads_; }
  // Those that are that thread's. It has one for each interpreter that it has entered.
  [[nodiscard]] std::vector<Thread> threads_for(int64_t tid) const;

  static bool is_thread(int64_t tid, uint64_t pthread);
  static bool is_in_gil(const Thread& thread, uint64_t address);
  // The state of the thread that has the GIL, or had it last.
  static uint64_t last_holder_address(const Thread& thread);

 private:
  // False if the process has not got so far.
  bool read_offsets();

  const python::Layout& layout_;
  uint64_t address_;
  python::Layout::Runtime offsets_{};
  Snapshot memory_;
  Snapshot::Plan plan_;
  std::vector<Thread> threads_;
  Nanos next_due_ = 0;
};

}  // namespace skein::collector
