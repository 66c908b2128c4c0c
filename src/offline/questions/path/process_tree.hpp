// Which process started which, and the chain of them that decided the length of the whole.
#pragma once

#include <set>
#include <unordered_map>

#include "model/catalog.hpp"

namespace skein::questions {

// One pid, through all its execs.
struct ProcessNode {
  int64_t pid = 0;
  int64_t parent_pid = 0;
  std::string command;
  uint32_t depth = 0;
  Nanos start = 0;
  Nanos end = 0;
  Nanos cpu = 0;
  Nanos tree_cpu = 0;  // with its descendants
  bool is_on_chain = false;
};

// A process's chain is the child that ended last, before that the one which ended last before that
// child started, and so on. The whole chain is that of the root, with those of its members.
class ProcessTree {
 public:
  // `cpu` has the processes that are to be in it, with their descendants.
  ProcessTree(const Catalog& catalog, const std::unordered_map<Key, Nanos>& cpu);

  // Of the roots, the one that lasts longest. Null if it is empty.
  [[nodiscard]] const ProcessNode* root() const;
  // The pids of all roots.
  [[nodiscard]] std::set<int64_t> roots() const;
  // The member of that process's chain which runs at that time, or else zero.
  [[nodiscard]] int64_t awaited_child(Key process, Nanos time) const;
  // Each is followed by its descendants, and siblings are in the order of their starts.
  [[nodiscard]] std::vector<ProcessNode> rows() const;

 private:
  struct Branch {
    ProcessNode node;
    std::optional<size_t> parent;
    std::vector<size_t> children;
    std::vector<size_t> chain;  // the latest first
  };

  // Finds the root, the chains, and the CPU time of descendants.
  void sum_up();
  void find_chain(Branch& branch);

  std::vector<Branch> branches_;  // parents come before their children
  std::unordered_map<Key, size_t> by_key_;
  std::optional<size_t> root_;
};

}  // namespace skein::questions
