#include "index/ordering.hpp"

#include <deque>
#include <queue>
#include <unordered_map>

#include "base/spill_sort.hpp"
#include "index/cell_codec.hpp"

namespace skein::index {
namespace {

using tables::Cell;

// Its bytes sort as the cell does, and are never the beginning of another cell's.
void append_sortable(std::string& key, const Cell& cell, bool descends) {
  const size_t start = key.size();
  key += static_cast<char>(cell.index());
  if (const auto* integer = std::get_if<int64_t>(&cell))
    key += bytes_of(__builtin_bswap64(static_cast<uint64_t>(*integer) ^ uint64_t{1} << 63));
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    for (const char c : *text) c == '\0' ? key.append("\0\1", 2) : key += c;
    key.append(2, '\0');
  }
  for (size_t i = start; descends && i < key.size(); ++i) key[i] = static_cast<char>(~key[i]);
}

// Equal for cells that are the same number, or the same text at the same address.
std::pair<uint64_t, uint64_t> identity_of(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell))
    return {std::bit_cast<uintptr_t>(text->data()), text->size() + 2};
  const auto* integer = std::get_if<int64_t>(&cell);
  return {integer != nullptr ? *integer : 0, integer != nullptr ? 1 : 0};
}

// Gathers the rows with one key in a bucket, and sorts whole buckets. A record of the sort is the
// sortable key, a serial number, the key's cells, each row's number and other cells, and a Tail.
class Sorter final : public RowStream {
 public:
  Sorter(RowStream& source, const Query& query, std::span<const Order> order) : order_(order) {
    tables::ColumnSet rest = query.columns;
    for (const Order& term : order) rest &= ~tables::only(term.column);
    rows_.cells.resize(query.table->columns.size());
    for (size_t column = 0; column < rows_.cells.size(); ++column) {
      if ((rest & tables::only(column)) != 0) others_.push_back(column);
    }
    while (const Rows* rows = source.next()) add(*rows);
    flush_all();
    sorted_.emplace(sort_);
  }

  const Rows* next() override {
    if (!sorted_->next()) return nullptr;
    const std::string_view record = sorted_->record;
    const auto tail = ByteReader(record.substr(record.size() - sizeof(Tail))).plain<Tail>();
    ByteReader in(record.substr(tail.cells_start));
    rows_.numbers.resize(tail.rows);
    for (auto row = static_cast<uint32_t>(rows_.chosen.size()); row < tail.rows; ++row)
      rows_.chosen.push_back(row);
    rows_.chosen.resize(tail.rows);
    for (const Order& term : order_) rows_.cells[term.column].assign(tail.rows, take_cell(in));
    for (const size_t column : others_) rows_.cells[column].resize(tail.rows);
    int64_t number = 0;
    for (size_t row = 0; row < tail.rows; ++row) {
      rows_.numbers[row] = number += static_cast<int64_t>(in.varint());
      for (const size_t column : others_) rows_.cells[column][row] = take_cell(in);
    }
    return &rows_;
  }

 private:
  struct Tail {
    uint32_t cells_start;
    uint32_t rows;
  };
  struct Bucket {
    const std::string* key = nullptr;
    TextBuffer cells;
    uint32_t rows = 0;
    int64_t last_number = 0;
  };
  // A row of the current portion, and its bucket.
  struct Seen {
    uint32_t row = 0;
    Bucket* bucket = nullptr;
  };

  void add(const Rows& rows) {
    // The sort holds a record of each of its runs in memory.
    constexpr size_t largest_bucket = size_t{16} << 10;
    constexpr size_t most_held = size_t{8} << 20;
    seen_.assign(std::bit_ceil(rows.chosen.size()), {});
    for (const uint32_t row : rows.chosen) {
      Bucket& bucket = bucket_of(rows, row);
      const size_t before = bucket.cells.size();
      if (bucket.rows++ == 0) {
        for (const Order& term : order_) append_cell(bucket.cells, rows.cells[term.column][row]);
      }
      const int64_t number = rows.number_of(row);
      bucket.cells.advance_to(put_varint(bucket.cells.room(longest_varint),
                                         number - std::exchange(bucket.last_number, number)));
      for (const size_t column : others_) append_cell(bucket.cells, rows.cells[column][row]);
      held_ += bucket.cells.size() - before;
      if (bucket.cells.size() >= largest_bucket) flush(bucket);
    }
    if (held_ >= most_held) flush_all();
  }

