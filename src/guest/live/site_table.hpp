// The names and source locations of a session, each held once for all of its processes.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace skein::live {

struct SiteText {
  std::array<std::string_view, 4> texts;  // name, category, function, file
  uint32_t line = 0;

  bool operator==(const SiteText&) const = default;
};

// A lock-free hash set. It is only a cache: a site that finds no room travels with each event.
class SiteTable {
 public:
  static constexpr uint32_t capacity = 1 << 15;

  // The site's number, from 1 to `capacity`, or 0 if there is no room.
  uint32_t intern(const SiteText& site) {
    constexpr uint32_t max_probes = 64;
    const uint64_t hash = hash_of(site);
    uint32_t entry = 0;
    for (uint32_t probe = 0; probe < max_probes; ++probe) {
      const auto slot = static_cast<uint32_t>((hash + probe) % capacity);
      if (uint32_t empty = 0; slots_[slot].load(std::memory_order_acquire) == empty) {
        if (entry == 0) entry = store(site);
        if (entry == 0) return 0;
        if (slots_[slot].compare_exchange_strong(empty, entry)) return slot + 1;
      }
      if (find(slot + 1) == site) return slot + 1;
    }
    return 0;
  }

  // Trusts nothing: the table lies in memory that the traced program can overwrite.
  [[nodiscard]] std::optional<SiteText> find(uint32_t number) const {
    if (number == 0 || number > capacity) return std::nullopt;
    uint64_t at = slots_[number - 1].load(std::memory_order_acquire);
    if (at == 0 || at + sizeof(Entry) > bytes_.size()) return std::nullopt;
    Entry entry{};
    std::memcpy(&entry, &bytes_[at], sizeof entry);
    at += sizeof entry;

    SiteText site{.line = entry.line};
    for (size_t i = 0; i < site.texts.size(); ++i) {
      if (at + entry.sizes[i] > bytes_.size()) return std::nullopt;
      site.texts[i] = {bytes_.data() + at, entry.sizes[i]};
      at += entry.sizes[i];
    }
    return site;
  }

 private:
  // Followed by the texts.
  struct Entry {
    uint32_t line;
    std::array<uint32_t, 4> sizes;
  };

  // FNV-1a: the recorder links against libc alone, and hashes each site once.
  static uint64_t hash_of(const SiteText& site) {
    uint64_t hash = 0xcbf29ce484222325 ^ site.line;
    for (const std::string_view text : site.texts) {
      for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    }
    return hash ^ hash >> 32;
  }

  // The entry's offset, which is never 0, or 0 if it does not fit.
  uint32_t store(const SiteText& site) {
    uint64_t size = sizeof(Entry);
    for (const std::string_view text : site.texts) size += text.size();
    if (size > bytes_.size() / 64) return 0;
    const uint64_t offset = 1 + bytes_used_.fetch_add(size, std::memory_order_relaxed);
    if (offset + size > bytes_.size()) return 0;

    Entry entry{.line = site.line};
    char* at = &bytes_[offset] + sizeof entry;
    for (size_t i = 0; i < site.texts.size(); ++i) {
      entry.sizes[i] = static_cast<uint32_t>(site.texts[i].size());
      at = static_cast<char*>(mempcpy(at, site.texts[i].data(), site.texts[i].size()));
    }
    std::memcpy(&bytes_[offset], &entry, sizeof entry);
    return static_cast<uint32_t>(offset);
  }

  std::atomic<uint64_t> bytes_used_;
  std::array<std::atomic<uint32_t>, capacity> slots_;
  std::array<char, size_t{4} << 20> bytes_;
};

}  // namespace skein::live
