// The entities that a writer's caller has registered, by the caller's own numbers.
#pragma once

#include <map>
#include <set>

#include "api/columns.hpp"
#include "formats/rocpd/roster.hpp"

namespace skein::api {

// Throws an Error that names the field unless the schema allows the value in that column.
void check_value(rocpd::Table table, std::string_view column, const types::optional_text_t& value);

// Whatever is not registered, or is needed and not set, throws an Error that names the field.
class Registry {
 public:
  Registry(rocpd::Rows& rows, bool has_nics) : roster_(rows), has_nics_(has_nics) {}

  void add(const types::node_info_t& node);
  void add(const types::process_info_t& process);
  void add(const types::agent_info_t& agent);
  void add(const types::pmc_info_t& pmc);
  void add(const types::thread_info_t& thread);
  void add(const types::stream_info_t& stream);
  void add(const types::queue_info_t& queue);
  void add(const types::code_object_info_t& code_object);
  void add(const types::kernel_symbol_info_t& symbol);
  void add(const types::track_info_t& track);

  // The node and process are always needed. What is not set is null.
  [[nodiscard]] rocpd::Owners place_of(const types::trace_environment_t& environment,
                                       std::initializer_list<rocpd::Table> needed = {}) const;
  [[nodiscard]] rocpd::Id find(rocpd::Table table, const rocpd::Owners& place,
                               std::string_view field, size_t number) const;
  [[nodiscard]] rocpd::Id agent(const rocpd::Owners& place, std::string_view field,
                                const std::optional<types::agent_unique_id_t>& agent) const;

  struct Track {
    rocpd::Id id;
    rocpd::Owners place;
  };
  [[nodiscard]] Track track(const types::track_info_t& track, std::string_view field) const;
  [[nodiscard]] bool has_track(const types::track_info_t& track) const {
    return tracks_.contains(key_of(track));
  }

  struct Pmc {
    rocpd::Id id;
    rocpd::Id agent;
    std::string agent_label;
    types::node_id_t node;
    types::process_id_t process;
  };
  // If several processes have it, the one of the track.
  [[nodiscard]] const Pmc& pmc(const types::pmc_info_unique_id_t& pmc,
                               const types::track_info_t& track) const;

  rocpd::Id or_stand_in(rocpd::Id id, rocpd::Table table, const rocpd::Owners& place) {
    return id != rocpd::null ? id : roster_.stand_in(table, place);
  }

 private:
  using TrackKey = std::tuple<size_t, std::optional<size_t>, std::optional<size_t>, std::string>;

  static TrackKey key_of(const types::track_info_t& track);
  [[nodiscard]] rocpd::Owners owner_of(const auto& info) const {
    return place_of({info.node_id, info.process_id});
  }
  void add_numbered(rocpd::Table table, const rocpd::Owners& place, size_t number,
                    const auto& info);
  rocpd::Entity entity_of(rocpd::Table table, const rocpd::Owners& place, const auto& info) const;

  rocpd::Roster roster_;
  bool has_nics_;
  // By table, the row of the owner and the caller's number.
  std::map<std::tuple<rocpd::Table, rocpd::Id, size_t>, rocpd::Id> numbered_;
  // By node, label and process.
  std::map<std::tuple<rocpd::Id, std::string, rocpd::Id>, rocpd::Id> agents_;
  std::multimap<std::string, Pmc, std::less<>> pmcs_;
  std::map<TrackKey, Track> tracks_;
  std::set<size_t> node_hashes_;
  std::set<std::string, std::less<>> machine_ids_;
};

}  // namespace skein::api
