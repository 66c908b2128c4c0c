// The bytes of one event, as the metadata declares them.
#pragma once

#include <algorithm>
#include <utility>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "base/text_buffer.hpp"
#include "formats/ctf/records.hpp"

namespace skein::ctf {

class Encoder {
 public:
  static constexpr size_t timestamp_at = 1;

  // Valid until the next call. The timestamp is left for the stream to fill in.
  template <class Class>
  std::string_view encode(Class& record) {
    bytes_.clear();
    put(class_id<Class>());
    put(uint64_t{0});
    describe(record, [&](std::string_view /*name*/, const auto& member) { put(member); });
    return bytes_.text();
  }

  // Arguments and properties that had no room, since the last call.
  uint64_t take_left_out() { return std::exchange(left_out_, 0); }

 private:
  template <class T>
  void put(const T& member) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      put_text(member);
    } else if constexpr (std::is_same_v<T, Value>) {
      put(static_cast<uint8_t>(member.index()));
      std::visit([&](const auto& held) { put(held); }, member);
    } else if constexpr (std::is_same_v<T, Args>) {
      for (const Arg& arg : member.first(put_count(member.size()))) {
        put(arg.key);
        put(arg.type);
        put(arg.value);
      }
    } else if constexpr (std::is_same_v<T, Properties>) {
      auto property = member.begin();
      for (size_t left = put_count(member.size()); left > 0; --left, ++property) {
        put(property->first);
        put(property->second);
      }
    } else {
      bytes_ += bytes_of(member);
    }
  }

  // Readers make room for all elements before they read one, so a count of 32 bits that is damaged
  // would take all their memory.
  size_t put_count(size_t count) {
    const auto kept = static_cast<uint16_t>(std::min<size_t>(count, UINT16_MAX));
    put(kept);
    left_out_ += count - kept;
    return kept;
  }

  void put_text(std::string_view text) {
    const auto is_plain = [](char c) { return static_cast<signed char>(c) > 0; };
    if (!std::ranges::all_of(text, is_plain)) text = valid_utf8(text, spare_);
    bytes_ += text;
    bytes_ += '\0';
  }

  TextBuffer bytes_;
  std::string spare_;
  uint64_t left_out_ = 0;
};

}  // namespace skein::ctf
