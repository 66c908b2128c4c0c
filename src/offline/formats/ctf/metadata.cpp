#include "formats/ctf/metadata.hpp"

#include <fmt/core.h>

#include "base/tuple.hpp"
#include "formats/ctf/records.hpp"

namespace skein::ctf {
namespace {

constexpr std::string_view own_mark = R"(tracer_name = "skein";)";

// Readers drop one leading underscore from a field's name, which keeps it from being a keyword.
constexpr std::string_view preamble = R"(/* CTF 1.8 */

typealias integer {{ size = 8; align = 8; signed = false; }} := uint8_t;
typealias integer {{ size = 16; align = 8; signed = false; }} := uint16_t;
typealias integer {{ size = 32; align = 8; signed = false; }} := uint32_t;
typealias integer {{ size = 64; align = 8; signed = false; }} := uint64_t;
typealias integer {{ size = 32; align = 8; signed = true; }} := int32_t;
typealias integer {{ size = 64; align = 8; signed = true; }} := int64_t;
typealias floating_point {{ exp_dig = 11; mant_dig = 53; align = 8; }} := double_t;

trace {{
  major = 1;
  minor = 8;
  byte_order = le;
  packet.header := struct {{ uint32_t magic; uint32_t stream_id; }};
}};

env {{
  {}
  tracer_major = 1;
}};

clock {{
  name = trace_time;
  freq = 1000000000;
  offset_s = {};
  offset = {};
  absolute = true;
}};

typealias integer {{ size = 64; align = 8; signed = false; map = clock.trace_time.value; }} := time_t;

stream {{
  id = 0;
  packet.context := struct {{
    time_t timestamp_begin;
    time_t timestamp_end;
    uint64_t content_size;
    uint64_t packet_size;
    uint64_t events_discarded;
    uint64_t packet_seq_num;
    uint32_t _producer;
  }};
  event.header := struct {{ uint8_t id; time_t timestamp; }};
}};
)";

// In the order of Value's alternatives.
constexpr std::string_view value_fields =
    "enum : uint8_t { i64, u64, f64, truth, text } _value_type; variant <_value_type> { "
    "int64_t i64; uint64_t u64; double_t f64; uint8_t truth; string text; } _value;";

template <class Kind>
std::string enumeration() {
  std::string labels;
  for (uint8_t value = 0; !labels.ends_with("other"); ++value)
    labels.append(value == 0 ? "" : ", ").append(name_of(static_cast<Kind>(value)));
  return "enum : uint8_t { " + labels + " }";
}

template <class T>
std::string declaration(std::string_view name) {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    return fmt::format("string _{};", name);
  } else if constexpr (std::is_same_v<T, Value>) {
    return std::string(value_fields);
  } else if constexpr (std::is_same_v<T, Args>) {
    return fmt::format(
        "uint16_t _arg_count;\n    struct {{ string _key; string _type; {} }} _args[_arg_count];",
        value_fields);
  } else if constexpr (std::is_same_v<T, Properties>) {
    return "uint16_t _property_count;\n    struct { string _key; string _value; } "
           "_properties[_property_count];";
  } else if constexpr (std::is_enum_v<T>) {
    return fmt::format("{} _{};", enumeration<T>(), name);
  } else {
    return fmt::format("{}int{}_t _{};", std::is_signed_v<T> ? "" : "u", 8 * sizeof(T), name);
  }
}

}  // namespace

std::string metadata_text(Nanos clock_offset) {
  constexpr Nanos second = 1'000'000'000;
  const Nanos rest = (clock_offset % second + second) % second;
  std::string text = fmt::format(preamble, own_mark, (clock_offset - rest) / second, rest);
  size_t id = 0;
  for_each(Classes(), [&](auto& record) {
    text += fmt::format(
        "\nevent {{\n  name = \"{}\";\n  id = {};\n  stream_id = 0;\n  fields := struct {{\n",
        class_names[id], id);
    describe(record, [&]<class T>(std::string_view name, const T& /*member*/) {
      text += "    " + declaration<T>(name) + "\n";
    });
    text += "  };\n};\n";
    ++id;
  });
  return text;
}

bool is_own_metadata(std::string_view text) {
  return text.starts_with("/* CTF 1.8 */") && text.find(own_mark) != std::string_view::npos;
}

}  // namespace skein::ctf
