#include "formats/flame/reader.hpp"

#include <fmt/core.h>

#include <set>
#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/import/import.hpp"
#include "formats/limits.hpp"
#include "formats/lines.hpp"

namespace skein::flame {
namespace {

struct Line {
  std::string_view stack;
  std::array<Nanos, 2> weights;  // whole, and in thousandths
};

bool is_comment(std::string_view line) {
  return line.empty() || line.starts_with('#') || line.starts_with("//");
}

// Frames may hold spaces, so the count is after the last.
std::optional<Line> parse(std::string_view line) {
  const size_t space = line.find_last_of(" \t");
  if (space == std::string_view::npos) return std::nullopt;
  const std::optional<int64_t> weight = parse_decimal(line.substr(space + 1), 0);
  if (!weight || !is_valid_span(0, *weight)) return std::nullopt;
  return Line{without_margins(line.substr(0, space)),
              {*weight, parse_decimal(line.substr(space + 1), 3).value_or(time_limit)}};
}

// Undoes what the writer does to keep a name one frame.
std::string name_of_frame(std::string_view frame) {
  std::string name(frame);
  for (const auto& [escape, c] : {std::pair("\\x3b", ';'), std::pair("\\x23", '#'),
                                  std::pair("\\x2f", '/'), std::pair("\\x20", ' ')}) {
    for (size_t at = 0; (at = name.find(escape, at)) != std::string::npos; ++at)
      name.replace(at, 4, 1, c);
  }
  return name;
}

// Makes one zone of each frame that neighbours have in common.
class Chart {
 public:
  explicit Chart(Import& import) : import_(import) {
    import.catalog.processes.state({.key = 1, .name = "stacks"});
    import.catalog.threads.state({1, 1});
  }

  void add(std::string_view stack, Nanos weight) {
    if (!is_valid_span(reached_, weight))
      return import_.findings.add(
          "bad_time", 1, "The counts add up to more than 2^62, and the rest were left out.");
    size_t depth = 0;
    for (size_t start = 0; start <= stack.size(); ++depth) {
      const std::string_view frame = stack.substr(start, stack.find('\1', start) - start);
      start += frame.size() + 1;
      if (depth < open_.size() && open_[depth].frame == frame) continue;
      close_from(depth);
      open_.push_back({std::string(frame), reached_, import_.new_id()});
    }
    close_from(depth);
    reached_ += weight;
  }

  void close_from(size_t depth) {
    for (; open_.size() > depth; open_.pop_back()) {
      const auto& [frame, start, id] = open_.back();
      import_.add_zone_at_depth({id, 1, {name_of_frame(frame)}, start, reached_ - start},
                                static_cast<uint32_t>(open_.size() - 1), id, 0);
    }
  }

 private:
  struct Open {
    std::string frame;
    Nanos start;
    EventId id;
  };

  Import& import_;
  std::vector<Open> open_;
  Nanos reached_ = 0;
};

// What the start of a file looks like.
struct Looks {
  explicit Looks(const Input& input)
      : is_named(input.path.find(".folded") != std::string::npos),
        is_cut(input.file.is_open() && input.file.size() > input.head.size()) {
    std::string_view rest = input.head;
    if (rest.find('\0') != std::string_view::npos) return;
    // A line may be longer than the head.
    if (is_cut && rest.find('\n') == std::string_view::npos) {
      has_stack = std::ranges::count(rest, ';') > 10;
      counted = lines = is_named || has_stack ? 1 : 0;
      return;
    }
    while (!rest.empty()) {
      const size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
      const std::string_view line = without_margins(rest.substr(0, end));
      rest.remove_prefix(std::min(end + 1, rest.size()));
      if (is_comment(line)) continue;
      ++lines;
      const std::optional<Line> parsed = parse(line);
      if (!parsed) continue;
      ++counted;
      if (const std::optional<Line> again = parse(parsed->stack))
        twice_counted.insert(again->stack);
      if (const size_t last = line.rfind(';'); last != std::string_view::npos) {
        has_stack = true;
        has_unnumbered_caller |= !parse(line.substr(0, last));
      }
    }
  }

  [[nodiscard]] bool are_all_counted() const {
    return counted > 0 && counted + (is_cut ? 1 : 0) >= lines;
  }

  // Whether each line has the counts before and after a change, as difffolded.pl writes them. Names
  // such as "step 12" look the same, but then callers have numbers too, or stacks differ only in
  // them.
  [[nodiscard]] bool is_comparison() const {
    return has_unnumbered_caller && counted > 1 &&
           twice_counted.size() + (is_cut ? 1 : 0) >= counted;
  }

  bool is_named;
  bool is_cut;
  size_t lines = 0;
  size_t counted = 0;                        // lines that end in a count
  std::set<std::string_view> twice_counted;  // the stacks of those that end in two
  bool has_stack = false;
  bool has_unnumbered_caller = false;
};

}  // namespace

bool recognises(const Input& input) {
  const Looks looks(input);
  return looks.are_all_counted() ||
         (looks.counted > 0 &&
          (looks.is_named || (looks.has_stack && 2 * looks.counted >= looks.lines)));
}

bool has_only_stacks(const Input& input) {
  const Looks looks(input);
  return looks.are_all_counted() && (looks.is_named || looks.has_stack);
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  // With these two bytes for ";" and the end, a stack sorts directly before those that it begins.
  SpillSort sorted(size_t{16} << 20, SpillSort::Ties::by_bytes);
  const bool is_comparison = Looks(input).is_comparison();
  bool has_fractions = false;
  uint64_t skipped = 0;
  uint64_t first_skipped = 0;
  for_each_line(input, "a file of folded stacks", [&](std::string_view text, uint64_t number) {
    text = without_margins(text);
    if (is_comment(text)) return;
    std::optional<Line> line = parse(text);
    if (!line && skipped++ == 0) first_skipped = number;
    if (!line) return;
    if (is_comparison) line->stack = parse(line->stack).value_or(*line).stack;
    if (std::ranges::count(line->stack, ';') >= limits::stack_depth) {
      throw Error(fmt::format("line {} of {} has more than {} frames", number,
                              in_quotes(input.path), format_count(limits::stack_depth)),
                  "check that it is a file of folded stacks");
    }
    has_fractions |= line->weights[1] != time_limit && line->weights[1] % 1000 != 0;
    std::string record(line->stack);
    std::ranges::replace(record, '\1', ' ');
    std::ranges::replace(record, ';', '\1');
    sorted.add(0, record.append(1, '\0').append(bytes_of(line->weights)));
  });

  Chart chart(*import);
  sorted.drain([&](int64_t /*key*/, std::string_view record) {
    const size_t size = record.size() - sizeof(Line::weights);
    chart.add(
        record.substr(0, size - 1),
        ByteReader(record.substr(size)).plain<decltype(Line::weights)>()[has_fractions ? 1 : 0]);
  });
  chart.close_from(0);
  import->findings.add(
      "skipped_lines", skipped,
      fmt::format("Lines end in no count and were left out, the first being line {}.",
                  first_skipped));
  import->findings.add("not_read", is_comparison ? 1 : 0,
                       "Each line has two counts, as in a comparison. Only the second was read.");
  import->findings.add("no_timestamps", 1,
                       fmt::format("Folded stacks have no times. Each count shows as one {}second, "
                                   "and each distinct stack as one zone.",
                                   has_fractions ? "micro" : "nano"));
  return import;
}

}  // namespace skein::flame
