// Memory that is handed out piece by piece and taken back all at once.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace skein {

// Moving an arena leaves what it handed out valid.
class Arena {
 public:
  Arena() = default;
  Arena(Arena&& other) noexcept { swap(other); }
  Arena& operator=(Arena&& other) noexcept {
    swap(other);
    return *this;
  }

  std::string_view copy(std::string_view text);

  template <class T>
  std::span<T> make(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    if (count == 0) return {};
    T* first = static_cast<T*>(allocate(count * sizeof(T)));
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  [[nodiscard]] size_t bytes_used() const { return bytes_used_; }
  void clear();

 private:
  static constexpr size_t alignment = 8;
  static constexpr size_t largest_page = size_t{64} << 10;  // but for larger pieces

  void* allocate(size_t size);
  void swap(Arena& other) noexcept;

  struct Page {
    std::unique_ptr<char[]> bytes;  // NOLINT(*-avoid-c-arrays): a vector would fill it with zeros
    size_t size;
  };

  std::vector<Page> pages_;
  size_t pages_used_ = 0;  // the rest are kept from before clear()
  size_t page_used_ = 0;   // of the last of those
  size_t bytes_used_ = 0;
};

}  // namespace skein
