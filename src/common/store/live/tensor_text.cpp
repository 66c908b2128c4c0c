#include "store/live/tensor_text.hpp"

#include <array>
#include <cmath>

#include "base/bytes.hpp"
#include "base/numbers.hpp"

namespace skein::store {
namespace {

// Each takes one element, or throws Malformed.
template <class Number>
std::string plain(ByteReader& reader) {
  return digits_of(+reader.plain<Number>());
}

std::string truth(ByteReader& reader) {
  return reader.plain<uint8_t>() != 0 ? "1" : "0";
}

std::string half(ByteReader& reader) {
  const auto bits = reader.plain<uint16_t>();
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  float size =
      std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return digits_of(bits >> 15 != 0 ? -size : size);
}

std::string brain_half(ByteReader& reader) {
  return digits_of(std::bit_cast<float>(uint32_t{reader.plain<uint16_t>()} << 16));
}

std::string sized(ByteReader& reader) {
  return '"' + std::string(reader.take(reader.plain<uint32_t>())) + '"';
}

struct Element {
  std::string_view name;
  std::string (*take)(ByteReader&);
};

constexpr std::array<Element, 15> elements = {{
    {"INVALID", plain<uint8_t>},
    {"BOOL", truth},
    {"UINT8", plain<uint8_t>},
    {"UINT16", plain<uint16_t>},
    {"UINT32", plain<uint32_t>},
    {"UINT64", plain<uint64_t>},
    {"INT8", plain<int8_t>},
    {"INT16", plain<int16_t>},
    {"INT32", plain<int32_t>},
    {"INT64", plain<int64_t>},
    {"FP16", half},
    {"FP32", plain<float>},
    {"FP64", plain<double>},
    {"BYTES", sized},
    {"BF16", brain_half},
}};
static_assert(elements[int64_element].name == "INT64");

const Element& element_of(uint64_t type) {
  return elements[type < elements.size() ? type : 0];
}

}  // namespace

std::string_view element_name(uint64_t type) {
  return element_of(type).name;
}

std::string_view memory_name(uint64_t memory) {
  constexpr std::array<std::string_view, 3> names = {"CPU", "CPU_PINNED", "GPU"};
  return memory < names.size() ? names[memory] : "INVALID";
}

std::string tensor_text(uint64_t type, std::string_view bytes) {
  std::string text;
  try {
    for (ByteReader reader(bytes); !reader.at_end();) {
      text += (text.empty() ? "" : ",") + element_of(type).take(reader);
    }
  } catch (const Malformed&) {
    return text;  // the limit on its size has cut the last element
  }
  return text;
}

}  // namespace skein::store
