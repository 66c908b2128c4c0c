// Times and values as JSON that every reader takes for what they are.
#pragma once

#include "base/text_buffer.hpp"
#include "model/events.hpp"

namespace skein::chrome {

// Both write microseconds with three decimals. A duration gets a fourth where a reader that
// truncates would otherwise lose a nanosecond.
void append_time(TextBuffer& out, Nanos time);
void append_duration(TextBuffer& out, Nanos duration);

// Whether readers accept this as a JSON number. Besides NaN and the infinities, which JSON lacks,
// Perfetto rejects subnormal numbers, and drops the whole event with them.
bool is_json_number(const Value& value);

void append_number(TextBuffer& out, uint64_t number);
void append_text(TextBuffer& out, std::string_view text);
// A double that is no JSON number becomes a string, such as "NaN".
void append_variant(TextBuffer& out, const Value& value);

template <class T>
void append_value(TextBuffer& out, const T& value) {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    append_text(out, value);
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    append_number(out, value);
  } else {
    append_variant(out, value);
  }
}

}  // namespace skein::chrome
