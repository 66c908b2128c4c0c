// How often to look at threads, and how many samples to keep.
#pragma once

#include <algorithm>
#include <bit>
#include <random>

#include "collector/options.hpp"

namespace skein::collector {

// `age` is how long the recording has been going on, or how much of it is kept.
class Pace {
 public:
  explicit Pace(const SampleOptions& options) : is_dense_(options.is_dense) {}

  // One sample in so many is kept: all for a minute, and half as many whenever the age doubles.
  [[nodiscard]] uint32_t thinning_at(Nanos age) const {
    return is_dense_ ? 1 : static_cast<uint32_t>(doubled_after(60 * second, age));
  }

  // How long a piece of a long wait lasts.
  static Nanos piece_at(Nanos age) { return std::clamp(age / 16, second, 5 * second); }

  // The time until the next look, after one that took that much CPU time. Short processes would
  // slip through slow looks, so these stay quick while there are new ones.
  Nanos interval_after(Nanos cost, Nanos age, size_t running_threads, bool has_new_processes) {
    // Looks may cost one part in so many of a processor, or of each that the program uses.
    const Nanos parts = std::max<Nanos>(
        (is_dense_ ? 30 : 150) / std::max<Nanos>(static_cast<Nanos>(running_threads), 1), 4);
    credit_ = std::clamp(credit_ + last_interval_ / parts - cost, -longest / parts, most_credit);
    const Nanos usual =
        is_dense_ ? millisecond
                  : 2 * millisecond * (has_new_processes ? 1 : doubled_after(8 * second, age));
    last_interval_ = std::max(usual, -credit_ * parts);
    // At even intervals, the looks could keep step with the program.
    return last_interval_ * std::uniform_int_distribution<Nanos>(50, 150)(random_) / 100;
  }

 private:
  static constexpr Nanos millisecond = 1'000'000;
  static constexpr Nanos second = 1000 * millisecond;
  static constexpr Nanos longest = 100 * millisecond;
  // Enough to read the program's files when they are first needed.
  static constexpr Nanos most_credit = 15 * millisecond;

  static Nanos doubled_after(Nanos first, Nanos age) {
    constexpr int most_doublings = 4;
    return Nanos{1} << std::min(
               static_cast<int>(std::bit_width(static_cast<uint64_t>(age / first))),
               most_doublings);
  }

  bool is_dense_;
  Nanos credit_ = most_credit;
  Nanos last_interval_ = 0;
  std::minstd_rand random_;  // NOLINT(*-random-generator-seed,cert-*): any sequence will do
};

}  // namespace skein::collector
