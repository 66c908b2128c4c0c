// A file's own tree of calls, whose nodes have numbers and may come in any order.
#pragma once

#include <optional>
#include <unordered_map>

#include "formats/import/import.hpp"

namespace skein {

class CallTree {
 public:
  explicit CallTree(Import& import) : import_(import) {}

  // Without a frame the node is a root, which stands for no call.
  void add(uint64_t node, std::optional<Frame> frame, std::string_view module = {});
  void set_caller(uint64_t node, uint64_t caller) { nodes_[node].caller = caller; }

  // Import::lost_stack for a node that the file lacks, or that is its own caller.
  StackId stack_of(uint64_t node);

 private:
  struct Node {
    std::optional<uint64_t> caller;
    std::optional<Frame> frame;
    std::string module;
    bool is_known = false;
    std::optional<StackId> stack;
  };

  Import& import_;
  std::unordered_map<uint64_t, Node> nodes_;
};

}  // namespace skein
