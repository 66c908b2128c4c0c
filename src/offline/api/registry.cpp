#include "api/registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "formats/rocpd/json.hpp"
#include "formats/rocpd/schema.hpp"

namespace skein::api {
namespace {

using rocpd::Id;
using rocpd::null;
using rocpd::Owners;
using rocpd::Table;

std::string_view word_for(Table table) {
  const std::string_view name = rocpd::schema_of(table).name;
  return name.starts_with("info_") ? name.substr(5) : name;
}

Error unregistered(Table table, std::string_view field, std::string_view value) {
  return {fmt::format("{} {} is not a registered {}{}", field, value, word_for(table),
                      table == Table::node || table == Table::pmc ? "" : " there"),
          fmt::format("call register_{}_info first", word_for(table))};
}

Id owner_in(const Owners& place, Table table) {
  if (table == Table::node) return null;
  return table == Table::process ? place.node : place.process;
}

std::string label_of(const types::agent_unique_id_t& agent) {
  return fmt::format("{} {}", agent.agent_type.value_or("agent"), agent.type_index);
}

}  // namespace

void check_value(Table table, std::string_view column, const types::optional_text_t& value) {
  const rocpd::Column* rule = rocpd::schema_of(table).find(column);
  if (!value || rule == nullptr || rule->allows(*value)) return;
  throw Error(fmt::format("{} cannot be {}", column, in_quotes(*value)),
              fmt::format("rocpd allows {}", fmt::join(rule->allowed, ", ")));
}

rocpd::Entity Registry::entity_of(Table table, const Owners& place, const auto& info) const {
  rocpd::Entity entity = {table, null, place};
  Arena arena;
  describe(info, [&]<class T>(const char* column, const T& field) {
    if constexpr (std::is_same_v<T, size_t>) {
      entity.columns[column] = std::to_string(static_cast<int64_t>(field));
    } else if (const types::optional_text_t text = field) {
      const bool is_json =
          column == std::string_view("extdata") || column == std::string_view("environment");
      check_value(table, column, text);
      entity.columns[column] = is_json ? rocpd::as_json(*text, arena) : *text;
    }
  });
  if (!has_nics_ &&
      rocpd::text_of(entity.columns, table == Table::agent ? "type" : "target_arch") == "NIC")
    throw Error("agent_type and target_arch cannot be NIC in schema 3.0.0", "write 3.0.1");
  return entity;
}

void Registry::add_numbered(Table table, const Owners& place, size_t number, const auto& info) {
  const std::tuple key = {table, owner_in(place, table), number};
  if (numbered_.contains(key)) return;
  rocpd::Entity entity = entity_of(table, place, info);
  entity.id = static_cast<Id>(number);
  if (table == Table::code_object)
    entity.place.agent = or_stand_in(place.agent, Table::agent, place);
  // AMD's views show only this name of a kernel.
  if (entity.columns.contains("kernel_name"))
    entity.columns.try_emplace("display_name", entity.columns["kernel_name"]);
  const Id id = roster_.add(std::move(entity));
  numbered_.emplace(key, id);
}

void Registry::add(const types::node_info_t& node) {
  if (numbered_.contains({Table::node, null, node.node_id})) return;
  if (node_hashes_.contains(node.hash) || machine_ids_.contains(node.machine_id)) {
    throw Error(fmt::format("the {} of node {} is that of another",
                            node_hashes_.contains(node.hash) ? "hash" : "machine_id", node.node_id),
                "give each node its own");
  }
  add_numbered(Table::node, {}, node.node_id, node);
  node_hashes_.insert(node.hash);
  machine_ids_.emplace(node.machine_id);
}

void Registry::add(const types::process_info_t& process) {
  add_numbered(Table::process, {find(Table::node, {}, "node_id", process.node_id)}, process.pid,
               process);
}

void Registry::add(const types::agent_info_t& agent) {
  const Owners place = owner_of(agent);
  const std::string_view type = agent.unique_id.agent_type.value_or("CPU");
  if (!rocpd::schema_of(Table::agent).find("type")->allows(type))
    throw std::invalid_argument("agent_type cannot be " + in_quotes(type) +
                                "; rocpd allows CPU, GPU, NIC");
  const std::tuple key = {place.node, label_of(agent.unique_id), place.process};
  if (agents_.contains(key)) return;
  rocpd::Entity entity = entity_of(Table::agent, place, agent);
  entity.id = static_cast<Id>(agent.absolute_index);
  const Id id = roster_.add(std::move(entity));
  agents_.emplace(key, id);
}

void Registry::add(const types::pmc_info_t& pmc) {
  Owners place = owner_of(pmc);
  place.agent = agent(place, "unique_id.agent_id", pmc.unique_id.agent_id);
  const auto [first, last] = pmcs_.equal_range(pmc.unique_id.name);
  if (std::any_of(first, last, [&](const auto& known) {
        const Pmc& other = known.second;
        return other.node == pmc.node_id && other.process == pmc.process_id &&
               other.agent == place.agent;
      }))
    return;
  rocpd::Entity entity = entity_of(Table::pmc, place, pmc);
  entity.place.agent = or_stand_in(place.agent, Table::agent, place);
  pmcs_.emplace(pmc.unique_id.name,
                Pmc{roster_.add(std::move(entity)), place.agent,
                    pmc.unique_id.agent_id ? label_of(*pmc.unique_id.agent_id) : "", pmc.node_id,
                    pmc.process_id});
}

void Registry::add(const types::thread_info_t& thread) {
  add_numbered(Table::thread, owner_of(thread), thread.thread_id, thread);
}

void Registry::add(const types::stream_info_t& stream) {
  add_numbered(Table::stream, owner_of(stream), stream.stream_id, stream);
}

void Registry::add(const types::queue_info_t& queue) {
  add_numbered(Table::queue, owner_of(queue), queue.queue_id, queue);
}

void Registry::add(const types::code_object_info_t& code_object) {
  Owners place = owner_of(code_object);
  place.agent = agent(place, "agent_id", code_object.agent_id);
  add_numbered(Table::code_object, place, code_object.id, code_object);
}

void Registry::add(const types::kernel_symbol_info_t& symbol) {
  Owners place = owner_of(symbol);
  place.code_object = find(Table::code_object, place, "code_obj_id", symbol.code_obj_id);
  add_numbered(Table::kernel_symbol, place, symbol.id, symbol);
}

void Registry::add(const types::track_info_t& track) {
  Owners place = {find(Table::node, {}, "node_id", track.node_id)};
  if (track.process_id || track.thread_id)
    place = place_of({track.node_id, track.process_id, track.thread_id});
  if (has_track(track)) return;
  place.process = or_stand_in(place.process, Table::process, place);
  place.thread = or_stand_in(place.thread, Table::thread, place);
  tracks_.emplace(key_of(track), Track{roster_.add(entity_of(Table::track, place, track)), place});
}

Owners Registry::place_of(const types::trace_environment_t& environment,
                          std::initializer_list<Table> needed) const {
  Owners place;
  const auto require = [&](Table table, std::string_view field, bool is_set) {
    const bool is_needed =
        table <= Table::process || std::ranges::find(needed, table) != needed.end();
    if (is_needed && !is_set)
      throw Error(fmt::format("{} is not set", field),
                  fmt::format("give it a registered {}", word_for(table)));
  };
  const auto look_up = [&](Table table, std::string_view field, std::optional<size_t> number) {
    require(table, field, number.has_value());
    if (number) member_for(place, table) = find(table, place, field, *number);
  };
  look_up(Table::node, "node_id", environment.node_id);
  look_up(Table::process, "process_id", environment.process_id);
  look_up(Table::thread, "thread_id", environment.thread_id);
  require(Table::agent, "agent_id", environment.agent_id.has_value());
  place.agent = agent(place, "agent_id", environment.agent_id);
  look_up(Table::queue, "queue_id", environment.queue_id);
  look_up(Table::stream, "stream_id", environment.stream_id);
  return place;
}

Id Registry::find(Table table, const Owners& place, std::string_view field, size_t number) const {
  const auto known = numbered_.find({table, owner_in(place, table), number});
  if (known == numbered_.end()) throw unregistered(table, field, std::to_string(number));
  return known->second;
}

// An agent is a piece of its node, so one that another process has registered will do.
Id Registry::agent(const Owners& place, std::string_view field,
                   const std::optional<types::agent_unique_id_t>& agent) const {
  if (!agent) return null;
  const std::string label = label_of(*agent);
  auto known = agents_.find({place.node, label, place.process});
  if (known == agents_.end()) known = agents_.lower_bound({place.node, label, null});
  if (known == agents_.end() || std::get<0>(known->first) != place.node ||
      std::get<1>(known->first) != label)
    throw unregistered(Table::agent, field, in_quotes(label));
  return known->second;
}

Registry::Track Registry::track(const types::track_info_t& track, std::string_view field) const {
  const auto known = tracks_.find(key_of(track));
  if (known == tracks_.end())
    throw unregistered(Table::track, field, in_quotes(track.name.value_or("")));
  return known->second;
}

const Registry::Pmc& Registry::pmc(const types::pmc_info_unique_id_t& pmc,
                                   const types::track_info_t& track) const {
  const std::string label = pmc.agent_id ? label_of(*pmc.agent_id) : "";
  const Pmc* best = nullptr;
  const auto rank = [&](const Pmc& each) {
    return std::tuple(each.node == track.node_id, each.process == track.process_id,
                      each.agent_label == label);
  };
  const auto [first, last] = pmcs_.equal_range(pmc.name);
  for (auto known = first; known != last; ++known) {
    const Pmc& each = known->second;
    if (!label.empty() && !each.agent_label.empty() && label != each.agent_label) continue;
    if (best == nullptr || rank(each) > rank(*best)) best = &each;
  }
  if (best == nullptr)
    throw unregistered(
        Table::pmc, "pmc_unique_id.name",
        in_quotes(pmc.name) + (label.empty() ? "" : " of agent_id " + in_quotes(label)));
  return *best;
}

Registry::TrackKey Registry::key_of(const types::track_info_t& track) {
  return {track.node_id, track.process_id, track.thread_id, std::string(track.name.value_or(""))};
}

}  // namespace skein::api
