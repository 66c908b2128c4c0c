// Runs a program and records it: all of `skein record` but its words.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "collector/options.hpp"
#include "collector/trace_writer.hpp"

namespace skein::collector {

struct RecordHooks {
  // The program runs. The notice is a line for the user, or empty.
  std::function<void(const std::string& notice)> on_started;
  // The program has ended, and descendants of it have not.
  std::function<void()> on_waiting;
  // The trace is whole. After `skein ctl stop` the program may still be running.
  std::function<void(const Summary&)> on_finished;
};

// Returns the program's wait status. Throws CannotRun, or an Error, only before the program starts.
int record(const Options& options, const std::vector<std::string>& command, bool await_descendants,
           const RecordHooks& hooks);

}  // namespace skein::collector
