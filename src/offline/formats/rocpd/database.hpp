// Stores rows in a new rocpd file.
#pragma once

#include <map>

#include "base/text_map.hpp"
#include "base/worker.hpp"
#include "formats/rocpd/inserter.hpp"
#include "formats/rocpd/schema.hpp"

namespace skein::rocpd {

class Database final : public Rows {
 public:
  enum class Safety : uint8_t {
    draft,      // is thrown away unless it is finished, and is written by a second thread
    journaled,  // after a crash the file is as at its last commit
  };

  // Nothing may be at the path. `shown_path` is for messages.
  Database(const std::string& path, const std::string& shown_path, const Identity& identity,
           Safety safety);

  void add_note(std::string_view name, std::string_view text) override;
  void add_string(std::string_view text) override { intern(text); }
  void add(const Entity& entity) override;
  void add(const Region& region) override { add_span(region); }
  Id add(const Dispatch& dispatch) override { return add_span(dispatch); }
  void add(const Copy& copy) override { add_span(copy); }
  void add(const MemoryCall& call) override { add_span(call); }
  void add(const Sample& sample) override;

  // Afterwards the file is whole and unlocked, until more is added.
  void commit();

 private:
  [[nodiscard]] std::string name_of(Table table) const;
  void add_metadata(std::string_view tag, std::string_view value);
  Id intern(std::string_view text);
  Id add_event(const Event& event, Id counted_event = null);
  template <class Row>
  void add_row(const Row& row, Id event);
  template <class Row>
  Id add_span(const Row& row);
  Inserter& inserter(Table table, std::initializer_list<std::string_view> columns);
  Inserter& inserter(Table table, std::span<const std::string_view> columns);
  void end_row(const Inserter& out);
  void insert_gathered_rows();
  void insert(Inserter& rows);
  // Comes before each use of the connection. Waits for the worker, and throws if rows were lost.
  void claim_connection();

  Connection connection_;
  Safety safety_;
  std::string suffix_;
  std::array<std::optional<Inserter>, table_count> inserters_;
  std::map<std::string, Statement> entity_inserts_;  // by their SQL
  Id last_event_ = 0;

  TextMap<Id> strings_;
  Id last_string_ = 0;
  std::optional<Statement> find_string_;  // for those that `strings_` has had to forget

  Worker worker_;
};

}  // namespace skein::rocpd
