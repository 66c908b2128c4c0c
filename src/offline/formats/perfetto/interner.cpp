#include "formats/perfetto/interner.hpp"

#include <algorithm>
#include <protozero/pbf_writer.hpp>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "formats/perfetto/fields.hpp"

namespace skein::perfetto {

uint64_t Interner::text(uint32_t table, std::string_view text) {
  TextMap<uint64_t>& known = tables_[table - 1];
  if (const uint64_t* number = known.find(text)) return *number;
  protozero::pbf_writer data(news_);
  protozero::pbf_writer entry(data, table);
  entry.add_uint64(interned::iid, ++last_number_);
  entry.add_string(interned::text, std::string(valid_utf8(text, spare_)));
  return known.add(text, last_number_);
}

uint64_t Interner::location(const Site& site) {
  if (site.file.empty() && site.function.empty()) return 0;
  std::string fields;
  protozero::pbf_writer place(fields);
  place.add_string(location::file, std::string(valid_utf8(site.file, spare_)));
  place.add_string(location::function, std::string(valid_utf8(site.function, spare_)));
  place.add_uint32(location::line, site.line);

  const uint64_t* number = tables_[interned::locations - 1].find(fields);
  return number != nullptr ? *number : add(interned::locations, fields, fields);
}

uint64_t Interner::add(uint32_t table, std::string_view key, std::string fields) {
  protozero::pbf_writer(fields).add_uint64(interned::iid, ++last_number_);
  protozero::pbf_writer(news_).add_message(table, fields);
  return tables_[table - 1].add(key, last_number_);
}

bool Interner::is_full() const {
  return std::ranges::any_of(tables_, &TextMap<uint64_t>::is_full);
}

void Interner::clear() {
  for (TextMap<uint64_t>& table : tables_) table.clear();
  last_number_ = 0;
}

}  // namespace skein::perfetto
