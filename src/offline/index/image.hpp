// Turns any value of the model or of a report into bytes, with all its members, and back. Only the
// build that wrote an image reads it, so a member can be added anywhere without a word here.
#pragma once

#include <ranges>
#include <variant>

#include "base/arena.hpp"
#include "base/bytes.hpp"
#include "base/text_buffer.hpp"
#include "base/tuple.hpp"

namespace skein::index {

struct AnyMember {
  template <class T>
  operator T() const;  // NOLINT(*-explicit-*): it is only ever named, to count members
};

// As many as its braces take.
template <class T, class... Members>
constexpr size_t member_count() {
  if constexpr (requires { T{Members()..., AnyMember()}; }) {
    return member_count<T, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

// SKEIN_TIE_N makes a case for its list of names, and for each of the N - 1 next shorter lists.
#define SKEIN_TIE_1(...)                                     \
  if constexpr (member_count<std::remove_const_t<T>>() ==    \
                std::ranges::count(#__VA_ARGS__, ',') + 1) { \
    auto& [__VA_ARGS__] = object;                            \
    return std::tie(__VA_ARGS__);                            \
  }
#define SKEIN_TIE_2(a, ...) SKEIN_TIE_1(a, __VA_ARGS__) SKEIN_TIE_1(__VA_ARGS__)
#define SKEIN_TIE_4(a, b, ...) SKEIN_TIE_2(a, b, __VA_ARGS__) SKEIN_TIE_2(__VA_ARGS__)
#define SKEIN_TIE_8(a, b, c, d, ...) SKEIN_TIE_4(a, b, c, d, __VA_ARGS__) SKEIN_TIE_4(__VA_ARGS__)
#define SKEIN_TIE_16(a, b, c, d, e, f, g, h, ...) \
  SKEIN_TIE_8(a, b, c, d, e, f, g, h, __VA_ARGS__) SKEIN_TIE_8(__VA_ARGS__)

// Of a plain struct with up to 32 members, of a tuple or pair, or of a class that lists its own.
template <class T>
auto members_of(T& object) {
  if constexpr (requires { T::members(object); }) {
    return T::members(object);
  } else if constexpr (!std::is_aggregate_v<T>) {
    return std::apply([](auto&... members) { return std::tie(members...); }, object);
  } else {
    SKEIN_TIE_16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    SKEIN_TIE_16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, a2,
                 b2, c2, d2, e2, f2)
  }
}

// A text that was written lately is written as its number.
class ImageWriter {
 public:
  explicit ImageWriter(TextBuffer& out) : out_(out) {}

  // Its texts must last as long as this writer.
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      put_text(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      out_ += bytes_of(value);
    } else if constexpr (std::is_scalar_v<T>) {
      out_.advance_to(put_varint(out_.room(longest_varint), zigzag(static_cast<uint64_t>(value))));
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (requires { value.index(); }) {
      put(value.index());
      std::visit([this](const auto& content) { this->put(content); }, value);
    } else if constexpr (std::ranges::range<T>) {
      put(value.size());
      for (const auto& element : value) put(element);
    } else {
      for_each(members_of(value), [this](const auto& member) { this->put(member); });
    }
  }

 private:
  void put_text(std::string_view text) {
    auto& [known, number] = recent_[std::hash<std::string_view>()(text) % recent_.size()];
    if (number == 0 || known != text) {
      known = text;
      number = ++texts_;
      put(text.size());
      out_ += text;
    } else {
      put(-number);
    }
  }

  TextBuffer& out_;
  std::array<std::pair<std::string_view, int64_t>, 1024> recent_;
  int64_t texts_ = 0;
};

// Views of texts point into the bytes, and spans into the arena.
class ImageReader {
 public:
  ImageReader(ByteReader& in, Arena& arena) : in_(in), arena_(arena) {}

  template <class T>
  T get() {
    T value{};
    get(value);
    return value;
  }

  // A list is added to.
  template <class T>
  void get(T& value) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      const auto size = get<int64_t>();
      value = size < 0 ? texts_.at(-size - 1) : texts_.emplace_back(in_.take(size));
    } else if constexpr (std::is_floating_point_v<T>) {
      value = in_.plain<T>();
    } else if constexpr (std::is_scalar_v<T>) {
      value = static_cast<T>(unzigzag(in_.varint()));
    } else if constexpr (requires { value.has_value(); }) {
      if (get<bool>()) get(value.emplace());
    } else if constexpr (requires { value.index(); }) {
      get_choice(value, get<size_t>());
    } else if constexpr (std::ranges::range<T>) {
      get_elements(value, get<size_t>());
    } else {
      for_each(members_of(value), [this](auto& member) { this->get(member); });
    }
  }

 private:
  template <class... Choices>
  void get_choice(std::variant<Choices...>& value, size_t place) {
    ((place-- == 0 ? get(value.template emplace<Choices>()) : void()), ...);
  }

  template <class Element>
  void get_elements(std::span<const Element>& value, size_t count) {
    const std::span<Element> elements = arena_.make<Element>(count);
    for (Element& element : elements) get(element);
    value = elements;
  }

  template <class T>
  void get_elements(T& value, size_t count) {
    using Element = std::ranges::range_value_t<T>;
    for (size_t i = 0; i < count; ++i) {
      if constexpr (requires { value.emplace_back(); }) {
        get(value.emplace_back());
      } else if constexpr (requires { typename T::mapped_type; }) {
        get(value[get<typename T::key_type>()]);
      } else if constexpr (requires { typename T::key_type; }) {
        value.insert(get<Element>());
      } else if constexpr (requires { value.state(Element()); }) {
        value.state(get<Element>());
      } else {
        get(value.at(i));
      }
    }
  }

  ByteReader& in_;
  Arena& arena_;
  std::vector<std::string_view> texts_;
};

}  // namespace skein::index
