// Parsed JSON as a flat list, in which numbers keep their digits.
#pragma once

#include <optional>
#include <string_view>

#include "base/arena.hpp"
#include "model/events.hpp"

namespace skein::json {

// What it holds follows it directly.
struct Node {
  enum class Kind : uint8_t { missing, string, scalar, object, array };

  std::string_view key;
  // Of a string its content, and of anything else its JSON. Empty for what has been expanded.
  std::string_view text;
  uint32_t descendants = 0;
  Kind kind = Kind::missing;

  class Iterator {
   public:
    explicit Iterator(const Node* node) : node_(node) {}
    const Node& operator*() const { return *node_; }
    void operator++() { node_ += 1 + node_->descendants; }
    bool operator==(const Iterator&) const = default;

   private:
    const Node* node_;
  };

  // Its members or elements.
  [[nodiscard]] Iterator begin() const { return Iterator(this + 1); }
  [[nodiscard]] Iterator end() const { return Iterator(this + 1 + descendants); }

  // A node of kind `missing` if there is none.
  const Node& operator[](std::string_view name) const;
  // Also false for null.
  [[nodiscard]] bool is_set() const {
    return kind != Kind::missing && (kind != Kind::scalar || text != "null");
  }

  // From a number, or from a string that holds one, even in hexadecimal. The bits of one beyond 63
  // bits.
  [[nodiscard]] std::optional<int64_t> integer() const;
  // What was not expanded is its JSON, without white space.
  [[nodiscard]] Value value(Arena& arena) const;
};

// A number, even NaN, as the narrowest of int64_t, uint64_t and double.
std::optional<Value> number_in(std::string_view text);

}  // namespace skein::json
