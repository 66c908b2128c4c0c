// Standard output, for results, and standard error, for everything else.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace skein::cli {

// Throws an Error if it cannot be written.
void print_result(std::string_view text);
void print_note(std::string_view text);

// The terminal's, or else $COLUMNS, or else a width that suits a log.
size_t width_of(int descriptor);
bool takes_style(int descriptor);

// Shows on a terminal once the work has taken a while, and vanishes afterwards.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(double done);

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  Clock::time_point next_draw_;
  bool is_shown_ = false;
};

}  // namespace skein::cli
