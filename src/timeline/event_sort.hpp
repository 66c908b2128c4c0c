// Sorts events of one type, texts and all, by any key and in bounded memory.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/spill_sort.hpp"
#include "base/tuple.hpp"
#include "model/field_codec.hpp"

namespace skein::timeline {

template <class Event>
class EventSort {
 public:
  void add(int64_t key, const Event& event) {
    Writer writer{record_};
    record_.clear();
    for_each(Event::fields(event), [&](const auto& field) { put_field(writer, field); });
    sort_.add(key, record_);
  }

  // The texts of each event go to the arena, which the receiver may clear.
  void drain(Arena& arena, auto&& receive) {
    sort_.drain([&](int64_t /*key*/, std::string_view record) {
      Event event = parse(record, arena);
      receive(event);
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
  struct Writer {
    std::string& bytes;

    void small(uint64_t value) { append_varint(bytes, value); }
    void number(uint64_t value) { append_varint(bytes, value); }
    void text(std::string_view text) { append_sized(bytes, text); }
  };

  struct Reader {
    ByteReader bytes;

    uint64_t small() { return bytes.varint(); }
    uint64_t number() { return bytes.varint(); }
    std::string_view text() { return bytes.sized(); }
    [[nodiscard]] size_t bytes_left() const { return bytes.bytes_left(); }
  };

  static Event parse(std::string_view record, Arena& arena) {
    Reader reader{ByteReader(arena.copy(record))};
    Event event;
    for_each(Event::fields(event), [&](auto& field) { get_field(reader, arena, field); });
    return event;
  }

  SpillSort sort_;
  std::string record_;
};

}  // namespace skein::timeline
