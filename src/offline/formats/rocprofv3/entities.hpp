// The sections of rocprofv3's JSON that describe one process, as rows of rocpd.
#pragma once

#include <map>
#include <set>

#include "formats/json/node.hpp"
#include "formats/rocpd/rows.hpp"

namespace skein::rocprofv3 {

// Of a number, or of an object that wraps one as its "handle". Null if there is none.
rocpd::Id handle_of(const json::Node& node);

class Entities {
 public:
  explicit Entities(rocpd::Rows& rows) : rows_(rows) {}

  void add_process(const json::Node& metadata);
  void add_agent(const json::Node& agent);
  void add_counter(const json::Node& counter);
  void add_code_object(const json::Node& code_object);
  void add_symbol(const json::Node& symbol);
  // Kinds come in the order of their numbers.
  void add_kind(const json::Node& kind);

  // Adds the thread, queue and stream on their first use.
  rocpd::Owners place_of(rocpd::Id thread, rocpd::Id agent, rocpd::Id queue, rocpd::Id stream);

  // Of a record. Empty if the file does not name it.
  [[nodiscard]] std::string_view kind_of(const json::Node& record) const;
  [[nodiscard]] std::string_view operation_of(const json::Node& record) const;

 private:
  void add(rocpd::Table table, rocpd::Id id, const rocpd::Owners& place, const json::Node& source,
           Properties columns = {});

  rocpd::Rows& rows_;
  std::set<std::pair<rocpd::Table, rocpd::Id>> added_;
  std::vector<std::vector<std::string>> kinds_;  // the name of each, and then its operations
};

}  // namespace skein::rocprofv3
