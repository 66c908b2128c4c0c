// Takes the rows of one table as they are made.
#pragma once

#include <functional>
#include <unordered_set>

#include "base/numbers.hpp"
#include "model/batch.hpp"
#include "model/catalog.hpp"

namespace skein::tables {

using Cell = std::variant<std::monostate, int64_t, double, std::string_view>;

// Empty for NULL.
inline std::string text_of(const Cell& cell) {
  if (const auto* integer = std::get_if<int64_t>(&cell)) return digits_of(*integer);
  if (const auto* real = std::get_if<double>(&cell)) return digits_of(*real);
  const auto* text = std::get_if<std::string_view>(&cell);
  return text == nullptr ? "" : std::string(*text);
}

// Unsigned numbers keep their bits, and what is absent is NULL.
template <class T>
Cell cell_of(const T& value) {
  if constexpr (std::is_same_v<T, Cell> || std::is_same_v<T, double> ||
                std::is_same_v<T, std::monostate>) {
    return value;
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return std::string_view(value);
  } else if constexpr (std::is_same_v<T, Value>) {
    return std::visit([](const auto& content) { return cell_of(content); }, value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? cell_of(*value) : Cell();
  } else {
    return static_cast<int64_t>(value);
  }
}

struct Owner {
  int64_t pid = 0;
  int64_t tid = 0;
  Cell rank;
  int64_t key = 0;  // of the process, from 1
};

// In the order of the catalog's processes.
std::vector<Owner> owners_in(const Catalog& catalog);

class Rows {
 public:
  // Texts last as long as the batch or the catalog that they came from.
  using Receiver = std::function<void(std::span<const Cell> row)>;

  Rows(const Catalog& its_catalog, Receiver receive);

  void add(const auto&... values) { receive_(std::array{cell_of(values)...}); }
  // With the two last columns of a table whose rows belong to processes.
  void add_for(const Owner& owner, const auto&... values) { add(values..., owner.rank, owner.key); }

  [[nodiscard]] const Owner& of_process(Key process) const {
    return processes_[catalog.processes.index_of(process)];
  }
  [[nodiscard]] Owner of_thread(Key thread) const;

  const Catalog& catalog;
  std::unordered_set<StackId> stacks;  // that events have named so far

 private:
  Receiver receive_;
  std::vector<Owner> processes_;
};

}  // namespace skein::tables
