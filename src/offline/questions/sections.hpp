// A report as text, as JSON and as a page of the viewer. One function writes a section for all
// three. docs/analysing/report.md lists the keys of the JSON, which are only ever added to.
#pragma once

#include "questions/report.hpp"
#include "render/page.hpp"

namespace skein::questions {

using render::Fields;
using render::Heading;
using render::Lead;
using render::lead_to;
using render::Page;
using render::percent;
using render::unless_zero;
using Kind = render::Table::Kind;

#define SKEIN_SECTION(function, ...) void function(Page& page, const Report& report);
#define SKEIN_CAUSES(function)
#include "questions/questions.def"

std::vector<std::string_view> section_names();

// As a name among the sections that are asked for, it stands for the usual ones.
constexpr std::string_view all_sections = "all";

// Without any sections that are `asked` for, it is what fits on one screen.
std::string report_text(const Report& report, const render::TextStyle& style,
                        const std::set<std::string, std::less<>>& asked = {});
// All sections for scripts, and the usual ones for people.
void write_report(Page& page, const Report& report);
std::string report_json(const Report& report);

// What several sections have.

// A list that divides up the time `whole`. With a heading for them, people see the rows' kinds.
struct Shares {
  std::string_view key;
  std::string title;
  std::string noun;
  Nanos whole;
  std::string kind_heading;
};
void write_shares(Page& page, const Report& report, const std::vector<ShareRow>& rows,
                  const Shares& how);
// It was killed, it exited with an error, or its end was never recorded.
bool has_failed(const Process& process);
Lead lead_to_longest(const Sum& sum);
// "first call" for "first_call"
std::string spaced(std::string_view word);

}  // namespace skein::questions
