// Finds the batch that each GPU operation was launched in.
#pragma once

#include <set>

#include "model/findings.hpp"
#include "timeline/requests/shares.hpp"
#include "timeline/requests/sorted.hpp"

namespace skein::timeline {

class Ownership {
 public:
  // On one thread. The innermost counts.
  void add_scope(Key thread, Nanos start, Nanos end, EventId zone, EventId batch);
  // An inferred batch takes what any thread launches in its time, unless another could have too.
  void add_window(const RequestBatch& batch);
  // One model waits while the other computes for it.
  void add_call(std::string_view caller, std::string_view callee);
  void add(const Work& work);

  // Each once, with its `batch_id`, in no order.
  void drain(Findings& findings, const std::function<void(const Work&)>& receive);

 private:
  struct Claim {
    Key thread;
    Nanos start;
    Nanos end;
    EventId zone;
    EventId batch;
  };
  struct Window {
    Nanos start;
    Nanos end;
    EventId batch;
    size_t model;  // a hash of its name
  };
  // What a thread's launches show of whom it works for.
  struct Habit {
    std::vector<size_t> models;  // those that were computing at every one
    uint64_t batches = 0;        // in which it has launched
    EventId latest = 0;

    void note(std::span<const Window> open);
    [[nodiscard]] bool allows(const Window& window) const;
  };

  // Whether a thread launches each batch while earlier ones are still on the GPU, as TensorRT's
  // backend does. If so, what it launches after a batch has begun ends just before that batch does.
  class Pipeline {
   public:
    void note(const Work& work, const Window& newest, bool has_rivals);
    void end_batch();
    [[nodiscard]] bool is_proven() const;

   private:
    Window window_{};
    Nanos work_end_ = 0;
    bool had_rivals_ = false;
    uint64_t trials_ = 0;
    uint64_t misses_ = 0;
  };

  void match_scopes(const std::function<void(const Work&)>& receive);
  // Calls visit(work, the windows that are open at its launch), and keeps all for another round.
  void sweep(Sorted<Work>& by_time,
             const std::function<void(Work, std::span<const Window>)>& visit);

  Sorted<Claim> scopes_;
  Sorted<Window> windows_;
  Sorted<Work> by_thread_;
  std::set<std::pair<size_t, size_t>> calls_;
};

}  // namespace skein::timeline
