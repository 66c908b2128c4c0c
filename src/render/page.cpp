#include "render/page.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "render/fit.hpp"

namespace skein::render {

void Page::line(std::string_view text) {
  text_ += shorten(printable(text), style_.width) + "\n";
}

void Page::line_with_end(std::string_view start, std::string_view end) {
  const std::string kept = end.empty() ? "" : "  " + shorten(printable(end), style_.width / 3);
  text_ += shorten(printable(start), style_.width - display_width(kept)) + kept + "\n";
}

void Page::paragraph(std::string_view text, std::string_view indent) {
  for (const std::string& line : wrap(printable(text), style_.width - indent.size())) {
    text_ += fmt::format("{}{}\n", indent, line);
  }
}

void Page::item(std::string_view label, std::string_view text) {
  const size_t start = text_.size();
  paragraph(text, std::string(label.size(), ' '));
  text_.replace(start, label.size(), label);
}

void Page::heading(std::string_view title) {
  const std::string fitted = shorten(printable(title), style_.width);
  text_ += style_.bold_headings ? fmt::format("\n\033[1m{}\033[0m\n", fitted)
                                : fmt::format("\n{}\n", fitted);
}

void Page::findings(std::span<const Finding> findings) {
  if (findings.empty()) return;
  heading("Findings");
  text_ += findings_text(findings, style_.width);
}

void Page::note_left_out(size_t rows) {
  const size_t left_out = rows - room_for(rows);
  if (left_out == 0) return;
  paragraph(fmt::format("and {} more; --rows 0 shows all", format_count(left_out)), "  ");
}

std::string findings_text(std::span<const Finding> findings, size_t width) {
  constexpr std::string_view indent = "    ";
  std::string text;
  for (const Finding& finding : findings) {
    const std::string title =
        fmt::format("{}: {}", printable(finding.kind), format_count(finding.count));
    text += fmt::format("  {}\n", shorten(title, width - 2));
    for (const std::string& line : wrap(printable(finding.detail), width - indent.size())) {
      text += fmt::format("{}{}\n", indent, line);
    }
  }
  return text;
}

std::string percent(Nanos part, Nanos whole) {
  if (whole == 0) return "";
  return fmt::format("{:.1f}%", 100 * static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace skein::render
