#include "index/sorted_copy.hpp"

#include <cmath>

#include "formats/intake.hpp"
#include "index/cell_codec.hpp"

namespace skein::index {
namespace {

// SQL may take a text for the number that it spells. Any other text is above all numbers.
double number_spelt_by(std::string_view text) {
  constexpr std::string_view spaces = " \t\n\v\f\r";
  text = text.substr(0, text.find_last_not_of(spaces) + 1);
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  if (text.starts_with('+')) text.remove_prefix(1);
  const double number = parse_number<double>(text).value_or(INFINITY);
  return std::isfinite(number) ? number : INFINITY;
}

// A value that is not NULL. Those that SQL may find equal have the same number and hash.
struct Compared {
  explicit Compared(double value) : number(value + 0.0) {}  // which leaves one kind of zero
  explicit Compared(std::string_view value) : number(number_spelt_by(value) + 0.0), text(value) {}

  // The first of the equal columns keeps its order, since a join mostly asks for ids in theirs.
  [[nodiscard]] int64_t hashed_into(int64_t hash) const {
    const auto seed = static_cast<uint64_t>(hash);
    const uint64_t bits =
        text && std::isinf(number) ? mix(1, *text) : std::bit_cast<uint64_t>(number);
    return static_cast<int64_t>(seed == 0 ? bits : seed + mix(1, bits));
  }

  double number;
  std::optional<std::string_view> text;
};

Compared compared(const tables::Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return Compared(*text);
  const auto* integer = std::get_if<int64_t>(&cell);
  return Compared(integer != nullptr ? static_cast<double>(*integer) : std::get<double>(cell));
}

Compared compared(const Condition& condition) {
  const auto* text = std::get_if<std::string>(&condition.value);
  return text != nullptr ? Compared(*text)
                         : Compared(static_cast<double>(std::get<long double>(condition.value)));
}

}  // namespace

SortedCopy::SortedCopy(const Derived& derived, Query query, std::vector<Term> terms,
                       std::vector<Order> order)
    : query_(std::move(query)), terms_(std::move(terms)), order_(std::move(order)) {
  const std::vector<tables::Column>& all = query_.table->columns;
  rows_.cells.resize(all.size());
  for (size_t column = 0; column < all.size(); ++column) {
    if ((query_.columns & tables::only(column)) != 0) columns_.push_back(column);
  }
  for (const auto& [column, comparison] : terms_) {
    const bool has_numbers =
        all[column].type == tables::Type::integer || all[column].type == tables::Type::number;
    if (!ranged_ && has_numbers && comparison != Comparison::equal) ranged_ = column;
  }
  is_in_order_ = !order_.empty() && (!ranged_ || ranged_ == order_[0].column);

  SpillSort sort;
  TextBuffer record;
  const std::unique_ptr<RowStream> source = is_in_order_ ? ordered_scan(derived, query_, order_, 0)
                                                         : std::make_unique<Scan>(derived, query_);
  while (const Rows* rows = source->next()) {
    for (const uint32_t row : rows->chosen) {
      const std::optional<SortKey> key = key_of(*rows, row);
      if (!key) continue;
      record.clear();
      append_cell(record, rows->number_of(row));
      for (const size_t column : columns_) append_cell(record, rows->cells[column][row]);
      sort.add(*key, record.text());
    }
  }
  sort.read([&](SortKey key, std::string_view bytes) {
    entries_.add({key, bytes_.size()});
    bytes_.append(bytes);
  });
}

// None if a term's cell is NULL, which meets no condition.
std::optional<SortKey> SortedCopy::key_of(const Rows& rows, uint32_t row) const {
  SortKey key;
  for (const auto& [column, comparison] : terms_) {
    const tables::Cell& cell = rows.cells[column][row];
    if (cell.index() == 0) return std::nullopt;
    if (comparison == Comparison::equal) key.first = compared(cell).hashed_into(key.first);
    if (column == ranged_) key.second = rank_of(compared(cell).number);
  }
  return key;
}

// It sorts as the copy is to be sorted.
int64_t SortedCopy::rank_of(double value) const {
  const auto bits = std::bit_cast<int64_t>(value);
  const int64_t rank = bits < 0 ? bits ^ INT64_MAX : bits;
  return is_in_order_ && order_[0].descends ? ~rank : rank;
}

RowStream& SortedCopy::search(std::span<const Condition> conditions) {
  int64_t hash = 0;
  double low = -INFINITY;
  double high = INFINITY;
  for (const Condition& condition : conditions) {
    using enum Comparison;
    const Compared value = compared(condition);
    if (condition.comparison == equal) hash = value.hashed_into(hash);
    if (condition.column != ranged_) continue;
    if (condition.comparison != less && condition.comparison != at_most)
      low = std::max(low, value.number);
    if (condition.comparison != greater && condition.comparison != at_least)
      high = std::min(high, value.number);
  }
  const SortKey first = {hash, std::min(rank_of(low), rank_of(high))};
  last_ = {hash, std::max(rank_of(low), rank_of(high))};
  next_ = low > high || conditions.size() < terms_.size()
              ? entries_.size()
              : entries_.partition_point([&](const Entry& entry) { return entry.key < first; });
  if (is_in_order_ || order_.empty()) return *this;
  sorted_ = sorted(*this, query_, order_);
  return *sorted_;
}

const Rows* SortedCopy::next() {
  // Many a search reads only its first row.
  constexpr size_t most_at_once = 16;
  constexpr uint64_t least_read = 1024;
  const size_t first = next_;
  const size_t limit = std::min(entries_.size(), first + most_at_once);
  while (next_ < limit && !(last_ < entries_[next_].key)) ++next_;
  const size_t count = next_ - first;
  if (count == 0) return nullptr;

  const uint64_t start = entries_[first].offset;
  const uint64_t end = next_ < entries_.size() ? entries_[next_].offset : bytes_.size();
  if (start < read_from_ || end > read_from_ + read_.size()) {
    read_from_ = start;
    read_.resize(std::min(std::max(end, start + least_read), bytes_.size()) - start);
    bytes_.read(start, read_);
  }
  ByteReader in(std::string_view(read_).substr(start - read_from_));
  rows_.chosen.resize(count);
  rows_.numbers.resize(count);
  for (const size_t column : columns_) rows_.cells[column].resize(count);
  for (uint32_t row = 0; row < count; ++row) {
    rows_.chosen[row] = row;
    rows_.numbers[row] = std::get<int64_t>(take_cell(in));
    for (const size_t column : columns_) rows_.cells[column][row] = take_cell(in);
  }
  return &rows_;
}

}  // namespace skein::index
