#pragma once

#include <string>
#include <string_view>

namespace skein::view {

// The whole page, which loads no other file. With answers, which are JSON, it needs no server.
std::string document(std::string_view answers = {});

}  // namespace skein::view
