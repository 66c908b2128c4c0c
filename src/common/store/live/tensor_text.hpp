// A tensor's type and contents in the words of Triton's trace. The numbers are skein_element's and
// skein_memory's.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace skein::store {

constexpr uint64_t int64_element = 9;

std::string_view element_name(uint64_t type);
std::string_view memory_name(uint64_t memory);
// The whole elements among these bytes, with commas between.
std::string tensor_text(uint64_t type, std::string_view bytes);

}  // namespace skein::store
