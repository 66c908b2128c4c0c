// Sorts events of one type, texts and all, by any key and in bounded memory.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/spill_sort.hpp"
#include "model/row_codec.hpp"

namespace skein::timeline {

template <class Event>
class EventSort {
 public:
  void add(int64_t key, const Event& event) {
    record_.clear();
    record_.event(event);
    sort_.add(key, record_.bytes());
  }

  // The texts of each event go to the arena, which the receiver may clear.
  void drain(Arena& arena, auto&& receive) {
    sort_.drain([&](int64_t /*key*/, std::string_view record) {
      Event event = parse(record, arena);
      receive(event);
    });
  }

  // The same, and keeps them. The event lasts for the call.
  void read(auto&& receive) {
    Arena arena;
    sort_.read([&](SortKey /*key*/, std::string_view record) {
      auto event = RowReader(record).event<Event>(arena);
      receive(event);
      arena.clear();
    });
  }

  // Calls receive(events) for each key. Of a large group only the first few and the last are given.
  void drain_groups(auto&& receive) {
    constexpr size_t largest_group = 16;
    Arena arena;
    Arena last_arena;
    std::vector<Event> group;
    int64_t group_key = 0;

    const auto pass_on = [&] {
      if (!group.empty()) receive(std::span(group));
      group.clear();
      arena.clear();
    };
    sort_.drain([&](int64_t key, std::string_view record) {
      if (std::exchange(group_key, key) != key) pass_on();
      if (group.size() < largest_group) return group.push_back(parse(record, arena));
      last_arena.clear();
      group.back() = parse(record, last_arena);
    });
    pass_on();
  }

  [[nodiscard]] uint64_t size() const { return sort_.size(); }

 private:
  static Event parse(std::string_view record, Arena& arena) {
    return RowReader(arena.copy(record)).event<Event>(arena);
  }

  SpillSort sort_;
  RowWriter record_;
};

}  // namespace skein::timeline
