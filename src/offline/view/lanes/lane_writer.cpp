#include "view/lanes/lane_writer.hpp"

#include "view/lanes/page_codec.hpp"

namespace skein::view {

void LaneWriter::write_page() {
  if (items_.empty()) return;
  Summary page = {.offset = out_->offset()};
  for (const Item& item : items_) page.add(item);
  if (role_ == EventKind::counter) {
    for (const Item& item : items_) page.add_value(std::bit_cast<double>(item.extra));
  }
  encode_page(items_, out_->buffer());
  page.size = static_cast<uint32_t>(out_->offset() - page.offset);
  items_.clear();
  add(page, 0);
}

void LaneWriter::free_memory() {
  write_page();
  items_.shrink_to_fit();
}

void LaneWriter::add(const Summary& summary, size_t height) {
  if (orphans_.size() == height) orphans_.emplace_back();
  orphans_[height].push_back(summary);
  if (orphans_[height].size() == node_children) add(write_node(height), height + 1);
}

Summary LaneWriter::write_node(size_t height) {
  Summary node = {.offset = out_->offset(), .height = static_cast<uint16_t>(height + 1)};
  for (const Summary& child : orphans_[height]) {
    node.add(child);
    out_->buffer() += bytes_of(child);
  }
  node.size = static_cast<uint32_t>(out_->offset() - node.offset);
  orphans_[height].clear();
  return node;
}

Lane LaneWriter::finish() {
  free_memory();
  for (size_t height = 0; height < orphans_.size(); ++height) {
    const bool is_root = height + 1 == orphans_.size() && orphans_[height].size() == 1;
    if (!is_root && !orphans_[height].empty()) add(write_node(height), height + 1);
  }
  return {id_, static_cast<uint64_t>(role_), orphans_.empty() ? Summary() : orphans_.back()[0]};
}

}  // namespace skein::view
