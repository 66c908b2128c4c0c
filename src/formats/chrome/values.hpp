// Times and values as JSON that every reader takes for what they are.
#pragma once

#include <cstddef>
#include <string>

#include "model/events.hpp"

namespace skein::chrome {

// The most that the two functions below write.
constexpr size_t max_time_size = 22;

// Both write microseconds with three decimals, and return the end of what they wrote. A duration
// gets a fourth decimal where a reader that truncates would otherwise lose a nanosecond.
char* put_time(char* out, Nanos time);
char* put_duration(char* out, Nanos duration);

// Whether readers accept this as a JSON number. Besides NaN and the infinities, which JSON lacks,
// Perfetto rejects subnormal numbers, and drops the whole event with them.
bool is_json_number(const Value& value);

// A double that is no JSON number becomes a string, such as "NaN".
void append_value(std::string& out, const Value& value);

}  // namespace skein::chrome
