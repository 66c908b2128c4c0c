// Puts rocpd's entities into a catalog, and finds them again by the ids of their rows.
#pragma once

#include <unordered_map>

#include "formats/rocpd/rows.hpp"
#include "model/catalog.hpp"

namespace skein::rocpd {

// An id that no row has stands for an entity without a name.
class EntitiesToModel {
 public:
  struct Track {
    Owners place;
    std::string name;
  };

  explicit EntitiesToModel(Catalog& catalog) : catalog_(catalog) {}

  void begin_set();
  void add(const Entity& entity);

  [[nodiscard]] Key key_of(Table table, Id id) const;
  // Neither is in the catalog before its first use.
  Key thread(const Owners& place);
  Key queue(const Owners& place);

  [[nodiscard]] bool is_invented(Table table, Id id) const;
  // Of an agent its label, of a kernel symbol what tools show. Empty if it has none.
  [[nodiscard]] std::string_view name_of(Table table, Id id) const;
  [[nodiscard]] const Track& track(Id id) { return tracks_[id]; }

 private:
  struct Known {
    std::string name;
    bool is_invented = false;
    Properties columns;  // of an agent or a queue
  };

  void add_node(const Entity& node);
  void add_process(const Entity& process);
  void add_thread(const Entity& entity);
  void define(const Entity& entity, DefinitionKind kind, std::string name);
  std::string counter_name(const Entity& pmc);
  Key process(const Owners& place);
  Key device(const Owners& place);

  Catalog& catalog_;
  uint64_t set_ = 0;
  std::unordered_map<Key, Known> known_;
  std::unordered_map<Id, Key> hosts_;
  std::unordered_map<Id, Track> tracks_;
  std::map<std::pair<Id, std::string>, int> counter_uses_;  // by process and name
};

}  // namespace skein::rocpd
