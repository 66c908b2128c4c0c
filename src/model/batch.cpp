#include "model/batch.hpp"

#include "base/tuple.hpp"

namespace skein {

uint32_t Batch::add_zone_args(Args args) {
  if (args.empty()) return 0;
  zone_args.push_back(args);
  return static_cast<uint32_t>(zone_args.size());
}

Site Batch::keep(const Site& site) {
  return {keep(site.name), keep(site.category), keep(site.function), keep(site.file), site.line};
}

Value Batch::keep(const Value& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return keep(*text);
  return value;
}

Args Batch::keep(Args args) {
  const std::span<Arg> kept = arena.make<Arg>(args.size());
  for (size_t i = 0; i < args.size(); ++i) kept[i] = {keep(args[i].key), keep(args[i].value)};
  return kept;
}

size_t Batch::row_count() const {
  size_t rows = zones.size();
  for_each(tables(*this), [&](const auto& table) { rows += table.size(); });
  return rows;
}

void Batch::clear() {
  for_each(tables(*this), [](auto& table) { table.clear(); });
  sites.clear();
  runs.clear();
  zones.clear();
  zone_args.clear();
  arena.clear();
}

}  // namespace skein
