#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"

namespace skein::cli {

using namespace std::chrono_literals;

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw file_error("write", "standard output", errno);
  }
}

void print_note(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

size_t width_of(int descriptor) {
  constexpr size_t narrowest = 30;
  constexpr size_t widest = 1000;
  size_t width = 0;
  if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0) width = size.ws_col;
  if (const char* columns = std::getenv("COLUMNS"); width == 0 && columns != nullptr) {
    width = std::strtoul(columns, nullptr, 10);
  }
  return width == 0 ? 120 : std::clamp(width, narrowest, widest);
}

bool takes_style(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && std::getenv("NO_COLOR") == nullptr && terminal != nullptr &&
         std::string_view(terminal) != "dumb";
}

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      next_draw_(isatty(STDERR_FILENO) != 0 ? Clock::now() + 300ms : Clock::time_point::max()) {}

ProgressBar::~ProgressBar() {
  if (is_shown_) print_note("\r\033[K");
}

void ProgressBar::update(double done) {
  if (Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + 100ms;
  is_shown_ = true;
  const size_t length = std::min<size_t>(width_of(STDERR_FILENO) - label_.size() - 10, 40);
  const auto filled = static_cast<size_t>(std::clamp(done, 0.0, 1.0) * static_cast<double>(length));
  print_note(
      fmt::format("\r{} [{:<{}}] {:3.0f}%", label_, std::string(filled, '#'), length, 100 * done));
}

}  // namespace skein::cli
