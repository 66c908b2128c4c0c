// A Python pickle as plain data: numbers, texts, lists and dictionaries. Nothing here can look up
// or call what a pickle names, and one that names anything is refused. Its values lie on disk.
#pragma once

#include <functional>

#include "base/records.hpp"
#include "formats/file_window.hpp"
#include "formats/input.hpp"
#include "formats/recent_by_id.hpp"

namespace skein::torch_memory {

struct Object {
  enum class Kind : uint32_t { none, integer, real, text, list, dictionary };

  Kind kind = Kind::none;
  uint32_t size = 0;  // of a text
  uint64_t bits = 0;  // of a number; a text's offset in the file; a container's number

  [[nodiscard]] std::optional<int64_t> integer() const {
    return kind == Kind::integer ? std::optional(static_cast<int64_t>(bits)) : std::nullopt;
  }
  // Zero for anything but a positive integer.
  [[nodiscard]] uint64_t count() const { return std::max<int64_t>(integer().value_or(0), 0); }
};

// All methods throw Malformed.
class Pickle {
 public:
  explicit Pickle(const Input& input);

  [[nodiscard]] Object root() const { return root_; }

  // Empty for anything but a text. It lasts until the next call.
  std::string_view text(Object object);
  // Tuples and sets are lists too. Anything else has no elements.
  void for_each(Object list, const std::function<void(Object)>& visit);

  // The values of a dictionary under these keys.
  template <size_t Count>
  std::array<Object, Count> members(
      Object dictionary, const char* const (&keys)[Count]) {  // NOLINT(*-c-arrays): for the count
    std::array<Object, Count> values{};
    for_each_member(dictionary, [&](std::string_view key, Object value) {
      for (size_t i = 0; i < Count; ++i) values[i] = key == keys[i] ? value : values[i];
    });
    return values;
  }

 private:
  class Machine;

  // What one instruction has added to a container. A container is its first.
  struct Stretch {
    uint64_t first = 0;  // among the items
    uint64_t count = 0;
    uint64_t next = 0;  // 0 if it is the last
    uint64_t last = 0;  // of the container
  };

  void for_each_item(Object container, const std::function<void(Object)>& visit);
  void for_each_member(Object dictionary,
                       const std::function<void(std::string_view, Object)>& visit);

  const File& file_;
  Records<Stretch> stretches_{1024};
  Records<Object> items_{2048};  // a dictionary's keys and values take turns
  RecentById<std::string> texts_;
  uint64_t visits_left_;  // shared containers must not make a small file endless
  Object root_;
};

}  // namespace skein::torch_memory