  // The rows of a portion share their texts, so most keys need not be looked at.
  Bucket& bucket_of(const Rows& rows, uint32_t row) {
    uint64_t hash = 0;
    for (const Order& term : order_)
      hash = (hash + identity_of(rows.cells[term.column][row]).first) * 0x9e3779b97f4a7c15;
    Seen& seen = seen_[hash >> 40 & (seen_.size() - 1)];
    const auto is_same = [&](const Order& term) {
      return identity_of(rows.cells[term.column][row]) ==
             identity_of(rows.cells[term.column][seen.row]);
    };
    if (seen.bucket != nullptr && std::ranges::all_of(order_, is_same)) return *seen.bucket;

    record_.clear();
    for (const Order& term : order_)
      append_sortable(record_, rows.cells[term.column][row], term.descends);
    auto [place, is_new] = buckets_.try_emplace(record_);
    place->second.key = &place->first;
    if (is_new) held_ += record_.size() + 4 * sizeof(Bucket);
    seen = {row, &place->second};
    return place->second;
  }

  void flush(Bucket& bucket) {
    record_ = *bucket.key;
    record_ += bytes_of(__builtin_bswap64(sort_.size()));
    const Tail tail = {static_cast<uint32_t>(record_.size()), std::exchange(bucket.rows, 0)};
    record_.append(bucket.cells.text()) += bytes_of(tail);
    bucket.cells.clear();
    bucket.last_number = 0;
    sort_.add(0, record_);
  }

  void flush_all() {
    for (auto& [key, bucket] : buckets_) {
      if (bucket.rows > 0) flush(bucket);
    }
    buckets_.clear();
    held_ = 0;
  }

  std::span<const Order> order_;
  std::vector<size_t> others_;
  std::unordered_map<std::string, Bucket> buckets_;
  size_t held_ = 0;  // bytes that have gone into them
  std::vector<Seen> seen_;
  std::string record_;
  SpillSort sort_{size_t{16} << 20, SpillSort::Ties::by_bytes};
  std::optional<SpillSort::Reader> sorted_;
  Rows rows_;
};

// The value that the first so many rows reach. Once it has seen that many, the scan passes over
// every portion that has nothing better.
std::optional<int64_t> value_reached(const Derived& derived, Query query, Order order,
                                     size_t count) {
  query.columns = tables::only(order.column);
  // Times and ids grow along the timeline, so the best are met first.
  Scan scan(derived, query, order.descends);
  const auto is_better = [&](int64_t a, int64_t b) { return order.descends ? a > b : a < b; };
  std::priority_queue<int64_t, std::vector<int64_t>, decltype(is_better)> best(is_better);
  while (const Rows* rows = scan.next()) {
    for (const uint32_t row : rows->chosen) {
      const int64_t value = bounded_value(rows->cells[order.column][row]);
      if (best.size() < count || is_better(value, best.top())) best.push(value);
      if (best.size() > count) best.pop();
    }
    if (best.size() < count) continue;
    scan.query.range = query.range;
    scan.query.range.push_back({order.column,
                                order.descends ? Comparison::greater : Comparison::less,
                                static_cast<long double>(best.top())});
  }
  return best.size() < count ? std::nullopt : std::optional(best.top());
}

// Sorts the rows that are expected to be read, and the rest only if they are asked for.
class OrderedScan final : public RowStream {
 public:
  OrderedScan(const Derived& derived, Query query, std::vector<Order> order, size_t expected)
      : derived_(derived), order_(std::move(order)) {
    for (const Order& term : order_) query.columns |= tables::only(term.column);
    rounds_ = {query};
    const Order first = order_.at(0);
    if (expected == 0 || std::ranges::count(bounded_columns(*query.table), first.column) == 0)
      return;
    const std::optional<int64_t> reached = value_reached(derived, query, first, expected);
    if (!reached) return;
    using enum Comparison;
    rounds_.push_back(query);
    rounds_[0].range.push_back(
        {first.column, first.descends ? at_least : at_most, static_cast<long double>(*reached)});
    rounds_[1].range.push_back(
        {first.column, first.descends ? less : greater, static_cast<long double>(*reached)});
  }

  const Rows* next() override {
    const Rows* rows = sorter_ ? sorter_->next() : nullptr;
    for (; rows == nullptr && !rounds_.empty(); rounds_.pop_front()) {
      Scan scan(derived_, rounds_[0]);
      rows = sorter_.emplace(scan, scan.query, order_).next();
    }
    return rows;
  }

 private:
  const Derived& derived_;
  std::vector<Order> order_;
  std::deque<Query> rounds_;
  std::optional<Sorter> sorter_;
};

}  // namespace

std::unique_ptr<RowStream> sorted(RowStream& source, const Query& query,
                                  std::span<const Order> order) {
  return std::make_unique<Sorter>(source, query, order);
}

std::unique_ptr<RowStream> ordered_scan(const Derived& derived, Query query,
                                        std::vector<Order> order, size_t expected) {
  return std::make_unique<OrderedScan>(derived, std::move(query), std::move(order), expected);
}

}  // namespace skein::index
