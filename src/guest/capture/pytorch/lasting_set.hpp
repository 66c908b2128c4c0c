// A bounded set of objects that are never changed or freed. It takes no lock, so any thread may use
// it, also in a child that was forked at any moment.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

#include "capture/pytorch/abi.hpp"

namespace skein::pytorch {

// Quicker than std::hash for the short names of operators and classes.
inline uint64_t hash_of_name(std::string_view name) {
  constexpr size_t piece = sizeof(uint64_t);
  if (name.size() < piece) return std::hash<std::string_view>()(name);
  uint64_t hash = name.size();
  const auto add = [&](size_t offset) {
    hash = (hash ^ field_of<uint64_t>(name.data(), offset)) * 0xbf58'476d'1ce4'e5b9;
    hash ^= hash >> 29;
  };
  for (size_t at = 0; at + piece < name.size(); at += piece) add(at);
  add(name.size() - piece);
  return hash * 0x94d0'49bb'1331'11eb;
}

template <class Member, int capacity_bits>
class LastingSet {
 public:
  // The member for which is_it(member) holds. If there is none, make() gives a unique_ptr to it.
  // Null if there is no room, or if make() declines.
  Member* find_or_add(uint64_t hash, auto&& is_it, auto&& make) {
    constexpr size_t most_probes = 16;
    const size_t first = hash * 0x9e37'79b9'7f4a'7c15 >> (64 - capacity_bits);
    for (size_t probe = 0; probe < most_probes; ++probe) {
      std::atomic<Member*>& slot = slots_[(first + probe) % slots_.size()];
      Member* member = slot.load(std::memory_order_acquire);
      if (member == nullptr) {
        std::unique_ptr<Member> made = make();
        if (made == nullptr) return nullptr;
        if (slot.compare_exchange_strong(member, made.get())) return made.release();
      }
      if (is_it(*member)) return member;
    }
    return nullptr;
  }

 private:
  std::array<std::atomic<Member*>, size_t{1} << capacity_bits> slots_{};
};

}  // namespace skein::pytorch
