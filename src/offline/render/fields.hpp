// One row of a list, described once for people and for scripts.
#pragma once

#include <functional>

#include "render/json.hpp"
#include "render/table.hpp"

namespace skein::render {

// Of a column that people see.
struct Heading {
  // NOLINTNEXTLINE(*-explicit-*): most headings are only a text
  Heading(const char* its_text, int its_expendability = 0)
      : Heading(std::string(its_text), its_expendability) {}
  // NOLINTNEXTLINE(*-explicit-*)
  Heading(std::string its_text, int its_expendability = 0)
      : text(std::move(its_text)), expendability(its_expendability) {}

  std::string text;
  int expendability;  // see Table::Column
  bool hides_zero = false;
};

// A column that is zero in every row is then left out.
Heading unless_zero(Heading heading);

// Scripts get each value as it is, under its key. People get it in words, under its heading. An
// empty key or heading keeps it from those readers. Every row must have the same headings.
class Fields {
 public:
  // `json` is null for people.
  explicit Fields(Json* json) : json_(json) {}

  Fields& name(std::string_view key, const Heading& heading, std::string_view text);
  Fields& word(std::string_view key, const Heading& heading, std::string_view text);
  Fields& count(std::string_view key, const Heading& heading, uint64_t value);
  Fields& time(std::string_view key, const Heading& heading, Nanos value);
  Fields& bytes(std::string_view key, const Heading& heading, uint64_t value);
  // Such as a pid, which has no separators between its digits.
  Fields& id(std::string_view key, const Heading& heading, int64_t value);

  // For scripts alone.
  Fields& field(std::string_view key, const auto& value) {
    if (json_ != nullptr && !key.empty()) json_->field(key, value);
    return *this;
  }
  // For people alone.
  Fields& cell(const Heading& heading, std::string text, Table::Kind kind = Table::Kind::figure);
  void leads_to(Lead its_lead) { lead = std::move(its_lead); }

  // What write() puts on the page is inside the row for scripts, and after the table for people.
  void below(std::function<void()> write) {
    json_ != nullptr ? write() : void(after = std::move(write));
  }

  std::vector<Table::Column> columns;
  std::vector<std::string> cells;
  std::vector<std::string> exact;  // see Table::Row
  Lead lead;
  std::function<void()> after;

 private:
  Fields& figure(std::string_view key, const Heading& heading, auto value, auto in_words,
                 std::string_view rounded_unit = {});

  Json* json_;
};

}  // namespace skein::render
