#include "view/answers/call_tree.hpp"

#include <numeric>

#include "base/text.hpp"

namespace skein::view {

CallTree::Name CallTree::name(std::string_view text) {
  if (const auto known = name_numbers_.find(text); known != name_numbers_.end())
    return known->second;
  std::string shown = text.empty() ? "(unnamed)" : printable(text);
  if (const auto known = name_numbers_.find(shown); known != name_numbers_.end())
    return known->second;
  names_.push_back(std::move(shown));
  return name_numbers_[names_.back()] = static_cast<Name>(names_.size() - 1);
}

CallTree::Node CallTree::child(Node parent, Name name) {
  const Node node = 1 + children_(name, parent);
  if (node == calls_.size()) calls_.push_back({parent, name});
  return node;
}

void CallTree::add(Node node, uint64_t weight, bool is_of_base) {
  uint64_t& sum = calls_[node].weights[is_of_base ? 1 : 0];
  sum = flame::add_weights(sum, weight);
}

void CallTree::reshape(Shape shape, std::string_view function) {
  if (shape == Shape::plain) return;
  const Name wanted = name(function);
  const std::vector<Call> old = std::exchange(calls_, {{}});
  children_ = {};
  const auto turned = [&](Node from) {
    Node node = root;
    for (; from != root; from = old[from].parent) node = child(node, old[from].name);
    return node;
  };
  // Where the weight of each goes; the root is nowhere.
  std::vector<Node> places(old.size(), root);
  for (Node i = 1; i < old.size(); ++i) {
    const Call& call = old[i];
    const Node above = places[call.parent];
    if (shape == Shape::inverted) {
      if (call.weights[0] > 0 || call.weights[1] > 0) places[i] = turned(i);
    } else if (above != root || call.name == wanted) {
      if (shape == Shape::callees) places[i] = child(above, call.name);
      if (shape == Shape::callers) places[i] = above != root ? above : turned(i);
    }
    if (places[i] == root) continue;
    add(places[i], call.weights[0]);
    add(places[i], call.weights[1], true);
  }
}

std::vector<flame::Box> CallTree::boxes() const {
  std::vector<std::array<uint64_t, 2>> totals(calls_.size());
  for (size_t i = calls_.size(); i-- > 1;) {
    for (size_t run = 0; run < 2; ++run) {
      totals[i][run] = flame::add_weights(totals[i][run], calls_[i].weights[run]);
      uint64_t& above = totals[calls_[i].parent][run];
      above = flame::add_weights(above, totals[i][run]);
    }
  }
  constexpr size_t most_boxes = 20'000;
  std::vector<Node> kept(calls_.size() - 1);
  std::iota(kept.begin(), kept.end(), 1);
  const auto is_wide = [&](Node node) { return totals[node][0] > totals[root][0] / 100'000; };
  // The outermost of what only the base has get boxes of no width, for the page to list.
  const auto is_gone = [&](Node node) {
    return totals[node][0] == 0 && totals[node][1] > totals[root][1] / 100 &&
           is_wide(calls_[node].parent);
  };
  std::erase_if(kept, [&](Node node) { return !is_wide(node) && !is_gone(node); });
  if (kept.size() > most_boxes) {
    // A parent weighs no less than its child, and has a lower number.
    std::ranges::nth_element(kept, kept.begin() + most_boxes, {},
                             [&](Node node) { return std::pair(~totals[node][0], node); });
    kept.resize(most_boxes);
  }
  std::ranges::sort(kept, {}, [&](Node node) {
    return std::pair(calls_[node].parent, std::string_view(names_[calls_[node].name]));
  });

  constexpr size_t longest_name = 1000;
  std::vector<flame::Box> boxes = {{"all", 0, 0, totals[root][1], totals[root][0]}};
  std::unordered_map<Node, std::pair<uint32_t, uint64_t>> next = {{root, {1, 0}}};  // depth, start
  for (const Node node : kept) {
    auto& [depth, start] = next[calls_[node].parent];
    boxes.push_back({flame::shortened(names_[calls_[node].name], longest_name), depth, start,
                     totals[node][1], totals[node][0]});
    next[node] = {depth + 1, start};
    start = flame::add_weights(start, totals[node][0]);
  }
  return boxes;
}

}  // namespace skein::view
