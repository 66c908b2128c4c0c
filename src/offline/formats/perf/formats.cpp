// Reads the CPU samples that `perf script` prints.
#include <fmt/core.h>

#include <map>
#include <set>

#include "base/demangle.hpp"
#include "base/error.hpp"
#include "base/units.hpp"
#include "formats/format.hpp"
#include "formats/import/sums.hpp"
#include "formats/limits.hpp"
#include "formats/lines.hpp"
#include "formats/perf/syntax.hpp"
#include "model/words.hpp"

namespace skein::perf {
namespace {

constexpr std::string_view expected = "the output of perf script";

bool is_remark(std::string_view line) {
  return without_margins(line).starts_with('#');
}

// What CPU time a sample stands for. Only a clock's period says so. For cycles, or without a
// period, the file's own rate is measured: most samples of a thread follow its last without a
// pause.
class Pace {
 public:
  void add(const Heading& sample) {
    constexpr size_t enough = 100'000;
    if (!is_clock(sample.event) && !is_cycles(sample.event)) return;
    if (is_clock(sample.event) && clock_.empty()) {
      clock_ = sample.event;
      rates_.clear();
      last_times_.clear();
    }
    // All idle processors share the thread 0.
    if (!counts(sample) || !sample.time || sample.tid == 0 || rates_.size() == enough) return;
    const auto [last, is_first] = last_times_.try_emplace(sample.tid, *sample.time);
    const Nanos gap = *sample.time - std::exchange(last->second, *sample.time);
    if (gap > 0) rates_.push_back(static_cast<double>(gap) / units_of(sample));
  }

  void settle() {
    if (rates_.empty()) return;
    const auto middle = rates_.begin() + std::ssize(rates_) / 2;
    std::ranges::nth_element(rates_, middle);
    rate_ = *middle;
  }

  // Samples of two events would count the same time twice.
  [[nodiscard]] bool counts(const Heading& sample) const {
    return clock_.empty() ? is_cycles(sample.event) : sample.event == clock_;
  }
  [[nodiscard]] bool is_exact(const Heading& sample) const {
    return !clock_.empty() && sample.period > 0;
  }
  [[nodiscard]] bool has_rate() const { return !rates_.empty(); }
  [[nodiscard]] Nanos time_of(const Heading& sample) const {
    const double time = units_of(sample) * (is_exact(sample) ? 1 : rate_);
    return static_cast<Nanos>(std::clamp(time, 1.0, 1e15));
  }

 private:
  static double units_of(const Heading& sample) {
    return static_cast<double>(std::max<int64_t>(sample.period, 1));
  }

  std::string clock_;  // the first event that is one
  std::map<int64_t, Nanos> last_times_;
  std::vector<double> rates_;
  double rate_ = 1;  // nanoseconds for one of a period
};

class Reader {
 public:
  Reader(const Input& input, const Pace& pace, Import& import)
      : input_(input), pace_(pace), import_(import) {}

  void add(std::string_view line, uint64_t number) {
    if (is_remark(line)) return;
    if (without_margins(line).empty()) return end_sample();
    // perf indents the calls of a stack with a tab, and a heading with spaces.
    if (const std::optional<Heading> heading =
            line.starts_with('\t') ? std::nullopt : heading_in(line)) {
      end_sample();
      return begin_sample(*heading);
    }
    const bool is_indented = line[0] == ' ' || line[0] == '\t';
    if (is_indented && is_in_other_event_) return;
    if (sample_ && (is_indented || line.ends_with(')')) && add_to_stack(line, number)) return;
    if (skipped_++ == 0) first_skipped_ = number;
  }

  void finish() {
    end_sample();
    import_.findings.add("skipped_lines", skipped_,
                         fmt::format("Lines are neither a sample nor a frame, and were left out, "
                                     "the first being line {}.",
                                     first_skipped_));
    if (import_.has_events()) return;
    if (other_events_.empty()) {
      throw Error(
          in_quotes(input_.path) + " has call stacks from perf, but no thread and event above each",
          "run `perf script` without -F, or with `-F +pid`");
    }
    throw Error(fmt::format("{} has the event {}, and no samples of CPU time",
                            in_quotes(input_.path), in_quotes(*other_events_.begin())),
                "record with `perf record -g -e cpu-clock`, or with the event cycles");
  }

 private:
  void begin_sample(const Heading& heading) {
    if (!pace_.counts(heading)) return pass_over(heading.event);
    const Key process = mix(0, static_cast<uint64_t>(heading.pid));
    if (heading.time) {
      Process& owner = import_.catalog.processes[process];
      owner.pid = heading.pid;
      if (heading.pid != 0 && (owner.name.empty() || heading.pid == heading.tid))
        owner.name = heading.command;
    }
    has_time_ = heading.time.has_value();
    command_ = heading.command;
    sample_ =
        CpuSample{process, heading.tid, command_, heading.time.value_or(0), pace_.time_of(heading)};
    // Linux's task 0 runs on a processor that has nothing to do.
    if (heading.tid == 0) sample_->period = 0;
    if (is_cycles(heading.event)) sample_->cycles = std::max<int64_t>(heading.period, 0);
    import_.findings.add("cpu_time_estimated", pace_.is_exact(heading) ? 0 : 1,
                         pace_.has_rate()
                             ? "Samples have no period in time. Theirs is estimated from the usual "
                               "distance between two samples of a thread."
                             : "Nothing tells how long samples are, so only their shares hold. "
                               "Each sample or cycle shows as one nanosecond.");
    has_only_own_frame_ = add_to_stack(heading.rest, 0);
  }

