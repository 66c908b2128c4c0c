#include "base/arena.hpp"

#include <algorithm>
#include <cstring>

namespace skein {

std::string_view Arena::copy(std::string_view text) {
  if (text.empty()) return {};
  return {static_cast<char*>(std::memcpy(allocate(text.size()), text.data(), text.size())),
          text.size()};
}

void Arena::clear() {
  pages_.resize(std::min<size_t>(pages_.size(), 1));
  page_used_ = 0;
  bytes_used_ = 0;
}

void* Arena::allocate(size_t size) {
  // Small at first: there is an arena for each thread of a recording.
  const size_t page_size = std::clamp<size_t>(bytes_used_, 256, size_t{64} << 10);
  size = (size + alignment - 1) / alignment * alignment;
  if (pages_.empty() || size > pages_.back().size() - page_used_) {
    pages_.emplace_back(std::max(size, page_size));
    page_used_ = 0;
  }
  char* piece = pages_.back().data() + page_used_;
  page_used_ += size;
  bytes_used_ += size;
  return piece;
}

}  // namespace skein
