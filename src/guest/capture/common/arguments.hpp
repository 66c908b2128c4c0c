// A list of arguments that is built at run time.
#pragma once

#include <skein/skein.hpp>

#include <array>

namespace skein::capture {

class Arguments {
 public:
  // A text must outlive the list.
  template <class T>
  Arguments& add(const char* key, const T& value) {
    list_.at(size_++) = arg(key, value);
    list_.at(size_).key = nullptr;
    return *this;
  }

  Arguments& add_unless_zero(const char* key, auto number) {
    return number == 0 ? *this : add(key, number);
  }

  // A kernel's size in work-items, under the names that rocpd has for it. Zeros are left out.
  Arguments& add_shape(const std::array<uint64_t, 3>& grid, const std::array<uint64_t, 3>& group) {
    return add_unless_zero("grid_size_x", grid[0])
        .add_unless_zero("grid_size_y", grid[1])
        .add_unless_zero("grid_size_z", grid[2])
        .add_unless_zero("workgroup_size_x", group[0])
        .add_unless_zero("workgroup_size_y", group[1])
        .add_unless_zero("workgroup_size_z", group[2]);
  }

  [[nodiscard]] bool is_full() const { return size_ + 1 == list_.size(); }
  [[nodiscard]] const skein_arg* data() const { return size_ == 0 ? nullptr : list_.data(); }

 private:
  std::array<skein_arg, 14> list_;
  size_t size_ = 0;
};

}  // namespace skein::capture
