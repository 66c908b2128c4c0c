// Small traces of samples and waits, written out by hand. Times are in milliseconds.
#pragma once

#include "waits/support.hpp"

namespace skein::test {

// The process has the pid 10, so that is its first thread.
struct Threads : Simulation {
  // From the outermost function in, as in "main;work". "work@libfoo.so" is of a library, and
  // "work@/a.py" of Python.
  StackId stack_of(std::string_view functions);

  void waits(int64_t tid, Nanos from, Nanos to, WaitReason reason, std::string_view functions,
             std::string_view object = "", int64_t awaited = 0);
  void runs(int64_t tid, Nanos from, Nanos to, std::string_view functions);
  // It goes round four functions that are called from those, so that none stands out.
  void runs_evenly(int64_t tid, Nanos from, Nanos to, const std::string& functions);
  // Another process of the same program, whose one thread has that id.
  void has_sibling(int64_t pid, Nanos until);
  void has_processors(int count);

  // "cause|function|milliseconds", with the last rounded to a multiple of `unit`.
  Rows causes(Nanos unit = 10);

 private:
  [[nodiscard]] Key process_of(int64_t tid) const { return siblings_.contains(tid) ? tid : 1; }

  std::set<Key> stated_;
  std::set<int64_t> siblings_;
};

Nanos in_units(const nlohmann::json& nanoseconds, Nanos unit);

}  // namespace skein::test
