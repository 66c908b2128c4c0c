// A page of items as columns. Each is its smallest value and the rest in as few whole bytes as its
// largest needs, which is about a sixth of their size in memory and takes no branch to read.
#pragma once

#include <span>

#include "base/text_buffer.hpp"
#include "view/index/layout.hpp"

namespace skein::view {

void encode_page(std::span<const Item> items, TextBuffer& out);

// So that the last value can be read as a whole word, this many bytes must follow those of a page.
constexpr size_t page_slack = 8;

// Throws Malformed.
void decode_page(std::string_view bytes, std::span<Item> items);

}  // namespace skein::view
