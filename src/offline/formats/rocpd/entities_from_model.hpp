// The rows for a catalog's entities, and for those that rocpd needs and the model lacks.
#pragma once

#include <unordered_map>

#include "base/text_map.hpp"
#include "formats/rocpd/roster.hpp"
#include "model/catalog.hpp"
#include "model/events.hpp"

namespace skein::rocpd {

// Those that are asked for by name are added on first use.
class EntitiesFromModel {
 public:
  EntitiesFromModel(const Catalog& catalog, Rows& rows);

  // Thread 0 stands for the whole trace.
  Owners of_thread(Key thread);
  // With a thread of it, which rocpd needs.
  Owners of_process(Key process);
  // With the thread that launched the work, if that is known and of the queue's process.
  Owners of_queue(Key queue, Key thread);

  // Null unless the label is like "GPU 0".
  Id agent(const Owners& place, std::string_view label);
  Id stream(const Owners& place, std::string_view name);
  Id counter(const Owners& place, std::string_view name);
  Id track(const Owners& place, std::string_view name);
  Id symbol(const Owners& place, const GpuOp& op);

 private:
  Id node_of(Key host);
  void add_process(const Process& process);
  void add_thread(const Thread& thread);
  void add_definition(const Definition& definition);
  void add_queue(const Queue& queue);
  Id add_agent(const Owners& place, Properties columns);
  Id agent_of(const Owners& place, const Device& device);
  Id named(Table table, Id owner, std::string_view name, auto&& add);

  const Catalog& catalog_;
  Roster roster_;
  std::map<std::string, Id> nodes_;  // by machine id
  std::unordered_set<int64_t> node_hashes_;
  std::unordered_map<Key, Owners> processes_;
  std::unordered_map<Key, Owners> threads_;
  std::unordered_map<Key, Key> first_threads_;  // by process
  std::unordered_map<Key, Owners> queues_;
  std::unordered_map<Key, Id> definitions_;
  std::map<std::pair<Id, std::string>, Id> agents_;  // by process and label
  std::map<std::string, int64_t> absolute_indices_;  // by label
  std::unordered_map<Key, std::string> device_labels_;
  TextMap<Id> named_;  // by table, owner and name; what it forgets is added again
  std::string key_;
};

}  // namespace skein::rocpd
