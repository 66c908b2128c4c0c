// What threads waited for, who kept them waiting, and what decided the length of the run.
#pragma once

#include "model/parcel.hpp"
#include "questions/path/pursuit.hpp"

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
  bool has_estimates = false;
};

class WaitFiguresBuilder {
 public:
  void add(const Parcel& parcel);
  // After the last add(). Null if the trace does not tell what threads did from moment to moment.
  const Pursuit* pursue(const Catalog& catalog);
  // After pursue().
  WaitFigures finish(const Catalog& catalog);

 private:
  struct Sum {
    Nanos time = 0;
    uint64_t count = 0;
  };
  using Times = std::map<Activities::Numbers, Nanos>;
  using LockKey = std::pair<Key, std::string>;  // its process and its name
  struct Lock {
    uint64_t count = 0;
    Times waits;
    Times holders;  // while it was waited for
    std::map<int64_t, Nanos> by_holder;
  };

  void add(const CpuWait& wait);
  void add_holders(const Scene& scene);
  [[nodiscard]] std::vector<Doing> doings_of(const Times& times, const CallStacks& code) const;
  [[nodiscard]] bool is_idle(Activities::Numbers key) const;
  void find_sites(const Catalog& catalog, WaitFigures& figures) const;
  [[nodiscard]] std::vector<Contention> contentions(const Catalog& catalog) const;

  Activities activities_;
  std::map<LockKey, Lock> locks_;
  std::map<Activities::Numbers, Sum> waits_;
  std::unordered_map<Key, Nanos> cpu_;
  bool has_estimates_ = false;
  std::optional<ProcessTree> tree_;
  std::optional<Pursuit> pursuit_;
  Times path_;
};

}  // namespace skein::questions
