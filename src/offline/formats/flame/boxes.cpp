#include "formats/flame/boxes.hpp"

namespace skein::flame {

void Boxes::add(Stacks::Frames names, uint64_t weight, uint64_t base) {
  size_t shared = 0;
  while (shared < std::min(open_.size(), names.size()) && open_[shared].name == names[shared])
    ++shared;
  close_from(shared);
  for (const std::string_view name : names.subspan(shared))
    open_.push_back(
        {std::string(name), static_cast<uint32_t>(open_.size() + 1), reached_, base_reached_});
  open_.back().ends_a_stack = true;
  reached_ = add_weights(reached_, weight);
  base_reached_ = add_weights(base_reached_, base);
}

void Boxes::close_from(size_t depth) {
  constexpr size_t max_boxes = 20'000;
  constexpr size_t max_name_size = 1'000;
  for (; open_.size() > depth; open_.pop_back()) {
    Box& box = open_.back();
    box.weight = reached_ - box.start;
    box.base = base_reached_ - box.base;
    if (box.weight < min_weight_ || box.weight == 0) continue;
    box.name = shortened(box.name, max_name_size);
    kept_.push_back(std::move(box));
    while (kept_.size() > max_boxes) {
      min_weight_ = add_weights(min_weight_, min_weight_ / 2 + 1);
      std::erase_if(kept_, [&](const Box& each) { return each.weight < min_weight_; });
    }
  }
}

std::vector<Box> Boxes::finish() {
  close_from(0);
  kept_.push_back({"all", 0, 0, base_reached_, reached_});
  return std::move(kept_);
}

std::vector<Box> boxes_of(Stacks& stacks) {
  Boxes boxes(stacks.total());
  stacks.drain([&](Stacks::Frames names, uint64_t weight) { boxes.add(names, weight); });
  return boxes.finish();
}

std::string shortened(std::string_view text, size_t size) {
  if (text.size() <= size) return std::string(text);
  while (size > 0 && (text[size] & 0xc0) == 0x80) --size;
  return std::string(text.substr(0, size)) + "…";
}

}  // namespace skein::flame
