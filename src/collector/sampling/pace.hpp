// How often to look at threads, and how many samples to keep.
#pragma once

#include <algorithm>
#include <bit>
#include <random>

#include "collector/options.hpp"

namespace skein::collector {

// What a look has found.
struct Activity {
  size_t running_threads = 0;
  bool has_news = false;  // since the look before, a thread has begun or ended a wait
  bool has_new_process = false;
};

// `age` is how long the recording has been going on since its last pause.
class Pace {
 public:
  Pace(const Options& options, size_t processors)
      : is_dense_(options.samples.is_dense), kept_(options.last), processors_(processors) {}

  // One sample in so many is kept: all for a minute, and half as many whenever the age doubles.
  [[nodiscard]] uint32_t thinning_at(Nanos age) const {
    return is_dense_ ? 1 : static_cast<uint32_t>(doubled_after(60 * second, kept_of(age)));
  }

  // How long a piece of a long wait lasts.
  [[nodiscard]] Nanos piece_at(Nanos age) const {
    return std::clamp(kept_of(age) / 16, second, 5 * second);
  }

  // The time until the next look, after one that took that much CPU time.
  Nanos interval_after(Nanos cost, Nanos age, const Activity& activity) {
    // Reading a file for the first time is no reason to look less often.
    usual_cost_ += (std::min(cost, 4 * usual_cost_) - usual_cost_) / 8;
    if (activity.has_new_process) last_new_process_ = age;
    if (activity.has_news || age < last_news_) last_news_ = age;
    usually_running_ += (static_cast<double>(activity.running_threads) - usually_running_) / 16;

    Nanos interval = millisecond;
    if (!is_dense_) {
      // Short processes would slip through slow looks.
      const bool is_forking = age - last_new_process_ < second && age >= last_new_process_;
      interval = 2 * millisecond * (is_forking ? 1 : doubled_after(8 * second, kept_of(age)));
    }
    // Looks may take one part in so many of a processor, for every two that the program uses. Less
    // if they take it from the program.
    const auto all = static_cast<double>(processors_);
    const bool has_spare = usually_running_ < all - 0.75;
    const auto pairs = static_cast<Nanos>(std::max(std::min(usually_running_, all) / 2, 1.0));
    const Nanos parts = std::max<Nanos>((has_spare ? 35 : 100) / (is_dense_ ? 2 : 1) / pairs, 4);
    // While all threads only sleep or compute, the next change is seen late by a small share of
    // the time for which they have.
    const Nanos while_steady = std::min((age - last_news_) / 32, 100 * millisecond);
    interval = std::max({interval, parts * usual_cost_, while_steady});
    // At even intervals, the looks could keep step with the program.
    return std::min(interval, second / 2) * std::uniform_int_distribution<Nanos>(50, 150)(random_) /
           100;
  }

 private:
  static constexpr Nanos millisecond = 1'000'000;
  static constexpr Nanos second = 1000 * millisecond;

  [[nodiscard]] Nanos kept_of(Nanos age) const { return kept_ != 0 ? std::min(age, kept_) : age; }

  static Nanos doubled_after(Nanos first, Nanos age) {
    constexpr int most_doublings = 4;
    return Nanos{1} << std::min(
               static_cast<int>(std::bit_width(static_cast<uint64_t>(age / first))),
               most_doublings);
  }

  bool is_dense_;
  Nanos kept_;
  size_t processors_;
  Nanos usual_cost_ = 20'000;
  Nanos last_new_process_ = -second;  // these two are ages
  Nanos last_news_ = 0;
  double usually_running_ = 0;
  std::minstd_rand random_;  // NOLINT(*-random-generator-seed,cert-*): any sequence will do
};

}  // namespace skein::collector
