#include "questions/comparison/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

namespace skein::questions {
namespace {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double squares_about(double mean, std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum;
}

double tail_of_normal(double value, double deviation) {
  if (deviation == 0) return value > 0 ? 0 : 1;
  return std::erfc(value / deviation / std::numbers::sqrt2) / 2;
}

double t_at_95_percent(size_t freedom) {
  thread_local std::map<size_t, double> known;
  const auto [place, is_new] = known.try_emplace(freedom, 0);
  for (int halvings = 0; is_new && halvings < 40; ++halvings) {
    const double step = std::ldexp(16, -halvings);
    if (tail_of_t(place->second + step, freedom) > 0.025) place->second += step;
  }
  return place->second;
}

}  // namespace

// The finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4.
double tail_of_t(double value, size_t freedom) {
  const double angle = std::atan(value / std::sqrt(static_cast<double>(freedom)));
  const double cosine = std::cos(angle);
  const bool is_odd = freedom % 2 == 1;
  double term = is_odd ? cosine : 1;
  double sum = 0;
  for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  const double within =
      is_odd ? 2 / std::numbers::pi * (angle + std::sin(angle) * sum) : std::sin(angle) * sum;
  return (1 - within) / 2;
}

Contrast::Contrast(std::span<const double> before, std::span<const double> after, Sampling sampling)
    : mean_before(mean_of(before)),
      mean_after(mean_of(after)),
      freedom_(before.size() + after.size() - 2) {
  const auto runs_before = static_cast<double>(before.size());
  const auto runs_after = static_cast<double>(after.size());
  // The binomial variance, by each side's own mean and by that of both. With few samples and
  // unequal sides, either can be far too low.
  const double apart = mean_before / runs_before + mean_after / runs_after;
  const double pooled = mean_before / runs_after + mean_after / runs_before;
  sampling_error_ =
      std::sqrt(std::max(sampling.period * (1 - sampling.share) * std::max(apart, pooled), 0.0));
  sampling_step_ = sampling.period * (1 / runs_before + 1 / runs_after) / 2;

  if (freedom_ == 0) return;
  const double variance = (squares_about(mean_before, before) + squares_about(mean_after, after)) /
                          static_cast<double>(freedom_);
  standard_error_ = std::sqrt(variance / runs_before + variance / runs_after);
}

std::optional<double> Contrast::margin() const {
  constexpr double normal_at_95_percent = 1.96;
  if (freedom_ == 0 && sampling_step_ == 0) return std::nullopt;
  return std::max(freedom_ == 0 ? 0 : t_at_95_percent(freedom_) * standard_error_,
                  normal_at_95_percent * sampling_error_ + sampling_step_);
}

std::optional<double> Contrast::chance_of_increase() const {
  if (freedom_ == 0 && sampling_step_ == 0) return std::nullopt;
  const double increase = mean_after - mean_before;
  const double by_sampling = tail_of_normal(increase - sampling_step_, sampling_error_);
  if (standard_error_ == 0) return by_sampling;
  const double by_runs = tail_of_t(increase / standard_error_, freedom_);
  return sampling_step_ == 0 ? by_runs : std::max(by_runs, by_sampling);
}

double Contrast::risk_of(double increase) const {
  const double error = std::max(standard_error_, sampling_error_);
  return error == 0 ? 0 : tail_of_normal(increase, error);
}

}  // namespace skein::questions
