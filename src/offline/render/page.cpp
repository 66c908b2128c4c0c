#include "render/page.hpp"
#include "model/finding_kinds.hpp"

#include <fmt/core.h>

namespace skein::render {

void Page::findings(std::span<const Finding> findings) {
  each("findings", findings, [&](const Finding& finding) {
    const FindingKind& kind = finding_kind(finding.kind);
    field("kind", finding.kind).field("count", finding.count).field("detail", finding.detail);
    field("severity", name_of(kind.severity)).field("remedy", kind.remedy);
  });
}

void Page::texts(std::string_view key, std::span<const std::string> all) {
  if (is_for_people()) return;
  json_->key(key).array([&] {
    for (const std::string& text : all) json_->value(text);
  });
}

void Page::table_of(std::span<const Fields> rows, size_t all) {
  if (rows.empty()) return;
  Table shown(rows[0].columns);
  for (const Fields& row : rows) shown.add_row(row.cells, row.lead, row.exact);
  table(shown);
  note_left_out(all);
  for (const Fields& row : rows) {
    if (row.after) row.after();
  }
}

std::string script_page(const std::function<void(Page&)>& write) {
  Json json;
  json.object([&] {
    Page page(json);
    write(page.field("version", 1));
  });
  return json.text();
}

std::string percent(Nanos part, Nanos whole) {
  if (whole == 0) return "";
  return fmt::format("{:.1f}%", 100 * static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace skein::render
