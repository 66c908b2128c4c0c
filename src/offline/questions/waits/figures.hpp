// What threads waited for, who kept them waiting, and what decided the length of the run.
#pragma once

#include "model/parcel.hpp"
#include "questions/waits/pursuit.hpp"

namespace skein::questions {

// All waits for one reason at one line.
struct WaitSite {
  WaitReason reason = WaitReason::unknown;
  std::string function;
  std::string file;
  uint32_t line = 0;
  std::string object;  // the one with the most time
  Nanos time = 0;
  uint64_t count = 0;
  bool is_idle = false;  // its threads were out of work
  uint64_t objects = 0;
  uint64_t threads = 0;
};

// What some threads did: they ran in a function, or waited in it.
struct Doing {
  std::optional<WaitReason> reason;  // none if they ran
  std::string function;
  std::string file;
  uint32_t line = 0;  // these three are the ones with the most time
  std::string object;
  std::string thread;
  int64_t tid = 0;
  Nanos time = 0;
};

struct Contention {
  std::string lock;
  int64_t pid = 0;
  Nanos time = 0;
  uint64_t count = 0;
  std::vector<Doing> waiters;  // these lists have the most time first
  std::vector<Doing> holders;
  int64_t holder_tid = 0;  // the thread that most of it was spent waiting for
};

struct WaitFigures {
  std::vector<WaitSite> sites;
  std::vector<Contention> locks;
  std::vector<Doing> path;
  std::vector<ProcessNode> processes;
  Nanos at_work = 0;  // the time of all threads, less that in which they were idle
  Nanos limited = 0;  // by a cgroup
  uint64_t working_threads = 0;
  bool has_estimates = false;
};

class WaitFiguresBuilder {
 public:
  void add(const Parcel& parcel);
  WaitFigures finish(const Catalog& catalog);

 private:
  struct Kind {
    StackId stack{};
    std::optional<WaitReason> reason;
    std::string object;
    bool awaits_work = false;

    auto operator<=>(const Kind&) const = default;
  };
  struct Sum {
    Nanos time = 0;
    uint64_t count = 0;
  };
  using ThreadAndKind = std::pair<uint32_t, uint32_t>;

  uint32_t thread_of(const auto& event, TimeRange range);
  uint32_t number_of(Kind kind);
  void add(const CpuWait& wait);
  [[nodiscard]] std::vector<Doing> doings_of(const Pursuit::Times& times,
                                             const CallStacks& code) const;
  [[nodiscard]] bool is_idle(ThreadAndKind key, const Pursuit& pursuit, int64_t root_pid) const;
  void find_sites(const Catalog& catalog, const Pursuit& pursuit, int64_t root_pid,
                  WaitFigures& figures) const;
  [[nodiscard]] std::vector<Contention> contentions(const Catalog& catalog,
                                                    const Pursuit& pursuit) const;

  std::vector<PursuedThread> threads_;
  std::vector<Nanos> thread_times_;
  std::map<std::pair<Key, int64_t>, uint32_t> thread_numbers_;
  std::vector<const Kind*> kinds_;
  std::map<Kind, uint32_t> kind_numbers_;
  struct Lock {
    uint32_t number = 0;
    uint64_t count = 0;
    Pursuit::Times waits;
    std::map<int64_t, Nanos> by_holder;
  };
  std::map<std::pair<Key, std::string>, Lock> locks_;
  std::map<ThreadAndKind, Sum> waits_;
  std::unordered_map<Key, Nanos> cpu_;
  SpillSort events_;
  Nanos limited_ = 0;
  bool has_estimates_ = false;
};

}  // namespace skein::questions
