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

  void* allocate(size_t size);

  std::vector<std::vector<char>> pages_;
  size_t page_used_ = 0;  // of the last page
  size_t bytes_used_ = 0;
};

}  // namespace skein
