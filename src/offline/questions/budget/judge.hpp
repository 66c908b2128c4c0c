// Decides what one moment of wall time was spent on. docs/analysing/diagnosis.md states the rules.
#pragma once

#include "questions/budget/spending.hpp"
#include "questions/path/pursuit.hpp"

namespace skein::questions {

struct Charge {
  Spending spending = Spending::unseen;
  const State* blamed = nullptr;  // the thread whose code is to be looked at
  const State* waiter = nullptr;  // that it keeps waiting, where that tells something
  bool is_parallel = false;       // peers compute beside it
  uint32_t threads = 0;           // that want a processor for the same
  bool holds_up_others = false;   // which queue for a lock meanwhile
};

// Some rules depend on what the whole run is like, so it learns that first.
class Judge {
 public:
  explicit Judge(const Pursuit& pursuit);

  // For that thread, or else for the program's first.
  [[nodiscard]] Charge of(const Scene& scene, int64_t tid = 0) const;
  // How many threads compute at once in the program's parallel stretches.
  [[nodiscard]] double width() const;

 private:
  // Who else is there, as one thread sees it.
  struct Company {
    uint32_t wanting = 0;        // a processor; of all threads
    uint32_t rivals = 0;         // of those, the ones that are neither its peers nor a driver's
    uint32_t working_peers = 0;  // with itself
    uint32_t waiting_ranks = 0;
  };
  struct Queue {
    const State* waiter = nullptr;  // null if nobody queues
    const State* holder = nullptr;  // as far as it can be told
    double lost = 0;  // the share of this moment; may be negative, so that estimates even out
    uint32_t threads = 0;
  };
  struct Loss {
    double lost = 0;
    uint32_t scenes = 0;
    uint32_t threads = 0;  // the most of one crew that took turns
    uint32_t crew = 0;
  };
  // Between a crew that waits and the crew that it waits for.
  struct Supply {
    uint32_t waiting = 0;     // scenes
    uint32_t deliveries = 0;  // distinct waits
    Nanos last_start = 0;
    bool starves = false;
  };
  using Crews = std::pair<uint32_t, uint32_t>;

  void learn(const Scene& scene);
  void find_starvation();
  void count_children();
  [[nodiscard]] bool takes_delivery(const State& wait) const;
  [[nodiscard]] bool queues(const State& state) const;
  [[nodiscard]] std::string_view lock_of(const State& waiter) const;
  [[nodiscard]] Company company_of(const Scene& scene, const State& state) const;
  [[nodiscard]] Queue queue_at(const Scene& scene, const Chain& chain) const;
  [[nodiscard]] const State* spawner_in(const Chain& chain) const;
  [[nodiscard]] Charge of_start_up(const Chain& chain) const;
  [[nodiscard]] double share_of(const Loss& loss) const;
  [[nodiscard]] bool shows_holder(const Queue& queue) const;
  [[nodiscard]] bool is_rival(const State& state, const State& other) const;
  [[nodiscard]] std::optional<Charge> by_links(const Chain& chain) const;
  [[nodiscard]] Charge of_thread(const Scene& scene, const State& state) const;
  [[nodiscard]] std::optional<Charge> by_crowd(const Scene& scene, const State& state,
                                               const Company& company) const;
  [[nodiscard]] Spending of_running(const State& state, const Company& company) const;
  [[nodiscard]] Spending of_wait(const State& wait) const;

  const Pursuit& pursuit_;
  const Cast& cast_;
  std::map<std::string_view, Loss> locks_;
  std::map<Crews, Supply> supplies_;
  std::map<Key, Nanos> lateness_;         // in which most ranks wait for that process
  std::map<uint32_t, uint32_t> on_path_;  // scenes, by crew
  std::map<uint32_t, uint32_t> alone_;    // of those, the ones in which the rest of it have ended
  std::map<int64_t, uint32_t> short_children_;  // by their parent's pid
  std::map<int64_t, uint32_t> children_;
  Key straggler_ = 0;
  uint32_t computing_scenes_ = 0;
  uint32_t parallel_scenes_ = 0;
  uint64_t parallel_threads_ = 0;  // summed over those
};

}  // namespace skein::questions
