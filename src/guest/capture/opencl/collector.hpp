// Holds the event of each command until it has finished, and then records its times.
#pragma once

#include <array>
#include <atomic>
#include <deque>

#include "capture/common/ticker.hpp"
#include "capture/opencl/devices.hpp"

namespace skein::opencl {

struct Operation {
  live::GpuOpKind kind;
  std::string name;
  uint64_t bytes = 0;
  std::array<uint64_t, 3> grid{};
  std::array<uint64_t, 3> group{};  // zero where the driver chooses
};

struct Command {
  Operation operation;
  std::shared_ptr<Queue> queue;
  cl_event event;  // retained
  skein_id launch;
  skein_id submitted;
  int64_t before_ns;  // around the enqueue call
  int64_t after_ns;
  bool is_zone = false;  // the program's name for a command that has been watched already
};

// It polls rather than set callbacks, which drivers may deliver late or never at exit, and which
// cost some of them far more than a command does. Thread-safe.
class Collector {
 public:
  Collector();

  void watch(Command command);
  // Lets go of finished commands now, so that they keep no object alive. Returns whether it still
  // holds `event`.
  bool catch_up(cl_event event = nullptr);
  // Records what has finished, and forgets the rest: the driver is about to be unloaded.
  void let_go();

 private:
  struct Finished {
    Command command;
    std::array<uint64_t, 3> ticks;  // queued, started, ended
  };
  struct Placed {
    std::array<uint64_t, 3> ticks;
    clock::Mapping mapping;
  };
  struct Line {
    std::deque<Command> waiting;
    clock::Mapping mapping;
    std::deque<Placed> latest;  // so that a zone lies exactly over its command
  };

  // These return whether commands are left. The first needs sweep_mutex_.
  bool sweep();
  bool sweep_in_turn(cl_event event, bool& is_held);
  void finish_at_exit();
  // Waits a moment for the commands that are left.
  void drain();
  // False if the command is yet to finish.
  bool take_if_finished(Command& command);
  void report(Queue& queue, Line& line);
  void report_zones(Queue& queue, const Line& line);

  std::mutex arrival_mutex_;
  std::vector<Command> arrived_;

  std::mutex sweep_mutex_;
  std::vector<Command> sorting_;
  std::map<std::shared_ptr<Queue>, Line> lines_;
  std::vector<Finished> finished_;
  std::vector<Finished> finished_zones_;
  std::vector<uint64_t> timestamps_;

  std::atomic<bool> has_watched_{false};
  std::atomic<bool> has_finished_{false};
  capture::Ticker ticker_;
};

inline Collector& collector() {
  return capture::lasting<Collector>();
}

}  // namespace skein::opencl
