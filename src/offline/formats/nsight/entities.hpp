// The processes, threads, GPUs and streams that events refer to. An export also lists every other
// program of its machine, and none of those is described.
#pragma once

#include "formats/import/import.hpp"
#include "formats/nsight/strings.hpp"

namespace skein::nsight {

// A global id has a thread's id in its lowest 24 bits, the process's in the next, and then those of
// the machine.
class Entities {
 public:
  Entities(Tables& tables, Import& import);

  // An event that names no process is given to the first.
  Key process(int64_t global_id);
  Key thread(int64_t global_id) {
    if (global_id != last_thread_.first || last_thread_.second == 0)
      last_thread_ = {global_id, find_thread(global_id)};
    return last_thread_.second;
  }
  Key main_thread(int64_t global_id);
  // `device` is CUDA's number in that process.
  Key queue(int64_t global_id, int64_t device, int64_t stream);
  std::string device_name(int64_t global_id, int64_t device);
  [[nodiscard]] std::string gpu_name(int64_t gpu) const;

  // Each process counts its calls. The result keeps that order, which makes it cheap to sort.
  Correlation correlation(int64_t global_id, int64_t number) {
    return number <= 0 ? 0 : process(global_id) << 40 | (number & ((int64_t{1} << 40) - 1));
  }

  static int64_t tid_in(int64_t global_id) { return global_id & id_mask; }
  // What the file calls it; empty if nothing.
  std::string_view thread_name(int64_t global_id, Strings& strings) const;
  void name_thread(int64_t global_id, std::string_view name) { given_names_[global_id] = name; }

  // The rank in the largest group counts.
  void set_rank(int64_t global_id, int64_t rank, int64_t group_size);
  std::optional<int64_t> rank_of(int64_t global_id) const;
  // Something shows that the processes work together on one job.
  void note_collectives() { has_collectives_ = true; }

  // Call it last.
  void describe(Strings& strings);

 private:
  static constexpr int id_bits = 24;
  static constexpr int64_t id_mask = (1 << id_bits) - 1;

  struct Gpu {
    std::string model;
    std::string uuid;
  };
  struct Rank {
    int64_t number = 0;
    int64_t group_size = 0;
  };

  Key find_thread(int64_t global_id);
  int64_t gpu_of(Key process, int64_t device);
  void describe_ranks();
  void name_devices_by_rank();

  Tables& tables_;
  Import& import_;
  Key last_key_ = 0;
  std::pair<int64_t, Key> last_thread_;
  std::pair<int64_t, Key> last_process_;
  std::unordered_map<int64_t, Key> processes_;  // by the global id without a thread
  std::unordered_map<int64_t, Key> threads_;
  std::map<std::array<int64_t, 3>, Key> queues_;
  std::unordered_map<int64_t, int64_t> thread_names_;  // ids of strings
  std::unordered_map<int64_t, std::string> given_names_;
  std::map<int64_t, Gpu> gpus_;
  std::map<std::pair<int64_t, int64_t>, int64_t> gpu_numbers_;  // by pid, or 0, and CUDA's number
  std::map<Key, std::set<int64_t>> gpus_in_use_;                // by process
  std::map<int64_t, Rank> ranks_;                               // as processes_
  bool has_collectives_ = false;
};

}  // namespace skein::nsight
