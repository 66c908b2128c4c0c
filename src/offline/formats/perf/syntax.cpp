#include "formats/perf/syntax.hpp"

#include "base/numbers.hpp"
#include "formats/lines.hpp"
#include "model/events.hpp"
#include "model/words.hpp"

namespace skein::perf {
namespace {

constexpr std::string_view blanks = " \t";

std::string_view take_first_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  text = without_margins(text.substr(word.size()));
  return word;
}

std::string_view take_last_word(std::string_view& text) {
  const std::string_view word = text.substr(text.find_last_of(blanks) + 1);
  text = without_margins(text.substr(0, text.size() - word.size()));
  return word;
}

std::optional<Nanos> time_in(std::string_view word) {
  if (!word.ends_with(':') || !is_digit(word[0]) || word.find('.') == std::string_view::npos)
    return std::nullopt;
  const std::optional<Nanos> time = parse_decimal(word.substr(0, word.size() - 1), 9);
  return time && is_valid_span(*time, 0) ? time : std::nullopt;
}

// Takes all before the time.
bool read_thread(std::string_view text, Heading& heading) {
  std::string_view word = take_last_word(text);
  // The flags of -F +misc are letters.
  if (!word.empty() && std::ranges::all_of(word, is_capital)) word = take_last_word(text);
  if (word.starts_with('[') && word.ends_with(']')) word = take_last_word(text);
  const size_t slash = word.find('/');
  const std::optional<int64_t> tid = parse_number<int64_t>(word.substr(slash + 1));
  if (slash != std::string_view::npos)
    heading.pid = parse_number<int64_t>(word.substr(0, slash)).value_or(0);
  heading.tid = tid.value_or(0);
  heading.command = text;
  return tid.has_value();
}

std::optional<Heading> untimed_heading_in(std::string_view line) {
  Heading heading;
  heading.event = take_last_word(line);
  if (!heading.event.ends_with(':') || (!is_clock(heading.event) && !is_cycles(heading.event)))
    return std::nullopt;
  heading.event.remove_suffix(1);
  // Of two numbers, the second is the period. A command may end in a number too, but not often.
  std::string_view before = line;
  const std::optional<int64_t> period = parse_number<int64_t>(take_last_word(before));
  if (period && read_thread(before, heading) && !heading.command.empty()) {
    heading.period = *period;
    return heading;
  }
  return read_thread(line, heading) ? std::optional(heading) : std::nullopt;
}

}  // namespace

bool is_clock(std::string_view event) {
  return event.starts_with("cpu-clock") || event.starts_with("task-clock");
}

// Such as "cycles:P" and "cpu_core/cycles/".
bool is_cycles(std::string_view event) {
  return event.starts_with("cycles") || event.starts_with("cpu-cycles") ||
         has_any(event, {"/cycles", "/cpu-cycles"});
}

std::optional<Heading> heading_in(std::string_view line) {
  // Linux cuts a command at 15 bytes.
  constexpr int most_words_before = 12;
  line = without_margins(line);
  std::string_view rest = line;
  for (int words = 0; words < most_words_before && !rest.empty(); ++words) {
    const std::string_view before = line.substr(0, line.size() - rest.size());
    const std::optional<Nanos> time = time_in(take_first_word(rest));
    Heading heading = {.time = time};
    if (!time || !read_thread(without_margins(before), heading)) continue;
    heading.event = take_first_word(rest);
    if (const std::optional<int64_t> period = parse_number<int64_t>(heading.event)) {
      heading.period = *period;
      heading.event = take_first_word(rest);
    }
    if (heading.event.ends_with(':')) {
      heading.event.remove_suffix(1);
    } else if (!heading.event.starts_with("PERF_RECORD_")) {
      return std::nullopt;
    }
    heading.rest = rest;
    return heading;
  }
  return untimed_heading_in(line);
}

std::optional<Call> call_in(std::string_view line) {
  line = without_margins(line);
  const std::string_view address = take_first_word(line);
  if (address.empty() || address.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    return std::nullopt;
  Call call;
  // The file's own name may end in "(deleted)", and a symbol in its parameters.
  size_t open = line.size();
  for (int depth = 0; line.ends_with(')') && open-- > 0;) {
    depth += line[open] == ')' ? 1 : 0;
    if (line[open] == '(' && --depth == 0) break;
  }
  if (open < line.size() && (open == 0 || line[open - 1] == ' ')) {
    call.module = line.substr(open + 1, line.size() - open - 2);
    line = without_margins(line.substr(0, open));
  }
  call.is_inlined = call.module == "inlined";
  if (call.is_inlined || call.module == "[unknown]") call.module = {};
  if (line != "[unknown]") call.symbol = line.substr(0, line.rfind("+0x"));
  return call;
}

std::optional<std::pair<std::string_view, uint32_t>> source_in(std::string_view line) {
  line = without_margins(line);
  line = line.substr(0, line.find(" ("));
  const size_t colon = line.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::optional<uint32_t> number = parse_number<uint32_t>(line.substr(colon + 1));
  if (!number) return std::nullopt;
  return std::pair(*number == 0 ? "" : line.substr(0, colon), *number);
}

}  // namespace skein::perf
