// Runs a command and accounts for all that it used.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/file.hpp"

namespace skein::bench {

using Words = std::vector<std::string>;

struct Usage {
  int status = 0;  // the exit status, or 128 and the signal
  std::string out;
  std::string err;
  double wall_ns = 0;
  double cpu_ns = 0;    // of the command and all its descendants, daemons included
  double peak_mib = 0;  // resident, of the largest of those processes
};

// A command that is to find an index sets SKEIN_CACHE_HOME itself.
void start_each_command_with_an_empty_cache_at(const std::string& folder);

// One at a time, since it is charged with every child that ends. It is stopped with this object.
class Running {
 public:
  explicit Running(const Words& command);
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running();

  // Waits for it. Throws if the command ends without one.
  [[nodiscard]] std::string first_line() const;
  // Returns when the command and all its descendants have ended.
  Usage wait();
  // The same after SIGTERM.
  Usage stop();

 private:
  File out_ = File::temporary();
  File err_ = File::temporary();
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  pid_t child_ = 0;
};

Usage try_run(const Words& command);
// The same, but throws unless the command succeeds.
Usage run(const Words& command);

}  // namespace skein::bench
