#include "formats/import/call_tree.hpp"

#include <utility>

namespace skein {

void CallTree::add(uint64_t node, std::optional<Frame> frame, std::string_view module) {
  Node& own = nodes_[node];
  own.frame = std::move(frame);
  own.module = module;
  own.is_known = true;
}

StackId CallTree::stack_of(uint64_t node) {
  std::vector<Node*> unmade;
  StackId stack{};
  for (std::optional<uint64_t> next = node; next;) {
    const auto found = nodes_.find(*next);
    if (found == nodes_.end() || !found->second.is_known || found->second.stack) {
      stack = found == nodes_.end() ? Import::lost_stack
                                    : found->second.stack.value_or(Import::lost_stack);
      break;
    }
    // A loop of callers ends when it comes back here.
    found->second.stack = Import::lost_stack;
    unmade.push_back(&found->second);
    next = found->second.caller;
  }
  for (; !unmade.empty(); unmade.pop_back()) {
    Node& each = *unmade.back();
    if (each.frame) stack = import_.add_frame(stack, std::move(*each.frame), each.module);
    each.stack = stack;
  }
  return stack;
}

}  // namespace skein
