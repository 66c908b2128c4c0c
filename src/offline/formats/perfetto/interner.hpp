// Numbers for the texts that events repeat.
#pragma once

#include <array>
#include <string>

#include "base/text_map.hpp"
#include "model/events.hpp"

namespace skein::perfetto {

class Interner {
 public:
  // `table` is the field of names, categories or annotation names.
  uint64_t text(uint32_t table, std::string_view text);
  // Zero if the site has none.
  uint64_t location(const Site& site);

  // An InternedData message with what is new. It has to be written before the numbers are used.
  std::string& news() { return news_; }

  [[nodiscard]] bool is_full() const;
  void clear();

 private:
  std::array<TextMap<uint64_t>, 4> tables_;  // by field, from 1
  uint64_t last_number_ = 0;
  std::string news_;
  std::string spare_;
};

}  // namespace skein::perfetto
