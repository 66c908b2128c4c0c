// Judges a series of live bytes, one for each checkpoint.
#pragma once

#include <array>
#include <span>

namespace skein::questions {

// The last checkpoint before the program frees what it has, in order to end. It is in the last
// quarter: a program that goes on for longer has not been ending.
size_t last_before_teardown(std::span<const double> levels);

// The second half of a series of at least nine, in four parts. The first half is left to warming
// up.
class Trend {
 public:
  explicit Trend(std::span<const double> levels);

  // The checkpoint at which the second half of so many begins.
  static size_t first_of(size_t count) { return (count - 1) / 2; }

  // It rises in each part, does not flatten out, ends higher than it has been before, and gains
  // far more than it ever drops.
  [[nodiscard]] bool is_steady() const;
  [[nodiscard]] double gain() const { return floors_.back() - floors_.front(); }
  // For each checkpoint.
  [[nodiscard]] double slope() const { return slope_between(0, parts); }

 private:
  static constexpr size_t parts = 4;

  [[nodiscard]] double slope_between(size_t from, size_t to) const;

  std::array<size_t, parts + 1> places_{};
  // The lowest level shortly before each place, which leaves out what is soon freed.
  std::array<double, parts + 1> floors_{};
  double earlier_floor_ = 0;  // the highest of the first half
  double largest_drop_ = 0;   // between floors, from shortly before the second half on
};

}  // namespace skein::questions
