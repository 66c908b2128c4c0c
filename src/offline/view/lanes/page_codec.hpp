// A page of items as packed columns, which is about a seventh of their size in memory.
#pragma once

#include <span>

#include "base/packed_column.hpp"
#include "view/lanes/layout.hpp"

namespace skein::view {

static_assert(page_items <= most_packed);

void encode_page(std::span<const Item> items, TextBuffer& out);

// `packed_slack` bytes must follow those of the page. Throws Malformed.
void decode_page(std::string_view bytes, std::span<Item> items);

}  // namespace skein::view
