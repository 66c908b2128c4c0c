#include "questions/sections.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "render/text_page.hpp"

namespace skein::questions {
namespace {

enum Showing : uint8_t { always, usually, if_asked };

struct ReportSection {
  void (*write)(Page& page, const Report& report);
  std::string_view name;
  Showing showing;
  std::string_view why_empty;
};

const std::vector<ReportSection> report_sections = {
#define SKEIN_SECTION(...) {__VA_ARGS__},
#define SKEIN_CAUSES(function)
#include "questions/questions.def"
};

std::string text_of(std::string_view name, const Report& report, const render::TextStyle& style) {
  render::TextPage page(style);
  std::ranges::find(report_sections, name, &ReportSection::name)->write(page, report);
  return page.text();
}

// Those that back the causes up, and those of what was recorded on purpose.
std::vector<std::string_view> supporting_sections(const Report& report) {
  std::vector<std::string_view> names;
  const auto add = [&](bool is_wanted, std::string_view name) {
    if (is_wanted && std::ranges::count(names, name) == 0) names.push_back(name);
  };
  add(std::ranges::any_of(report.processes, has_failed), "processes");
  for (const Cause& cause : report.causes) add(true, cause.kind.section);
  add(!report.evidence.failures.empty(), "failures");
  add(report.totals.requests > 0, "requests");
  add(report.totals.allocator_calls > 0 &&
          (report.causes.empty() ||
           std::ranges::count(report.memory.pools, heap_pool, &PoolRow::pool) > 0),
      "memory");
  for (const std::string_view name : {"zones", "kernels", "samples"})
    add(report.causes.empty(), name);
  add(report.is_timeless, "waits");
  add(report.budget.parts.empty(), "counters");
  return names;
}

std::string one_screen(const Report& report, render::TextStyle style) {
  constexpr ptrdiff_t screen = 40;  // lines, of which three name the other sections
  render::TextPage start(style);
  write_overview(start, report);
  write_budget(start, report);
  write_diagnosis(start, report);
  std::string text = start.text();
  style.rows.most_unasked = report.budget.parts.empty() ? 10 : 5;
  render::TextPage end(style);
  write_gaps(end, report);
  write_findings(end, report);

  const auto lines_in = [](std::string_view some) { return std::ranges::count(some, '\n'); };
  for (const std::string_view name : supporting_sections(report)) {
    std::string table = text_of(name, report, style);
    // An empty line goes before each heading. Where a program failed is never left out.
    size_t gap = table.find("\n\n");
    // A profile of nothing but memory has room for its functions too.
    if (name == "memory" && report.budget.parts.empty() && report.totals.zones == 0 &&
        report.samples.all.samples == 0 && gap != std::string::npos)
      gap = table.find("\n\n", gap + 1);
    if (gap != std::string::npos && name != "processes") table.resize(gap + 1);
    if (name == "processes" ||
        lines_in(text) + lines_in(table) + lines_in(end.text()) <= screen - 3)
      text += table;
  }
  std::vector<std::string_view> others;
  for (const ReportSection& section : report_sections) {
    if (section.showing == always || section.name == "budget" || section.name == "diagnosis")
      continue;
    if (!text_of(section.name, report, style).empty()) others.push_back(section.name);
  }
  render::TextPage more(style);
  if (!others.empty())
    more.paragraph(
        fmt::format("For more, give --section all, or any of: {}", fmt::join(others, ", ")));
  return text + end.text() + (others.empty() ? "" : "\n") + more.text();
}

}  // namespace

std::vector<std::string_view> section_names() {
  std::vector<std::string_view> names = {all_sections};
  for (const ReportSection& section : report_sections) {
    if (!section.name.empty()) names.push_back(section.name);
  }
  return names;
}

void write_report(Page& page, const Report& report) {
  for (const ReportSection& section : report_sections) {
    if (section.showing != if_asked || !page.is_for_people()) section.write(page, report);
  }
}

std::string report_text(const Report& report, const render::TextStyle& style,
                        const std::set<std::string, std::less<>>& asked) {
  if (asked.empty()) return one_screen(report, style);
  render::TextPage page(style);
  render::TextPage notes(style);
  for (const ReportSection& section : report_sections) {
    const bool is_named = asked.contains(section.name);
    if (section.showing != always && !is_named &&
        (section.showing != usually || !asked.contains(all_sections)))
      continue;
    const size_t before = page.text().size();
    section.write(page, report);
    if (section.showing == always || !is_named || page.text().size() > before) continue;
    notes.paragraph(fmt::format(
        "Nothing to show in {}: the trace has no such events, or the options leave none. {}",
        section.name, section.why_empty));
  }
  return page.text() + (notes.text().empty() ? "" : "\n") + notes.text();
}

std::string report_json(const Report& report) {
  return render::script_page([&](Page& page) { write_report(page, report); });
}

void write_shares(Page& page, const Report& report, const std::vector<ShareRow>& rows,
                  const Shares& how) {
  page.list(how.key, how.title, rows, [&](Fields& row, const ShareRow& share) {
    const Sum& sum = share.sum;
    const Nanos longest_at = sum.longest == 0 ? 0 : sum.longest_at - report.info.start;
    row.field("kind", share.kind)
        .cell(how.kind_heading, spaced(share.kind), Kind::word)
        .name("name", how.noun, share.name)
        .time("time_ns", "time", sum.time)
        .cell("share", percent(sum.time, how.whole))
        .count("count", {"count", 1}, sum.count)
        .time("longest_ns", {"longest", 2}, sum.longest)
        .field("longest_at_ns", longest_at)
        .cell({"at", 3}, sum.longest == 0 ? "" : format_duration(longest_at))
        .leads_to(lead_to_longest(sum));
  });
}

Lead lead_to_longest(const Sum& sum) {
  if (sum.longest == 0) return {.amount = static_cast<double>(sum.time)};
  return lead_to(sum.longest_at, sum.longest, static_cast<double>(sum.time));
}

std::string spaced(std::string_view word) {
  std::string text(word);
  std::ranges::replace(text, '_', ' ');
  return text;
}

}  // namespace skein::questions
