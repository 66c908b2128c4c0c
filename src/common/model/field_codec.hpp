// Takes the fields of events apart into numbers and texts, and puts them together again. What
// becomes of those is up to the coder: columns in a .skein file, or rows in a temporary one.
//
// A coder has number(), for what tends to be near its predecessor, such as a time or an id;
// small(), for counts and tags; hash(), for what has no order but repeats; and text().
#pragma once

#include <bit>
#include <string>
#include <type_traits>

#include "base/arena.hpp"
#include "base/bytes.hpp"
#include "model/events.hpp"

namespace skein {

// Stands before the value of an argument that has a declared type.
constexpr uint64_t declared_type_tag = std::variant_size_v<Value>;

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
      if (!arg.type.empty()) {
        coder.small(declared_type_tag);
        coder.text(arg.type);
      }
      put_field(coder, arg.value);
    }
  } else if constexpr (std::is_same_v<T, Properties>) {
    coder.small(field.size());
    for (const auto& [name, value] : field) {
      coder.text(name);
      coder.text(value);
    }
  } else if constexpr (std::is_same_v<T, std::optional<uint64_t>>) {
    coder.small(field.has_value());
    if (field) coder.number(*field);
  } else if constexpr (std::is_same_v<T, double>) {
    // Round figures end in zero bytes, which this puts where a varint leaves them out.
    coder.small(__builtin_bswap64(std::bit_cast<uint64_t>(field)));
  } else if constexpr (std::is_same_v<T, StackId>) {
    coder.hash(static_cast<uint64_t>(field));
  } else if constexpr (sizeof(T) == 1) {
    coder.small(static_cast<uint64_t>(field));
  } else {
    coder.number(static_cast<uint64_t>(field));
  }
}

Value get_value(auto& decoder, uint64_t tag) {
  switch (tag) {
    case 0:
      return static_cast<int64_t>(decoder.number());
    case 1:
      return decoder.number();
    case 2:
      return std::bit_cast<double>(__builtin_bswap64(decoder.small()));
    case 3:
      return decoder.small() != 0;
    case 4:
      return decoder.text();
    default:
      throw Malformed("a value of unknown type");
  }
}

// The decoder's texts must last as long as the arena's content. Throws Malformed.
template <class T>
void get_field(auto& decoder, Arena& arena, T& field) {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    field = decoder.text();
  } else if constexpr (std::is_same_v<T, Value>) {
    field = get_value(decoder, decoder.small());
  } else if constexpr (std::is_same_v<T, Args>) {
    const uint64_t count = decoder.small();
    if (count > decoder.bytes_left()) throw Malformed("more arguments than bytes");
    const std::span<Arg> args = arena.make<Arg>(count);
    for (Arg& arg : args) {
      arg.key = decoder.text();
      uint64_t tag = decoder.small();
      if (tag == declared_type_tag) {
        arg.type = decoder.text();
        tag = decoder.small();
      }
      arg.value = get_value(decoder, tag);
    }
    field = args;
  } else if constexpr (std::is_same_v<T, Properties>) {
    for (uint64_t count = decoder.small(); count > 0; --count) {
      std::string name(decoder.text());
      field[std::move(name)] = decoder.text();
    }
  } else if constexpr (std::is_same_v<T, std::optional<uint64_t>>) {
    field = decoder.small() != 0 ? T(decoder.number()) : T();
  } else if constexpr (std::is_same_v<T, StackId>) {
    field = StackId{decoder.hash()};
  } else if constexpr (sizeof(T) == 1) {
    field = static_cast<T>(decoder.small());
  } else {
    field = static_cast<T>(decoder.number());
  }
}

}  // namespace skein
