// The bytes of one event, as the metadata declares them.
#pragma once

#include <algorithm>
#include <utility>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "formats/ctf/records.hpp"

namespace skein::ctf {

class Encoder {
 public:
  static constexpr size_t timestamp_at = 1;

  // Valid until the next call. The timestamp is left for the stream to fill in.
  template <class Class>
  [[gnu::flatten]] std::string_view encode(Class& record) {
    static_assert(timestamp_at + sizeof(uint64_t) + sizeof(Class) < room_for_numbers);
    char* out = put(put(bytes_.data(), class_id<Class>()), uint64_t{0});
    describe(record,
             [&](std::string_view /*name*/, const auto& member) { out = put(out, member); });
    return {bytes_.data(), out};
  }

  // Arguments and properties that had no room, since the last call.
  uint64_t take_left_out() { return std::exchange(left_out_, 0); }

 private:
  // So much is free at the start and after each text, so that numbers are put without a check.
  static constexpr size_t room_for_numbers = 1024;

  // Each of these gives the end of what it has put. A member would be reloaded after every store.
  template <class T>
  char* put(char* out, const T& member) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      out = put_text(out, member);
    } else if constexpr (std::is_same_v<T, Value>) {
      out = put(out, static_cast<uint8_t>(member.index()));
      out = std::visit([&](const auto& held) { return put(out, held); }, member);
    } else if constexpr (std::is_same_v<T, Args>) {
      const uint16_t count = count_to_keep(member.size());
      out = put(out, count);
      for (const Arg& arg : member.first(count))
        out = put(put(put(out, arg.key), arg.type), arg.value);
    } else if constexpr (std::is_same_v<T, Properties>) {
      const uint16_t count = count_to_keep(member.size());
      out = put(out, count);
      auto property = member.begin();
      for (size_t left = count; left > 0; --left, ++property)
        out = put(put(out, property->first), property->second);
    } else {
      out += bytes_of(member).copy(out, sizeof member);
    }
    return out;
  }

  // Readers make room for all elements before they read one, so a count of 32 bits that is damaged
  // would take all their memory.
  uint16_t count_to_keep(size_t count) {
    const auto kept = static_cast<uint16_t>(std::min<size_t>(count, UINT16_MAX));
    left_out_ += count - kept;
    return kept;
  }

  [[gnu::noinline]] char* put_text(char* out, std::string_view text) {
    const auto is_plain = [](char c) { return static_cast<signed char>(c) > 0; };
    if (!std::ranges::all_of(text, is_plain)) text = valid_utf8(text, spare_);
    const size_t used = out - bytes_.data();
    if (const size_t needed = used + text.size() + room_for_numbers; needed > bytes_.size())
      bytes_.resize(2 * needed);
    out = bytes_.data() + used;
    out += text.copy(out, text.size());
    *out = '\0';
    return out + 1;
  }

  std::string bytes_ = std::string(room_for_numbers, '\0');
  std::string spare_;
  uint64_t left_out_ = 0;
};

}  // namespace skein::ctf
