// Turns the arbitrary bytes of a name into text that is safe where it is going.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skein {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

struct CodePoint {
  char32_t value;
  size_t size;  // in bytes; 0 if the text does not begin with valid UTF-8
};
CodePoint first_code_point(std::string_view text);

// Appends a JSON string, quotes included. JSON cannot hold invalid UTF-8, and many readers cut a
// string at NUL, so such a byte becomes the four characters \xNN: names that differ stay different.
void append_json_string(std::string& out, std::string_view text);

// The text itself if it is UTF-8 without NUL. Otherwise a copy in `spare`, with \xNN as above.
std::string_view valid_utf8(std::string_view text, std::string& spare);

// For a terminal: control characters and invalid UTF-8 become \n, \t or \xNN.
std::string printable(std::string_view text);
// The same, but the line breaks stay.
std::string printable_lines(std::string_view text);

// With small letters for capitals, in any script. Invalid UTF-8 becomes \xNN as above.
std::u32string in_small_letters(std::string_view text);

// Two small digits a byte.
std::string hexadecimal(std::string_view bytes);

// A word, or a command, that a POSIX shell reads back as it was.
std::string shell_word(std::string_view word);
std::string shell_command(std::span<const std::string> words);
// From words that each end in NUL, as /proc/PID/cmdline has them.
std::string shell_command(std::string_view packed_words);

// For exec: pointers into the strings, and then a null.
std::vector<char*> c_strings(const std::vector<std::string>& strings);

}  // namespace skein
