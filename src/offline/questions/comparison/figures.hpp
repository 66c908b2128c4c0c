// What changed between two sets of runs. docs/analysing/diff.md has the method.
#pragma once

#include "questions/comparison/statistics.hpp"
#include "questions/narrow.hpp"

namespace skein::questions {

constexpr std::array<std::string_view, 12> compared_figures = {
    "total", "self",      "count", "mean",   "p50", "p99",
    "max",   "allocated", "peak",  "leaked", "cpu", "wait"};

struct CompareOptions {
  std::string figure = "total";     // one of those above
  std::optional<std::string> name;  // a pattern
  std::optional<double> fail_over;  // in percent
};

struct Change {
  enum class Verdict : uint8_t { higher, lower, same, added, missing };

  std::string_view kind;  // such as zone, request or pool; diff.md lists them
  std::string name;
  std::string_view figure;
  double base = 0;  // means over the runs
  double now = 0;
  std::optional<double> margin;  // of the difference, at 95%
  Verdict verdict = Verdict::same;
  bool is_over = false;  // the gate's percentage
  bool fails = false;    // and that is no noise

  [[nodiscard]] bool is_in_bytes() const { return kind == "pool" || kind == "function"; }
  // These kinds have one figure each, which is named like them.
  [[nodiscard]] bool is_of_threads() const { return kind == "cpu" || kind == "wait"; }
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
  size_t sampled_runs = 0;      // unless that is all, no rows of threads are compared
  size_t gated = 0;             // how many of the changes the gate looked at
  std::vector<Change> changes;  // the largest first, and those within the noise last
  std::vector<Change> budget;   // its parts, for one of its steps, runs or requests; likewise
  std::string budget_of;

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
    double own = 0;        // the sum of what is not also in another name's figure
    double total = 0;      // the sum of its time or bytes
    bool is_busy = false;  // of a wait: not all of it is for lack of work
  };
  using Sides = std::array<Values, 2>;

  // Null if the name is not wanted.
  Values* add(std::string_view kind, const std::string& name, bool is_new, double figure,
              double own, double total);
  void add_times(std::string_view kind, const std::vector<TimeRow>& rows, bool is_new);
  void add_budget(const Budget& budget, bool is_new);
  void compare_budgets(Comparison& comparison) const;
  void add_requests(const Report& report, bool is_new);
  void add_memory(const Report& report, bool is_new);
  void add_functions(const Report& report, bool is_new);
  void add_waits(const Report& report, bool is_new);
  [[nodiscard]] std::string_view figure_for(const Change& change) const;
  [[nodiscard]] bool leaves_out(const Change& change, const Sides& sides) const;
  [[nodiscard]] Sampling sampling_of(const Change& change, const Sides& sides) const;

  CompareOptions options_;
  Figure time_figure_ = Figure::total;
  std::string_view memory_figure_ = "allocated";
  std::array<size_t, 2> runs_{};
  size_t sampled_runs_ = 0;
  // Of all runs. The second has the running time that no sample caught, too.
  SampleCount samples_;
  double cpu_time_ = 0;
  std::map<std::pair<std::string_view, std::string>, Sides> rows_;
  std::map<std::string, std::array<std::vector<double>, 2>> parts_;  // for the runs that have each
  std::set<std::string> budgets_of_;
};

}  // namespace skein::questions
