#include "questions/sections.hpp"

#include <fmt/core.h>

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

}  // namespace

std::vector<std::string_view> section_names() {
  std::vector<std::string_view> names;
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
  render::TextPage page(style);
  render::TextPage notes(style);
  if (asked.empty()) write_report(page, report);
  for (const ReportSection& section : report_sections) {
    if (asked.empty() || (section.showing != always && !asked.contains(section.name))) continue;
    const size_t before = page.text().size();
    section.write(page, report);
    if (section.showing == always || page.text().size() > before) continue;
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
