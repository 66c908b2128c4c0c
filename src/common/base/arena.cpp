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
  pages_.resize(std::min(pages_.size(), std::max<size_t>(pages_used_, 1)));
  std::erase_if(pages_, [](const Page& page) { return page.size > largest_page; });
  pages_used_ = 0;
  page_used_ = 0;
  bytes_used_ = 0;
}

void Arena::swap(Arena& other) noexcept {
  std::swap(pages_, other.pages_);
  std::swap(pages_used_, other.pages_used_);
  std::swap(page_used_, other.page_used_);
  std::swap(bytes_used_, other.bytes_used_);
}

void* Arena::allocate(size_t size) {
  size = (size + alignment - 1) / alignment * alignment;
  if (pages_used_ == 0 || size > pages_[pages_used_ - 1].size - page_used_) {
    if (pages_used_ == pages_.size()) pages_.emplace_back();
    if (Page& page = pages_[pages_used_++]; page.size < size) {
      // Small at first: there is an arena for each thread of a recording.
      page.size = std::max(size, std::clamp<size_t>(bytes_used_, 256, largest_page));
      page.bytes.reset(new char[page.size]);
    }
    page_used_ = 0;
  }
  char* piece = pages_[pages_used_ - 1].bytes.get() + page_used_;
  page_used_ += size;
  bytes_used_ += size;
  return piece;
}

}  // namespace skein
