// The values of arguments and counters, for formats with fewer types than Skein has.
#pragma once

#include <vector>

#include "model/events.hpp"

namespace skein {

// None for a double, a text, and a number beyond 63 bits. A truth is 0 or 1.
std::optional<int64_t> as_integer(const Value& value);
// NaN for a text.
double as_double(const Value& value);
std::string as_text(const Value& value);

// Null if there is no such argument.
const Value* find_arg(Args args, std::string_view key);
// Empty, or none, if there is no such argument.
std::string text_of(Args args, std::string_view key);
std::optional<int64_t> integer_of(Args args, std::string_view key);

// A key that is there several times keeps its first place, and takes its last value.
void merge_repeated_keys(std::vector<Arg>& args);

// NaN and the infinities, which JSON lacks, are strings.
void append_json_value(std::string& out, const Value& value);
// {"key":value}
void append_json_object(std::string& out, Args args);

}  // namespace skein
