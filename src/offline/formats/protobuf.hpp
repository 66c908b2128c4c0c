// What the formats in protobuf share. Fields are read without trusting their types.
#pragma once

#include <bit>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <string_view>

#include "base/text.hpp"

namespace skein {

// What it is not reads as zero, or as empty.
struct Field {
  uint32_t number = 0;
  uint64_t bits = 0;
  std::string_view bytes;
  bool has_bytes = false;

  [[nodiscard]] int64_t integer() const { return static_cast<int64_t>(bits); }
  [[nodiscard]] double real() const { return std::bit_cast<double>(bits); }

  // For a repeated number, which may be packed.
  void append_to(auto& numbers, bool is_fixed = false) const {
    if (!has_bytes) return numbers.push_back(bits);
    const char* const end = bytes.data() + bytes.size();
    for (const char* at = bytes.data(); at < end;) {
      if (!is_fixed) {
        numbers.push_back(protozero::decode_varint(&at, end));
        continue;
      }
      if (end - at < 8) throw protozero::end_of_buffer_exception();
      std::memcpy(&numbers.emplace_back(), at, 8);
      at += 8;
    }
  }
};

// Throws a protozero::exception for what is not a message.
void for_each_field(std::string_view message, auto&& visit) {
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
    Field field = {reader.tag()};
    if (reader.wire_type() == protozero::pbf_wire_type::varint) {
      field.bits = reader.get_uint64();
    } else if (reader.wire_type() == protozero::pbf_wire_type::fixed64) {
      field.bits = reader.get_fixed64();
    } else if (reader.wire_type() == protozero::pbf_wire_type::fixed32) {
      field.bits = reader.get_fixed32();
    } else {
      const protozero::data_view view = reader.get_view();
      field.bytes = {view.data(), view.size()};
      field.has_bytes = true;
    }
    visit(field);
  }
}

// The last of that number. Its own number is 0 if there is none.
inline Field find_field(std::string_view message, uint32_t number) {
  Field found;
  for_each_field(message, [&](const Field& field) {
    if (field.number == number) found = field;
  });
  return found;
}

// A string of protobuf must be UTF-8.
inline void add_text(protozero::pbf_writer& message, uint32_t field, std::string_view text) {
  std::string spare;
  text = valid_utf8(text, spare);
  message.add_string(field, text.data(), text.size());
}

}  // namespace skein
