#include "render/text_page.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "render/fit.hpp"

namespace skein::render {

void TextPage::heading(std::string_view title) {
  const std::string fitted = shorten(printable(title), style().width);
  text_ += style().bold_headings ? fmt::format("\n\033[1m{}\033[0m\n", fitted)
                                 : fmt::format("\n{}\n", fitted);
}

void TextPage::line_with_end(std::string_view start, std::string_view end) {
  const size_t width = style().width;
  const std::string kept = end.empty() ? "" : "  " + shorten(printable(end), width / 3);
  text_ += shorten(printable(start), width - display_width(kept)) + kept + "\n";
}

void TextPage::hang(std::string label, std::string_view text) {
  for (const std::string& line : wrap(printable(text), style().width - label.size())) {
    text_ += label + line + '\n';
    std::ranges::fill(label, ' ');
  }
}

void TextPage::item(size_t number, std::string_view text, std::string_view section,
                    const Lead& /*lead*/) {
  hang(fmt::format("  {}. ", number), fmt::format("{} [{}]", text, section));
}

void TextPage::findings(std::span<const Finding> findings) {
  if (findings.empty()) return;
  heading("Findings");
  text_ += findings_text(findings, style().width);
}

void TextPage::note_left_out(size_t rows) {
  const size_t left_out = rows - room_for(rows);
  if (left_out > 0) note(fmt::format("and {} more; --rows 0 shows all", format_count(left_out)));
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

}  // namespace skein::render
