#include "formats/nsight/strings.hpp"

namespace skein::nsight {

Strings::Strings(Tables& tables) {
  std::string clauses = "WHERE typeof(id) = 'integer'";
  for (const std::string table : {"ProcessStreams", "ANALYSIS_FILE"}) {
    if (tables.has_column(table, "contentId"))
      clauses += " AND id NOT IN (SELECT contentId FROM " + table + " WHERE contentId NOT NULL)";
  }
  tables.read("StringIds", {"id", "value"}, clauses + " ORDER BY id", [&](Row row) {
    const std::string_view text = row.text(1).substr(0, max_size);
    places_.add({row.integer(0), texts_.size(), static_cast<uint32_t>(text.size()),
                 text.size() < row.text(1).size() ? 1U : 0U});
    texts_.append(text);
  });
}

std::string Strings::load(int64_t id) {
  const size_t index = places_.partition_point([&](const Place& place) { return place.id < id; });
  if (index == places_.size() || places_[index].id != id) return {};
  const Place place = places_[index];
  cut_count_ += place.is_cut;
  return texts_.read(place.offset, place.size);
}

}  // namespace skein::nsight
