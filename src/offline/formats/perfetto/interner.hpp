// Numbers for the texts that events repeat.
#pragma once

#include <array>
#include <protozero/pbf_writer.hpp>
#include <string>

#include "base/text_map.hpp"
#include "formats/perfetto/fields.hpp"
#include "model/events.hpp"

namespace skein::perfetto {

class Interner {
 public:
  // `table` is a field of InternedData, here one whose entries are texts.
  uint64_t text(uint32_t table, std::string_view text);
  // Zero if the site has none.
  uint64_t location(const Site& site);
  // For any other table. fill(pbf_writer&) makes the entry if `key` is new, and may intern more.
  uint64_t entry(uint32_t table, std::string_view key, auto&& fill) {
    if (const uint64_t* number = tables_[table - 1].find(key)) return *number;
    std::string fields;
    protozero::pbf_writer out(fields);
    fill(out);
    return add(table, key, fields);
  }

  // An InternedData message with what is new. It has to be written before the numbers are used.
  std::string& news() { return news_; }

  [[nodiscard]] bool is_full() const;
  void clear();

 private:
  uint64_t add(uint32_t table, std::string_view key, std::string fields);

  std::array<TextMap<uint64_t>, interned::strings> tables_;  // by field, from 1
  uint64_t last_number_ = 0;
  std::string news_;
  std::string spare_;
};

}  // namespace skein::perfetto
