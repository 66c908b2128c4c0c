#include "render/fields.hpp"

#include "base/units.hpp"

namespace skein::render {

Heading unless_zero(Heading heading) {
  heading.hides_zero = true;
  return heading;
}

Fields& Fields::cell(const Heading& heading, std::string text, Table::Kind kind) {
  if (json_ != nullptr || heading.text.empty()) return *this;
  columns.push_back({heading.text, kind, heading.expendability});
  cells.push_back(std::move(text));
  return *this;
}

Fields& Fields::figure(std::string_view key, const Heading& heading, auto value, auto in_words,
                       std::string_view rounded_unit) {
  if (json_ != nullptr) return field(key, value);
  if (heading.hides_zero && value == 0) return cell(heading, "");
  if (!rounded_unit.empty() && !heading.text.empty()) {
    exact.resize(cells.size());
    exact.push_back(std::to_string(value).append(" ").append(rounded_unit));
  }
  return cell(heading, in_words(value));
}

Fields& Fields::name(std::string_view key, const Heading& heading, std::string_view text) {
  return field(key, text).cell(heading, std::string(text), Table::Kind::name);
}

Fields& Fields::word(std::string_view key, const Heading& heading, std::string_view text) {
  return field(key, text).cell(heading, std::string(text), Table::Kind::word);
}

Fields& Fields::count(std::string_view key, const Heading& heading, uint64_t value) {
  return figure(key, heading, value, [](uint64_t count) { return format_count(count); });
}

Fields& Fields::time(std::string_view key, const Heading& heading, Nanos value) {
  return figure(key, heading, value, format_duration, "ns");
}

Fields& Fields::bytes(std::string_view key, const Heading& heading, uint64_t value) {
  return figure(key, heading, value, format_bytes, "B");
}

Fields& Fields::id(std::string_view key, const Heading& heading, int64_t value) {
  return figure(key, heading, value, [](int64_t id) { return std::to_string(id); });
}

}  // namespace skein::render
