// The numbers of the fields in pprof's profile.proto.
#pragma once

#include <cstdint>

namespace skein::pprof {

namespace of_profile {
constexpr uint32_t sample_type = 1;
constexpr uint32_t sample = 2;
constexpr uint32_t mapping = 3;
constexpr uint32_t location = 4;
constexpr uint32_t function = 5;
constexpr uint32_t text = 6;
constexpr uint32_t date = 9;
constexpr uint32_t duration = 10;
constexpr uint32_t period_type = 11;
constexpr uint32_t period = 12;
constexpr uint32_t comment = 13;
constexpr uint32_t default_type = 14;
constexpr uint32_t last = 15;
}  // namespace of_profile

namespace of_type {
constexpr uint32_t name = 1;
constexpr uint32_t unit = 2;
}  // namespace of_type

namespace of_sample {
constexpr uint32_t locations = 1;  // from the innermost
constexpr uint32_t values = 2;
constexpr uint32_t label = 3;
}  // namespace of_sample

namespace of_label {
constexpr uint32_t key = 1;
constexpr uint32_t text = 2;
}  // namespace of_label

// Of a mapping, a location and a function.
constexpr uint32_t id_field = 1;

namespace of_mapping {
constexpr uint32_t start = 2;
constexpr uint32_t file_offset = 4;
constexpr uint32_t file = 5;
constexpr uint32_t build_id = 6;
constexpr uint32_t has_functions = 7;
constexpr uint32_t has_files = 8;
constexpr uint32_t has_lines = 9;
}  // namespace of_mapping

namespace of_location {
constexpr uint32_t mapping = 2;
constexpr uint32_t address = 3;
constexpr uint32_t line = 4;  // from the innermost of those that are inlined
}  // namespace of_location

namespace of_line {
constexpr uint32_t function = 1;
constexpr uint32_t number = 2;
}  // namespace of_line

namespace of_function {
constexpr uint32_t name = 2;
constexpr uint32_t symbol = 3;
constexpr uint32_t file = 4;
}  // namespace of_function

}  // namespace skein::pprof
