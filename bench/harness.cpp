#include "harness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/error.hpp"
#include "command.hpp"

namespace skein::bench {

double Series::median() const {
  std::vector<double> sorted = values_;
  std::ranges::sort(sorted);
  return (sorted.at((sorted.size() - 1) / 2) + sorted.at(sorted.size() / 2)) / 2;
}

double Series::lowest() const {
  return std::ranges::min(values_);
}

double Series::highest() const {
  return std::ranges::max(values_);
}

Session::Session(double scale, int rounds) : scale_(scale), rounds_(rounds) {
  // Traces belong on a disk, as a user's would be, and /tmp is often memory.
  const char* parent = std::getenv("TMPDIR");
  std::string folder =
      fmt::format("{}/skein-bench-XXXXXX", parent != nullptr ? parent : "/var/tmp");
  if (mkdtemp(folder.data()) == nullptr) throw file_error("create", folder, errno);
  folder_ = folder;
  start_each_command_with_an_empty_cache_at(scratch("cold-cache"));
}

Session::~Session() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

uint64_t Session::scaled(uint64_t count) const {
  return std::max<uint64_t>(1, static_cast<uint64_t>(static_cast<double>(count) * scale_));
}

void Session::interleave(const std::vector<std::function<void()>>& steps) const {
  for (int round = 0; round < rounds_; ++round) {
    for (const auto& step : steps) {
      step();
      // Otherwise the next step would pay for writing this one's files back.
      for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
        std::filesystem::remove_all(entry);
      }
    }
  }
}

void Session::show(std::string_view what, const Series& series, std::string_view unit) {
  if (series.empty()) return;
  fmt::print("  {:<54}{:9.2f} {:<6}({:.2f} to {:.2f})\n", what, series.median(), unit,
             series.lowest(), series.highest());
}

void Session::judge(std::string_view what, double value, std::string_view unit, double at_most) {
  const bool met = value <= at_most;
  if (!met) ++targets_missed_;
  fmt::print("  {:<54}{:9.2f} {:<6}target {}: {}\n", what, value, unit, at_most,
             met ? "met" : "MISSED");
}

void Session::judge_at_least(std::string_view what, double value, std::string_view unit,
                             double at_least) {
  const bool met = value >= at_least;
  if (!met) ++targets_missed_;
  fmt::print("  {:<54}{:9.2f} {:<6}target {} or more: {}\n", what, value, unit, at_least,
             met ? "met" : "MISSED");
}

void Session::note(std::string_view text) {
  fmt::print("  {}\n", text);
}

Benchmark::Benchmark(std::string_view own_name, Function own_function)
    : name(own_name), function(own_function) {
  all().push_back(this);
}

std::vector<const Benchmark*>& Benchmark::all() {
  static std::vector<const Benchmark*> benchmarks;
  return benchmarks;
}

}  // namespace skein::bench
