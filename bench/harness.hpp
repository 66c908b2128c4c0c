// What every benchmark needs. To add one, write a file that defines a Benchmark and list it in
// CMakeLists.txt.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace skein::bench {

// One quantity, measured once in each round.
class Series {
 public:
  void add(double value) { values_.push_back(value); }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] double median() const;
  [[nodiscard]] double lowest() const;
  [[nodiscard]] double highest() const;

 private:
  std::vector<double> values_;
};

class Session {
 public:
  Session(double scale, int rounds);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // A number of events, reduced for a quick run.
  [[nodiscard]] uint64_t scaled(uint64_t count) const;
  // A path in a folder that is emptied after each step.
  [[nodiscard]] std::string scratch(std::string_view name) const { return folder_ / name; }

  // Runs each step once in every round, so that a machine's drift touches all alike.
  void interleave(const std::vector<std::function<void()>>& steps) const;

  // Each prints a line. A series that is empty, because its peer is missing, prints none.
  static void show(std::string_view what, const Series& series, std::string_view unit);
  void judge(std::string_view what, double value, std::string_view unit, double at_most);
  void judge_at_least(std::string_view what, double value, std::string_view unit, double at_least);
  static void note(std::string_view text);

  [[nodiscard]] int targets_missed() const { return targets_missed_; }

 private:
  double scale_;
  int rounds_;
  std::filesystem::path folder_;
  int targets_missed_ = 0;
};

// Defining one at namespace scope registers it.
struct Benchmark {
  using Function = void (*)(Session&);
  Benchmark(std::string_view own_name, Function own_function);

  static std::vector<const Benchmark*>& all();

  std::string_view name;
  Function function;
};

}  // namespace skein::bench
