// One set of rocpd's tables, of any version, as queries that give the columns of version 3.0.1.
#pragma once

#include "formats/rocpd/sqlite.hpp"

namespace skein::rocpd {

// Each query can stand after FROM, and is empty where the file lacks the table. In its result, a
// column that refers to a text has that text.
class TableSet {
 public:
  TableSet(const Opened& file, std::string suffix);

  [[nodiscard]] std::string rows_of(Table table) const;

  // What version 3.0.2 and later add. A launch of a graph has the form of a region, and a HIP event
  // that of a sample on a track from tracks_of_hip_events().
  [[nodiscard]] std::string graph_launches() const;
  [[nodiscard]] std::string hip_events() const;
  [[nodiscard]] std::string tracks_of_hip_events() const;
  // track_id, timestamp, pmc_id and value, for counters that are joined to a sample and not to an
  // event. Such rows are in no other query.
  [[nodiscard]] std::string sampled_counters() const;

  [[nodiscard]] std::vector<std::string> known_tables() const;
  [[nodiscard]] uint64_t timed_rows() const;

 private:
  [[nodiscard]] std::string name_of(std::string_view table) const;
  [[nodiscard]] std::string quoted(std::string_view table) const;
  [[nodiscard]] bool has(std::string_view table) const { return file_.has(name_of(table)); }
  [[nodiscard]] bool has(std::string_view table, std::string_view column) const;
  [[nodiscard]] bool has_hip_events() const;
  [[nodiscard]] std::string select(std::string_view table, std::string_view more = "") const;
  [[nodiscard]] std::string in_older_form(std::string_view table, const std::string& column) const;
  [[nodiscard]] std::string places_in(std::string_view table, std::string_view key,
                                      std::string_view order) const;

  const Opened& file_;
  std::string suffix_;
  // From version 4, times, places, categories and source lines have tables of their own.
  bool is_normalised_;
};

}  // namespace skein::rocpd
