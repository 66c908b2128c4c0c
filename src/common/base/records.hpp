// A list of plain records that may be longer than memory, and lookups in one that is sorted. Full
// pages go to a spool, and those that were used lately stay in a cache. For one thread.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>
#include <vector>

#include "base/spool.hpp"

namespace skein {

// A Record that is never changed may have `static std::string pack(std::span<const Record>)` and
// `static void unpack(std::string_view, std::span<Record>)`, to take less room on disk.
template <class Record>
class Records {
  static_assert(std::is_trivially_copyable_v<Record>);
  static constexpr size_t page_records = std::bit_floor(8192 / sizeof(Record));
  static constexpr bool is_packed = requires { &Record::pack; };

  struct Loaded {
    uint64_t offset = UINT64_MAX;
    bool is_changed = false;
    std::vector<Record> records;
  };

 public:
  // The spool and the cache, which many lists may share.
  class Shelf {
   public:
    explicit Shelf(size_t cached_pages) : cache_(std::bit_ceil(cached_pages)) {}

   private:
    friend Records;
    Spool spool_;
    std::vector<Loaded> cache_;
    uint32_t pages_ = 0;
  };

  explicit Records(std::shared_ptr<Shelf> shelf) : shelf_(std::move(shelf)) {}
  explicit Records(size_t cached_pages = 1) : Records(std::make_shared<Shelf>(cached_pages)) {}

  [[nodiscard]] size_t size() const { return pages_.size() * page_records + newest_.size(); }

  void add(const Record& record) {
    if (newest_.size() == page_records) end_page();
    newest_.push_back(record);
  }

  // These last until the next call on any list of the shelf.
  const Record& operator[](size_t place) const {
    return page(place / page_records)[place % page_records];
  }
  // From that one to the end of its page.
  [[nodiscard]] std::span<const Record> from(size_t place) const {
    return std::span(page(place / page_records)).subspan(place % page_records);
  }
  Record& to_change(size_t place) requires(!is_packed) {
    if (place / page_records == pages_.size()) return newest_[place % page_records];
    Loaded& loaded = load(pages_[place / page_records]);
    loaded.is_changed = true;
    return loaded.records[place % page_records];
  }

  // The place of the first record for which is_before(record) is false. Those for which it is true
  // must come first.
  size_t partition_point(auto is_before) const {
    size_t number = pages_.size();
    if (number > 0 && !is_before(newest_[0])) {
      move_to_point(last_page_, pages_, [&](const Page& each) { return is_before(each.first); });
      if (last_page_ == 0) return 0;
      number = last_page_ - 1;
    }
    move_to_point(last_record_, page(number), is_before);
    return number * page_records + last_record_;
  }

 private:
  struct Page {
    Record first;
    uint64_t offset;
    uint32_t size;
    uint32_t number;  // on the shelf
  };

  // Most searches end where the one before did, or one further on.
  static void move_to_point(size_t& point, const auto& items, auto is_before) {
    const auto is_point = [&](size_t i) {
      return i <= items.size() && (i == 0 || is_before(items[i - 1])) &&
             (i == items.size() || !is_before(items[i]));
    };
    if (!is_point(point)) ++point;
    if (!is_point(point)) point = std::ranges::partition_point(items, is_before) - items.begin();
  }

  static std::span<char> bytes_in(std::vector<Record>& records) {
    return {reinterpret_cast<char*>(records.data()), records.size() * sizeof(Record)};
  }

  void end_page() {
    Spool& spool = shelf_->spool_;
    const uint64_t offset = spool.size();
    if constexpr (is_packed) {
      spool.append(Record::pack(newest_));
    } else {
      spool.append({bytes_in(newest_).data(), bytes_in(newest_).size()});
    }
    pages_.push_back(
        {newest_[0], offset, static_cast<uint32_t>(spool.size() - offset), shelf_->pages_++});
    newest_.clear();
  }

  [[nodiscard]] const std::vector<Record>& page(size_t number) const {
    return number == pages_.size() ? newest_ : load(pages_[number]).records;
  }

  [[nodiscard]] Loaded& load(const Page& wanted) const {
    Loaded& loaded = shelf_->cache_[wanted.number & (shelf_->cache_.size() - 1)];
    if (loaded.offset == wanted.offset) return loaded;
    Spool& spool = shelf_->spool_;
    loaded.records.resize(page_records);
    const std::span<char> bytes = bytes_in(loaded.records);
    if (std::exchange(loaded.is_changed, false))
      spool.overwrite(loaded.offset, {bytes.data(), bytes.size()});
    if constexpr (is_packed) {
      Record::unpack(spool.read(wanted.offset, wanted.size), loaded.records);
    } else {
      spool.read(wanted.offset, bytes);
    }
    loaded.offset = wanted.offset;
    return loaded;
  }

  std::shared_ptr<Shelf> shelf_;
  std::vector<Page> pages_;
  std::vector<Record> newest_;  // it is empty only if the list is
  mutable size_t last_page_ = 0;
  mutable size_t last_record_ = 0;
};

}  // namespace skein
