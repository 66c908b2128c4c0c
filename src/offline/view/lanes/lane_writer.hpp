// Writes the pages of one lane, and the tree above them. Items may come in any order, but pictures
// are quick only if that is mostly the order of time.
#pragma once

#include <vector>

#include "view/lanes/appender.hpp"

namespace skein::view {

class LaneWriter {
 public:
  LaneWriter(Appender& out, LaneId id, EventKind role) : out_(&out), id_(id), role_(role) {}

  ItemId add(const Item& item) {
    // Field by field: a whole copy stalls on wide loads of what has only just been stored.
    Item& added = items_.emplace_back();
    added.start = item.start;
    added.duration = item.duration;
    added.label = item.label;
    added.extra = item.extra;
    added.details = item.details;
    added.unfinished = item.unfinished;
    added.is_recursive = item.is_recursive;
    reached_ = std::max(reached_, item.end());
    if (items_.size() == page_items) write_page();
    return {id_, count_++};
  }

  // For a copy that is to go on in another file, after free_memory().
  void write_to(Appender& out) { out_ = &out; }

  [[nodiscard]] LaneId id() const { return id_; }
  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] Nanos reached() const { return reached_; }
  [[nodiscard]] size_t bytes_held() const { return items_.capacity() * sizeof(Item); }
  // At the price of a page that is not full.
  void free_memory();

  Lane finish();

 private:
  void write_page();
  void add(const Summary& summary, size_t height);
  Summary write_node(size_t height);

  Appender* out_;
  LaneId id_;
  EventKind role_;
  uint64_t count_ = 0;
  Nanos reached_ = std::numeric_limits<Nanos>::min();
  std::vector<Item> items_;
  std::vector<std::vector<Summary>> orphans_;  // by height
};

}  // namespace skein::view
