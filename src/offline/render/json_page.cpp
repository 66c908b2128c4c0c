#include "render/json_page.hpp"

#include "base/units.hpp"
#include "render/json.hpp"

namespace skein::render {
namespace {

class JsonPage final : public Page {
 public:
  JsonPage(Json& json, Nanos origin)
      : Page(TextStyle{.rows = {200}, .has_brief_budget = true}), json_(json), origin_(origin) {}

  void heading(std::string_view title) override { plain("heading", title); }
  void paragraph(std::string_view text) override { plain("paragraph", text); }
  void note(std::string_view text) override { plain("note", text); }

  void line_with_end(std::string_view start, std::string_view end) override {
    json_.object([&] { json_.field("kind", "line").field("text", start).field("end", end); });
  }

  void item(size_t /*number*/, std::string_view text, std::string_view /*section*/,
            const Lead& lead) override {
    json_.object([&] { write(json_.field("kind", "item").field("text", text), lead); });
  }

  void table(const Table& table) override {
    constexpr std::array kinds = {"name", "word", "figure", "bar"};
    json_.object([&] {
      json_.field("kind", "table");
      json_.rows("columns", table.columns(), [&](const Table::Column& column) {
        json_.field("heading", column.heading)
            .field("kind", kinds.at(static_cast<size_t>(column.kind)));
      });
      json_.rows("rows", table.rows(), [&](const Table::Row& row) {
        json_.key("cells").array([&] {
          for (const std::string& cell : row.cells) json_.value(cell);
        });
        json_.key("exact").array([&] {
          for (const std::string& figure : row.exact) json_.value(figure);
        });
        write(json_, row.lead);
      });
    });
  }

  void findings(std::span<const Finding> findings) override {
    if (!findings.empty()) heading("Findings");
    for (const Finding& finding : findings) {
      line_with_end(finding.kind, format_count(finding.count));
      note(finding.detail);
    }
  }

  void note_left_out(size_t rows) override {
    const size_t left_out = rows - room_for(rows);
    if (left_out > 0) note(format_count(left_out) + " more are in skein report --rows 0.");
  }

 private:
  void plain(std::string_view kind, std::string_view text) {
    json_.object([&] { json_.field("kind", kind).field("text", text); });
  }

  void write(Json& json, const Lead& lead) const {
    if (!lead.time.empty())
      json.field("start", lead.time.start - origin_).field("end", lead.time.end - origin_);
    if (!lead.name.empty()) json.field("name", lead.name);
    if (lead.kind) json.field("role", name_of(*lead.kind));
    if (lead.event) json.field("lane", lead.event->first).field("ordinal", lead.event->second);
    if (lead.pid != 0) json.field("pid", lead.pid);
    if (lead.amount > 0) json.field("amount", lead.amount);
    if (lead.requests.empty()) return;
    json.key("requests").array([&] {
      for (const std::string& request : lead.requests) json.value(request);
    });
  }

  Json& json_;
  Nanos origin_;
};

}  // namespace

std::string json_page(Nanos origin, const std::function<void(Page& page)>& write) {
  Json json;
  json.array([&] {
    JsonPage page(json, origin);
    write(page);
  });
  return json.text();
}

}  // namespace skein::render
