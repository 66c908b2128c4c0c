// The part of an index that holds the timeline: every event with its parent, self time, launch or
// share, and every block of memory.
#pragma once

#include "index/derived_layout.hpp"
#include "index/part.hpp"

namespace skein::index {

// A bit for each kind of row in a parcel.
using KindSet = uint64_t;
template <class... Rows>
constexpr KindSet kinds = ((KindSet{1} << kind_of<Rows>()) | ...);

// For any number of threads.
class Derived {
 public:
  explicit Derived(const std::shared_ptr<Part>& part) : Derived(part, part->size()) {}
  // One that ends at this offset.
  Derived(std::shared_ptr<Part> part, uint64_t end);

  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] uint64_t row_count(const tables::Table& table) const {
    return directory_of(table).rows;
  }

  [[nodiscard]] const std::vector<Directory>& directories() const { return contents_.directories; }
  [[nodiscard]] std::string read(Extent extent) const {
    return part_->read(extent.offset, extent.size);
  }

  // The settled zones of a live trace lack `referenced`, so only tables can have them.
  [[nodiscard]] bool can_replay(KindSet wanted) const {
    return !part_->has_stretches() || (wanted & kinds<Zone>) == 0;
  }
  // Like the timeline, but it gives only those kinds of event, and no counters of live bytes.
  // With `is_of_use`, it leaves out runs of requests, batches and GPU operations whose time that
  // refuses.
  void replay(Sink& sink, KindSet wanted,
              const std::function<bool(TimeRange)>& is_of_use = {}) const;

 private:
  friend class EntryReader;
  friend class TableReader;

  [[nodiscard]] const Directory& directory_of(const tables::Table& table) const {
    return contents_.directories.at(&table - tables::all_tables().data());
  }

  std::shared_ptr<Part> part_;
  std::string image_;  // of the contents, whose texts may point into it
  Contents contents_;
  Findings findings_;
};

// Goes through a directory in any order, with one piece of it in memory.
class EntryReader {
 public:
  EntryReader(const Derived& derived, const Directory& directory)
      : part_(*derived.part_), directory_(directory) {}

  [[nodiscard]] size_t size() const { return directory_.entries; }
  // It lasts until the next call.
  const Entry& at(size_t number);

 private:
  Part& part_;
  const Directory& directory_;
  std::vector<Entry> piece_;
  size_t piece_number_ = SIZE_MAX;
};

// Some rows of a table.
struct Rows {
  tables::Cells cells;
  std::vector<uint32_t> chosen;  // the places in the columns of the rows that count
  std::array<std::shared_ptr<const void>, 2> texts;  // what the cells point into
  uint64_t before = 0;                               // the rows of the table that come before these
  std::vector<int64_t> numbers;  // in place of that, for rows that have been sorted

  // Its place in the whole table, from 1. SQLite tells rows apart by it.
  [[nodiscard]] int64_t number_of(uint32_t row) const {
    return numbers.empty() ? static_cast<int64_t>(before + row + 1) : numbers[row];
  }
};

// Makes those columns of a table, portion by portion. For one thread.
class TableReader {
 public:
  TableReader(const Derived& derived, const tables::Table& table, tables::ColumnSet columns);

  // All of them are chosen.
  void load(const Entry& entry, Rows& rows);

  EntryReader entries;

 private:
  struct Loaded {
    uint64_t offset;
    std::string bytes;
    Parcel parcel;
  };

  std::shared_ptr<Loaded> load(size_t kind, Extent extent);

  const Derived& derived_;
  const tables::Table& table_;
  tables::ColumnSet columns_;
  unsigned zone_members_ = 0;
  tables::Context context_;
  std::shared_ptr<const Loaded> sites_;
  std::vector<Zone> spare_zones_;
};

}  // namespace skein::index
