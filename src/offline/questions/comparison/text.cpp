#include "questions/comparison/text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"
#include "questions/shared/own_code.hpp"
#include "render/fit.hpp"
#include "render/text_page.hpp"

namespace skein::questions {
namespace {

using render::Cells;
using render::Table;
using Verdict = Change::Verdict;
using Kind = Table::Kind;

const std::vector<Table::Column> change_columns = {{"name", Kind::name},
                                                   {"kind", Kind::word, 2},
                                                   {"base"},
                                                   {"new"},
                                                   {"difference", Kind::figure, 3},
                                                   {"change"},
                                                   {"95% interval", Kind::figure, 1},
                                                   {"verdict", Kind::word}};

std::string amount(const Change& change, double value) {
  const auto whole = static_cast<int64_t>(std::min(std::round(std::abs(value)), 9e18));
  if (change.is_in_bytes()) return format_bytes(whole);
  return change.figure == "count" ? format_count(whole) : format_duration(whole);
}

Cells cells_of(const Change& change) {
  if (change.verdict == Verdict::added)
    return {change.name, std::string(change.kind), "", amount(change, change.now), "", "", "",
            "new"};
  if (change.verdict == Verdict::missing)
    return {change.name, std::string(change.kind), amount(change, change.base), "", "", "", "",
            "missing"};
  const double difference = change.now - change.base;
  const auto share = [&](double part) {
    const std::optional<double> value = change.percent(part);
    return value ? fmt::format("{:+.1f}%", *value) : "";
  };
  const double margin = change.margin.value_or(0);
  return {change.kind == "cpu" ? std::string(brief_function(change.name)) : change.name,
          std::string(change.kind),
          amount(change, change.base),
          amount(change, change.now),
          (difference < 0 ? "-" : "+") + amount(change, difference),
          share(difference),
          change.margin && change.base != 0
              ? share(difference - margin) + " to " + share(difference + margin)
              : "",
          std::string(change.fails ? "FAILS" : name_of(change.verdict))};
}

struct Section {
  std::string title;
  std::vector<Change> rows;
};

std::vector<Section> sections_of(const Comparison& comparison) {
  std::vector<Section> sections = {{"Time"},
                                   {"Memory"},
                                   {"New and missing names"},
                                   {"CPU time of functions, without what they call"},
                                   {"Waits"}};
  for (const Change& change : comparison.changes) {
    if (change.is_of_threads()) {
      sections[change.kind == "cpu" ? 3 : 4].rows.push_back(change);
      continue;
    }
    const bool has_both = change.verdict < Verdict::added;
    const size_t by_unit = change.is_in_bytes() ? 1 : 0;
    Section& section = sections[has_both ? by_unit : 2];
    if (has_both && section.rows.empty()) section.title.append(": ").append(change.figure);
    section.rows.push_back(change);
  }
  if (comparison.options.figure == "total")
    sections.insert(sections.begin(), {"The parts of the budget", comparison.budget});
  return sections;
}

std::string runs_text(const Comparison& comparison) {
  std::string text = fmt::format("{} of the base, and {} of the new.",
                                 format_count(comparison.base_runs, "run"), comparison.new_runs);
  if (comparison.base_runs + comparison.new_runs == 2)
    text += " With one run a side, change cannot be told from noise; give several.";
  const size_t unsampled = comparison.base_runs + comparison.new_runs - comparison.sampled_runs;
  if (comparison.sampled_runs > 0 && unsampled > 0) {
    text += fmt::format(" CPU time and waits are not compared, for lack of samples in {}.",
                        format_count(unsampled, "run"));
  }
  return text;
}

// Empty unless a part has moved by more than noise, and by a twentieth of the whole.
std::string moved_text(const Comparison& comparison, auto&& quoted) {
  if (comparison.budget.empty() || comparison.options.figure != "total") return "";
  double whole = 0;
  for (const Change& change : comparison.budget) whole += change.base;
  const Change& most = comparison.budget[0];
  if (most.verdict == Verdict::same || std::abs(most.now - most.base) < whole / 20) return "";
  return fmt::format("The part of a {} that moved most is {}: from {} to {}.",
                     quoted(comparison.budget_of), quoted(most.name), amount(most, most.base),
                     amount(most, most.now));
}

std::string gate_text(const Comparison& comparison) {
  if (!comparison.options.fail_over) return "";
  const auto failures =
      static_cast<uint64_t>(std::ranges::count_if(comparison.changes, &Change::fails));
  const auto over =
      static_cast<uint64_t>(std::ranges::count_if(comparison.changes, &Change::is_over));
  std::string text =
      fmt::format("The gate {}: {} of {} rose by over {}% in {}", failures > 0 ? "fails" : "passes",
                  format_count(over), format_count(comparison.gated, "row"),
                  *comparison.options.fail_over, comparison.options.figure);
  if (over > failures) {
    text += fmt::format(", but noise may explain {} of them; give more runs",
                        format_count(over - failures));
  }
  return text + ".";
}

// As code, in which nothing is markup, a link or a mention. A backtick cannot be escaped there.
std::string as_code(std::string_view name) {
  constexpr size_t longest = 100;
  std::string text = "` ";
  for (const char c : render::shorten(printable(name), longest)) {
    if (c == '`' || c == '|') {
      text += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      text += c;
    }
  }
  return text + " `";
}

}  // namespace

std::string comparison_text(const Comparison& comparison, std::span<const Finding> findings,
                            const render::TextStyle& style) {
  render::TextPage page(style);
  page.paragraph(runs_text(comparison));
  if (comparison.options.fail_over) page.paragraph(gate_text(comparison));
  if (const std::string moved = moved_text(comparison, std::identity()); !moved.empty())
    page.paragraph(moved);
  for (const Section& section : sections_of(comparison)) {
    page.list("", section.title, section.rows, [](render::Fields& row, const Change& change) {
      row.columns = change_columns;
      row.cells = cells_of(change);
    });
  }
  page.findings(findings);
  return page.text();
}

std::string comparison_markdown(const Comparison& comparison, std::span<const Finding> findings,
                                render::RowLimit rows) {
  std::string text = runs_text(comparison) + "\n";
  if (comparison.options.fail_over) text += "\n**" + gate_text(comparison) + "**\n";
  if (const std::string moved = moved_text(comparison, as_code); !moved.empty())
    text += "\n" + moved + "\n";
  for (const auto& [title, changes] : sections_of(comparison)) {
    if (changes.empty()) continue;
    text += "\n### " + title + "\n\n|";
    for (const Table::Column& column : change_columns) text += " " + column.heading + " |";
    text += "\n|";
    for (const Table::Column& column : change_columns)
      text += column.kind == Kind::figure ? "--:|" : "---|";
    const size_t shown = rows.room_for(changes.size());
    for (const Change& change : std::span(changes).first(shown)) {
      Cells cells = cells_of(change);
      cells[0] = as_code(cells[0]);
      text += "\n|";
      for (const std::string& cell : cells) text += " " + cell + " |";
    }
    text += shown < changes.size()
                ? fmt::format("\n\nAnd {} more.\n", format_count(changes.size() - shown))
                : "\n";
  }
  if (!findings.empty()) text += "\n### Findings\n\n";
  for (const Finding& finding : findings)
    text += fmt::format("- {}: {}\n", as_code(finding.kind), format_count(finding.count));
  return text;
}

std::string comparison_json(const Comparison& comparison, const std::vector<Finding>& findings) {
  return render::script_page([&](render::Page& page) {
    page.field("base_runs", comparison.base_runs)
        .field("new_runs", comparison.new_runs)
        .field("gated", comparison.gated)
        .field("fails", comparison.fails());
    const auto write = [&](const Change& change) {
      page.field("kind", change.kind)
          .field("name", change.name)
          .field("figure", change.figure)
          .field("base", change.base)
          .field("new", change.now)
          .field("percent", change.percent(change.now - change.base).value_or(NAN))
          .field("margin", change.margin.value_or(NAN))
          .field("verdict", name_of(change.verdict))
          .field("fails", change.fails);
    };
    page.each("changes", comparison.changes, write);
    page.each("budget", comparison.budget, write);
    page.findings(findings);
  });
}

}  // namespace skein::questions
