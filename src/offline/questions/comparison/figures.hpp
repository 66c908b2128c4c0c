// What changed between two sets of runs. docs/analysing/diff.md has the method.
#pragma once

#include "questions/narrow.hpp"

namespace skein::questions {

constexpr std::array<std::string_view, 10> compared_figures = {
    "total", "self", "count", "mean", "p50", "p99", "max", "allocated", "peak", "leaked"};

struct CompareOptions {
  std::string figure = "total";     // one of those above
  std::optional<std::string> name;  // a pattern
  std::optional<double> fail_over;  // in percent
};

struct Change {
  enum class Verdict : uint8_t { higher, lower, same, added, missing };

  std::string_view kind;  // trace, zone, async, gpu, request, pool or function
  std::string name;
  std::string_view figure;
  double base = 0;  // means over the runs
  double now = 0;
  std::optional<double> margin;  // of the difference, at 95%
  Verdict verdict = Verdict::same;
  bool is_over = false;  // the gate's percentage
  bool fails = false;    // and that is no noise

  [[nodiscard]] bool is_in_bytes() const { return kind == "pool" || kind == "function"; }
  // Of the base. None if that is zero.
  [[nodiscard]] std::optional<double> percent(double amount) const {
    return base == 0 ? std::nullopt : std::optional(100 * amount / base);
  }
};

std::string_view name_of(Change::Verdict verdict);

struct Comparison {
  CompareOptions options;
  size_t base_runs = 0;
  size_t new_runs = 0;
  size_t gated = 0;             // how many of the changes the gate looked at
  std::vector<Change> changes;  // the largest first, and those within the noise last

  [[nodiscard]] bool fails() const { return std::ranges::any_of(changes, &Change::fails); }
};

class Comparer {
 public:
  explicit Comparer(CompareOptions options);

  // The report of one run.
  void add(const Report& report, bool is_new);
  [[nodiscard]] Comparison finish() const;

 private:
  // Of one name on one side, for the runs that have it.
  struct Values {
    std::vector<double> figure;
    double own = 0;    // the sum of what is not also in another name's figure
    double total = 0;  // the sum of its time or bytes
  };
  using Sides = std::array<Values, 2>;

  void add(std::string_view kind, const std::string& name, bool is_new, double figure, double own,
           double total);
  void add_times(std::string_view kind, const std::vector<TimeRow>& rows, bool is_new);
  void add_requests(const Report& report, bool is_new);
  void add_memory(const Report& report, bool is_new);

  CompareOptions options_;
  Figure time_figure_ = Figure::total;
  std::string_view memory_figure_ = "allocated";
  bool gates_memory_ = false;
  std::array<size_t, 2> runs_{};
  std::map<std::pair<std::string_view, std::string>, Sides> rows_;
};

}  // namespace skein::questions