  void pass_over(std::string_view event) {
    constexpr size_t most_kinds = 20;
    is_in_other_event_ = true;
    std::string name(event.substr(0, event.find('(')));
    if (other_events_.size() == most_kinds && !other_events_.contains(name)) name = "(others)";
    import_.findings.add("not_read", 1,
                         "Events of the kind " + in_quotes(name) + " were left out.");
    other_events_.insert(std::move(name));
  }

  bool add_to_stack(std::string_view line, uint64_t number) {
    const std::optional<Call> call = call_in(line);
    if (!call) {
      // perf gives an address in place of a line that it does not know.
      const auto source = source_in(line);
      if (source && !calls_.empty()) std::tie(calls_.back().file, calls_.back().line) = *source;
      return !calls_.empty() && (source || without_margins(line).ends_with(']'));
    }
    if (std::exchange(has_only_own_frame_, false)) calls_.clear();
    if (std::ssize(calls_) == limits::stack_depth) {
      throw Error(fmt::format("the sample at line {} of {} has more than {} frames", number,
                              in_quotes(input_.path), format_count(limits::stack_depth)),
                  "check that it is " + std::string(expected));
    }
    calls_.push_back({texts_.copy(call->symbol), texts_.copy(call->module), call->is_inlined});
    return true;
  }

  struct Listed {
    std::string_view symbol;
    std::string_view module;
    bool is_inlined;
    std::string file;
    uint32_t line = 0;
  };

  static std::string name_of(const Listed& call) {
    if (!call.symbol.empty()) return demangled(call.symbol);
    if (call.module.starts_with("[kernel")) return "(kernel)";
    if (call.module.empty()) return "(unknown)";
    return fmt::format("(in {})", call.module.substr(call.module.rfind('/') + 1));
  }

  void end_sample() {
    is_in_other_event_ = has_only_own_frame_ = false;
    if (!sample_) return;
    StackId stack{};
    std::string_view module;
    for (; !calls_.empty(); calls_.pop_back()) {
      const Listed& call = calls_.back();
      if (!call.is_inlined) module = call.module;
      const Key key =
          mix(mix(mix(mix(static_cast<Key>(stack), call.symbol), module), call.file), call.line);
      const auto [known, is_new] = stacks_.try_emplace(key);
      if (is_new) {
        known->second = import_.add_frame(
            stack, {.function = name_of(call), .file = call.file, .line = call.line}, module);
      }
      stack = known->second;
    }
    sample_->stack = stack;
    if (has_time_) {
      import_.add(*sample_);
    } else {
      Sums& sums = sums_ ? *sums_ : sums_.emplace(import_, "");
      sums.choose_thread(command_);
      sums.add_cpu(stack, 1, sample_->period);
    }
    sample_.reset();
    texts_.clear();
  }

  const Input& input_;
  const Pace& pace_;
  Import& import_;
  std::unordered_map<Key, StackId> stacks_;  // by caller and call
  std::set<std::string> other_events_;
  std::optional<Sums> sums_;
  uint64_t skipped_ = 0;
  uint64_t first_skipped_ = 0;

  // Of the current event.
  std::optional<CpuSample> sample_;
  std::string command_;
  std::vector<Listed> calls_;  // from the innermost
  Arena texts_;
  bool has_time_ = false;
  bool has_only_own_frame_ = false;
  bool is_in_other_event_ = false;
};

// perf's warnings may have gone to the same file.
bool recognises(const Input& input) {
  constexpr int most_other_lines = 10;
  std::string_view rest = input.head;
  for (int others = 0; !rest.empty() && others <= most_other_lines;) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (is_remark(line) || without_margins(line).empty()) continue;
    if (has_any(line, {"\":", std::string_view("\0", 1)})) return false;
    if (heading_in(line) || (line.starts_with('\t') && line.ends_with(')') && call_in(line)))
      return true;
    ++others;
  }
  return false;
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  Pace pace;
  for_each_line(input, expected, [&](std::string_view line, uint64_t /*number*/) {
    if (line.starts_with('\t') || is_remark(line)) return;
    if (const std::optional<Heading> heading = heading_in(line)) pace.add(*heading);
  });
  pace.settle();

  auto import = std::make_unique<Import>();
  Reader reader(input, pace, *import);
  for_each_line(input, expected,
                [&](std::string_view line, uint64_t number) { reader.add(line, number); });
  reader.finish();
  return import;
}

}  // namespace

std::vector<Format> formats() {
  return {{.name = "perf-script",
           .read_as = "the text of perf script",
           .recognises = recognises,
           .open = open_feed}};
}

}  // namespace skein::perf
