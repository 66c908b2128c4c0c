// Takes the fields of events apart into numbers and texts, and puts them together again. What
// becomes of those is up to the coder: columns in a .skein file, or rows in a temporary one.
//
// A coder has number(), for what tends to be near its predecessor, such as a time or an id;
// small(), for counts and tags; and text().
#pragma once

#include <bit>
#include <string>
#include <type_traits>

#include "base/arena.hpp"
#include "base/bytes.hpp"
#include "model/events.hpp"

namespace skein {

template <class T>
void put_field(auto& coder, const T& field) {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    coder.text(field);
  } else if constexpr (std::is_same_v<T, Value>) {
    coder.small(field.index());
    std::visit([&](const auto& content) { put_field(coder, content); }, field);
  } else if constexpr (std::is_same_v<T, Args>) {
    coder.small(field.size());
    for (const Arg& arg : field) {
      coder.text(arg.key);
      put_field(coder, arg.value);
    }
  } else if constexpr (std::is_same_v<T, double>) {
    // Round figures end in zero bytes, which this puts where a varint leaves them out.
    coder.small(__builtin_bswap64(std::bit_cast<uint64_t>(field)));
  } else if constexpr (sizeof(T) == 1) {
    coder.small(static_cast<uint64_t>(field));
  } else {
    coder.number(static_cast<uint64_t>(field));
  }
}

// The decoder's texts must last as long as the arena's content. Throws Malformed.
template <class T>
void get_field(auto& decoder, Arena& arena, T& field) {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    field = decoder.text();
  } else if constexpr (std::is_same_v<T, Value>) {
    switch (decoder.small()) {
      case 0:
        return get_field(decoder, arena, field.template emplace<0>());
      case 1:
        return get_field(decoder, arena, field.template emplace<1>());
      case 2:
        return get_field(decoder, arena, field.template emplace<2>());
      case 3:
        return get_field(decoder, arena, field.template emplace<3>());
      case 4:
        return get_field(decoder, arena, field.template emplace<4>());
      default:
        throw Malformed("a value of unknown type");
    }
  } else if constexpr (std::is_same_v<T, Args>) {
    const uint64_t count = decoder.small();
    if (count > decoder.bytes_left()) throw Malformed("more arguments than bytes");
    const std::span<Arg> args = arena.make<Arg>(count);
    for (Arg& arg : args) {
      arg.key = decoder.text();
      get_field(decoder, arena, arg.value);
    }
    field = args;
  } else if constexpr (std::is_same_v<T, double>) {
    field = std::bit_cast<double>(__builtin_bswap64(decoder.small()));
  } else if constexpr (sizeof(T) == 1) {
    field = static_cast<T>(decoder.small());
  } else {
    field = static_cast<T>(decoder.number());
  }
}

}  // namespace skein
