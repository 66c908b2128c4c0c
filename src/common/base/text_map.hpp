// A map from texts that is looked up without a copy, and knows when it has grown large.
#pragma once

#include <string_view>
#include <unordered_map>

#include "base/arena.hpp"

namespace skein {

template <class Value>
class TextMap {
 public:
  // Null if the text is new.
  Value* find(std::string_view text) {
    const auto known = values_.find(text);
    return known == values_.end() ? nullptr : &known->second;
  }

  Value& add(std::string_view text, Value value) {
    return values_.emplace(texts_.copy(text), std::move(value)).first->second;
  }

  // A trace may have endless names, so by then the owner is to clear it or stop adding.
  [[nodiscard]] bool is_full() const {
    return values_.size() >= 100'000 || texts_.bytes_used() >= size_t{8} << 20;
  }

  void clear() {
    values_.clear();
    texts_.clear();
  }

 private:
  Arena texts_;
  std::unordered_map<std::string_view, Value> values_;
};

}  // namespace skein
