#include "questions/path/process_tree.hpp"

#include <algorithm>
#include <ranges>

#include "model/sums.hpp"

namespace skein::questions {

ProcessTree::ProcessTree(const Catalog& catalog, const std::unordered_map<Key, Nanos>& cpu) {
  std::vector<const Process*> processes;
  processes.reserve(catalog.processes.size());
  for (const Process& process : catalog.processes) processes.push_back(&process);
  std::ranges::stable_sort(processes, {}, &Process::start);

  // A pid may be used again, so it leads to its latest holder.
  std::map<std::pair<Key, int64_t>, std::pair<size_t, const Process*>> latest;
  for (const Process* process : processes) {
    const auto known = latest.find({process->host, process->pid});
    // One may have been too short for a sample or a look.
    const auto own_cpu = cpu.find(process->key);
    if (own_cpu == cpu.end() && !latest.contains({process->host, process->parent_pid})) continue;
    const bool goes_on = known != latest.end() && known->second.second->ending == Ending::exec;
    const size_t number = goes_on ? known->second.first : branches_.size();
    if (!goes_on) {
      Branch& branch = branches_.emplace_back();
      branch.node = {process->pid, process->parent_pid};
      branch.node.start = std::clamp(process->start, catalog.info.start, catalog.info.end);
      if (const auto parent = latest.find({process->host, process->parent_pid});
          parent != latest.end()) {
        branch.parent = parent->second.first;
        branch.node.depth = branches_[*branch.parent].node.depth + 1;
        branches_[*branch.parent].children.push_back(number);
      }
    }
    ProcessNode& node = branches_[number].node;
    node.command = process->command.empty() ? process->name : process->command;
    node.end = std::clamp(process->end, node.start, catalog.info.end);
    add_to(node.cpu, own_cpu != cpu.end() ? own_cpu->second : 0);
    latest[{process->host, process->pid}] = {number, process};
    by_key_[process->key] = number;
  }
  sum_up();
}

void ProcessTree::sum_up() {
  const auto length_of = [&](size_t i) { return branches_[i].node.end - branches_[i].node.start; };
  for (size_t i = branches_.size(); i-- > 0;) {
    Branch& branch = branches_[i];
    add_to(branch.node.tree_cpu, branch.node.cpu);
    if (branch.parent) add_to(branches_[*branch.parent].node.tree_cpu, branch.node.tree_cpu);
    if (!branch.parent && (!root_ || length_of(i) >= length_of(*root_))) root_ = i;
    find_chain(branch);
  }
  if (root_) branches_[*root_].node.is_on_chain = true;
  for (const Branch& branch : branches_) {
    for (const size_t member : branch.chain)
      branches_[member].node.is_on_chain = branch.node.is_on_chain;
  }
}

void ProcessTree::find_chain(Branch& branch) {
  std::vector<size_t> by_end = branch.children;
  std::ranges::stable_sort(by_end, std::greater(), [&](size_t i) { return branches_[i].node.end; });
  Nanos before = branch.node.end;
  for (auto next = by_end.begin(); next != by_end.end(); ++next) {
    const Nanos end = branches_[*next].node.end;
    // Its end may be seen a little after its parent's, or after the next one has been started.
    const Nanos start = branches_[*next].node.start;
    const Nanos leeway = std::clamp<Nanos>((end - start) / 20, 500'000, 25'000'000);
    if (end > before + leeway || start >= before) continue;
    // A helper in the background is told to end when the last real job has, and takes a moment over
    // that. So of those that end together, the youngest counts.
    const Nanos together = std::clamp<Nanos>((end - start) / 50, 10'000'000, 100'000'000);
    for (auto other = next + 1;
         other != by_end.end() && branches_[*other].node.end >= end - together; ++other) {
      const Nanos other_start = branches_[*other].node.start;
      if (other_start > branches_[*next].node.start && other_start < before) next = other;
    }
    branch.chain.push_back(*next);
    before = branches_[*next].node.start;
  }
}

const ProcessNode* ProcessTree::root() const {
  return root_ ? &branches_[*root_].node : nullptr;
}

std::set<int64_t> ProcessTree::roots() const {
  std::set<int64_t> pids;
  for (const Branch& branch : branches_) {
    if (!branch.parent) pids.insert(branch.node.pid);
  }
  return pids;
}

int64_t ProcessTree::awaited_child(Key process, Nanos time) const {
  const auto found = by_key_.find(process);
  if (found == by_key_.end()) return 0;
  const std::vector<size_t>& chain = branches_[found->second].chain;
  const auto member =
      std::ranges::partition_point(chain, [&](size_t i) { return branches_[i].node.start > time; });
  return member != chain.end() && time < branches_[*member].node.end ? branches_[*member].node.pid
                                                                     : 0;
}

std::vector<ProcessNode> ProcessTree::rows() const {
  std::vector<ProcessNode> rows;
  std::vector<size_t> pending;
  for (size_t i = branches_.size(); i-- > 0;) {
    if (!branches_[i].parent) pending.push_back(i);
  }
  while (!pending.empty()) {
    const Branch& branch = branches_[pending.back()];
    pending.pop_back();
    rows.push_back(branch.node);
    pending.insert(pending.end(), branch.children.rbegin(), branch.children.rend());
  }
  return rows;
}

}  // namespace skein::questions
