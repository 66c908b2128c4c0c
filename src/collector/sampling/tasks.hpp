// Follows the processes and threads in the kernel's records, and makes samples and waits of them.
#pragma once

#include <tuple>

#include "base/bytes.hpp"
#include "collector/sampling/code_map.hpp"
#include "live/gate.hpp"
#include "model/entities.hpp"

namespace skein::collector {

struct Harvest {
  struct Task {
    int64_t pid = 0;
    int64_t tid = 0;
    std::string name;
  };
  struct Sample {
    Task task;
    Nanos time;
    size_t depth;  // it has the next so many of `frames`
  };
  struct Wait {
    Task task;
    Nanos start;
    Nanos end;
    bool preempted;
  };

  std::vector<ModuleText> modules;
  std::vector<Process> processes;  // after a fork or exec
  std::vector<Sample> samples;
  std::vector<live::CodeAddress> frames;
  std::vector<Wait> waits;
  uint64_t lost = 0;  // records
};

class Tasks {
 public:
  explicit Tasks(const live::Gate& gate) : gate_(gate) {}

  // A record of a PerfRing. They must come in order of time.
  void take(std::string_view record, Nanos time);
  void end_waits(Nanos time);

  Harvest harvest;

 private:
  struct Thread {
    Harvest::Task task;
    Nanos off_since = 0;  // 0 while it runs
    bool preempted = false;
  };
  struct Program {
    CodeMap code;
    size_t threads = 1;
  };

  Thread& thread_of(ByteReader& ids);
  void read_sample(ByteReader body, Nanos time, bool is_in_kernel);
  void read_mapping(ByteReader body);
  void read_name(ByteReader body, Nanos time, bool is_exec);
  void read_fork(ByteReader body, Nanos time);
  void read_exit(ByteReader body);
  void read_switch(ByteReader body, Nanos time, uint16_t flags);
  void end_wait(Thread& thread, Nanos time);
  void announce(const Harvest::Task& task, int64_t parent_pid, Nanos time);
  bool has_room();

  const live::Gate& gate_;
  std::unordered_map<int64_t, Thread> threads_;
  std::unordered_map<int64_t, Program> programs_;
  std::map<std::tuple<std::string, uint64_t, uint64_t>, CodeFile> files_;  // inode and generation
};

}  // namespace skein::collector
