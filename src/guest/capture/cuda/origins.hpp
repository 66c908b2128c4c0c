// What is known of an operation only on the thread that sends it, kept until CUPTI reports it.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "capture/cuda/cupti.hpp"
#include "capture/cuda/notes.hpp"
#include "recorder/source.hpp"

namespace skein::cuda {

// Thread-safe.
class Origins {
 public:
  // A thread that drives several GPUs launches one kernel for each.
  struct LaunchedCollective {
    Collective whole;
    std::atomic<uint64_t> kernels = 0;
    std::atomic<bool> is_launching = true;  // so there may be more
  };
  struct Origin {
    source::Capture capture{};
    std::shared_ptr<LaunchedCollective> collective;
  };

  explicit Origins(const Cupti& cupti) : cupti_(cupti) {}

  static void enter_collective(const Collective* collective);
  static bool is_in_collective();
  // Inside the outermost call that launches a kernel, while is_in_collective().
  void note_kernel_of_collective();
  // One of CUPTI's callbacks for resources.
  void note_node(CUpti_CallbackId event, const CUpti_GraphData& graph);

  // `node` is 0 for an operation that is in no graph.
  [[nodiscard]] Origin of(skein_id launch, uint64_t node) const;

 private:
  // Records come within a fraction of a second, so an entry may go after many more have ended.
  class Lingering {
   public:
    void add(uint64_t key, Origin origin) { entries_[key] = std::move(origin); }
    void end(uint64_t key);
    [[nodiscard]] Origin find(uint64_t key) const;

   private:
    std::unordered_map<uint64_t, Origin> entries_;
    std::deque<uint64_t> ended_;
  };

  const Cupti& cupti_;
  std::atomic<bool> has_any_ = false;
  mutable std::mutex mutex_;
  Lingering launches_;
  Lingering nodes_;
};

}  // namespace skein::cuda
