// Figures as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skein {

// Three significant digits: "12.3 ms", "1.50 MiB".
std::string format_duration(int64_t ns);
std::string format_bytes(uint64_t bytes);
// "1,234,567", and with a noun "1 zone" or "2 zones".
std::string format_count(uint64_t count);
std::string format_count(uint64_t count, std::string_view noun);

// "1.5s", "250ms"; the units are ns, us, ms, s, m or min, and h. A bare number is seconds.
std::optional<int64_t> parse_duration(std::string_view text);
// "64M", "1.5GiB", "500kB"; each prefix is a power of 1024. A bare number is bytes.
std::optional<int64_t> parse_size(std::string_view text);

}  // namespace skein
