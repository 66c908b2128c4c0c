#include "formats/nsight/entities.hpp"

#include <fmt/core.h>

#include "model/vocabulary.hpp"

namespace skein::nsight {

Entities::Entities(Tables& tables, Import& import) : tables_(tables), import_(import) {
  tables.read("ThreadNames", {"globalTid", "nameId", "priority"}, "ORDER BY priority",
              [&](Row row) { thread_names_[row.integer(0)] = row.integer(1); });
  tables.read("TARGET_INFO_GPU", {"id", "name", "uuid", "cuDevice"}, [&](Row row) {
    gpus_[row.integer(0)] = {std::string(row.text(1)), std::string(row.text(2))};
    gpu_numbers_.try_emplace({0, row.integer(3)}, row.integer(0));
  });
  tables.read("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}, "WHERE gpuId NOT NULL",
              [&](Row row) {
                gpu_numbers_[{row.integer(0), row.integer(1)}] = row.integer(2);
              });
  tables.read("MPI_RANKS", {"globalTid", "rank"},
              [&](Row row) { set_rank(row.integer(0), row.integer(1), INT64_MAX); });
}

Key Entities::process(int64_t global_id) {
  Catalog& catalog = import_.catalog;
  if (global_id == null && catalog.processes.size() > 0) return catalog.processes.begin()->key;
  const int64_t id = global_id >> id_bits;
  if (id == last_process_.first && last_process_.second != 0) return last_process_.second;
  Key& key = processes_[id];
  if (key == 0) catalog.processes[key = ++last_key_].pid = id & id_mask;
  last_process_ = {id, key};
  return key;
}

Key Entities::find_thread(int64_t global_id) {
  Key& key = threads_[global_id];
  if (key == 0) {
    const Key owner = process(global_id);
    import_.catalog.threads.state({key = ++last_key_, owner, tid_in(global_id)});
  }
  return key;
}

Key Entities::main_thread(int64_t global_id) {
  return thread((global_id & ~id_mask) | (global_id >> id_bits & id_mask));
}

int64_t Entities::gpu_of(Key process, int64_t device) {
  for (const int64_t pid : {import_.catalog.processes[process].pid, int64_t{0}}) {
    const auto known = gpu_numbers_.find({pid, device});
    if (known != gpu_numbers_.end() && device != null) return known->second;
  }
  return std::max<int64_t>(device, 0);
}

std::string Entities::gpu_name(int64_t gpu) const {
  const auto known = gpus_.find(gpu);
  return known == gpus_.end() || known->second.model.empty()
             ? fmt::format("GPU {}", gpu)
             : fmt::format("GPU {}: {}", gpu, known->second.model);
}

std::string Entities::device_name(int64_t global_id, int64_t device) {
  return gpu_name(gpu_of(process(global_id), device));
}

Key Entities::queue(int64_t global_id, int64_t device, int64_t stream) {
  const Key owner = process(global_id);
  Key& key = queues_[{static_cast<int64_t>(owner), device, stream}];
  if (key != 0) return key;
  const int64_t gpu = gpu_of(owner, device);
  gpus_in_use_[owner].insert(gpu);
  // The files of ranks that share a GPU then share its key.
  const Key device_key = mix(gpu, gpus_[gpu].uuid);
  import_.catalog.devices.state({device_key, gpu_name(gpu), "CUDA"});
  import_.catalog.queues.state({key = ++last_key_, owner, device_key,
                                fmt::format("stream {}", std::max<int64_t>(stream, 0))});
  return key;
}

std::string_view Entities::thread_name(int64_t global_id, Strings& strings) const {
  if (const auto given = given_names_.find(global_id); given != given_names_.end())
    return given->second;
  const auto known = thread_names_.find(global_id);
  return known == thread_names_.end() ? "" : strings[known->second];
}

void Entities::set_rank(int64_t global_id, int64_t rank, int64_t group_size) {
  if (rank < 0 || rank >= group_size) return;
  Rank& known = ranks_[global_id >> id_bits];
  if (group_size > known.group_size) known = {rank, group_size};
}

std::optional<int64_t> Entities::rank_of(int64_t global_id) const {
  const auto known = ranks_.find(global_id >> id_bits);
  return known == ranks_.end() ? std::nullopt : std::optional(known->second.number);
}

void Entities::describe(Strings& strings) {
  Catalog& catalog = import_.catalog;
  for (const auto& [id, key] : threads_) catalog.threads[key].name = thread_name(id, strings);
  for (const auto& [id, key] : processes_) {
    const auto main = static_cast<int64_t>(static_cast<uint64_t>(id) << id_bits) | (id & id_mask);
    catalog.processes[key].name = thread_name(main, strings);
  }
  tables_.read("PROCESSES", {"globalPid", "name"}, [&](Row row) {
    const auto known = processes_.find(row.integer(0) >> id_bits);
    const std::string_view path = row.text(1);
    if (known != processes_.end() && !path.empty())
      catalog.processes[known->second].name = path.substr(path.rfind('/') + 1);
  });
  describe_ranks();
  name_devices_by_rank();
  import_.findings.add("truncated", strings.cut_count(), "Names over 16 KiB were cut.");
}

// As in PyTorch's traces, unless ranks share the device.
void Entities::name_devices_by_rank() {
  Catalog& catalog = import_.catalog;
  std::map<Key, std::set<Key>> users;
  for (const Queue& queue : catalog.queues) users[queue.device].insert(queue.process);
  for (const auto& [device, processes] : users) {
    const std::optional<int64_t> rank = skein::rank_of(catalog.processes.at(*processes.begin()));
    if (rank && processes.size() == 1)
      catalog.devices[device].name.insert(0, fmt::format("rank {} ", *rank));
  }
}

void Entities::describe_ranks() {
  const auto state = [&](Key process, int64_t rank) {
    import_.catalog.processes[process].properties.emplace(rank_property, std::to_string(rank));
  };
  std::set<int64_t> numbers;
  for (const auto& [id, rank] : ranks_) numbers.insert(rank.number);
  // Ranks of several groups of one size are no ranks of the job.
  if (!ranks_.empty() && numbers.size() == ranks_.size()) {
    for (const auto& [id, rank] : ranks_) {
      if (const auto known = processes_.find(id); known != processes_.end())
        state(known->second, rank.number);
    }
    return;
  }
  std::map<int64_t, Key> by_gpu;
  for (const auto& [process, gpus] : gpus_in_use_) {
    if (gpus.size() != 1 || !by_gpu.emplace(*gpus.begin(), process).second) return;
  }
  if (!has_collectives_ || by_gpu.size() < 2) return;
  // Launchers count in the order of CUDA's numbers, which need not be that of the machine's.
  std::set<std::array<int64_t, 3>> order;
  for (const auto& [place, key] : queues_) {
    const Process& owner = import_.catalog.processes[place[0]];
    order.insert({place[1], owner.pid, place[0]});
  }
  int64_t rank = 0;
  for (const auto& [device, pid, process] : order) state(process, rank++);
  import_.findings.add("ranks_by_gpu", by_gpu.size(),
                       "The file does not tell the ranks of its processes. They are numbered from "
                       "0 in the order of their GPUs.");
}

}  // namespace skein::nsight
