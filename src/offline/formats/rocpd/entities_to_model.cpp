#include "formats/rocpd/entities_to_model.hpp"

#include <fmt/core.h>

#include "formats/intake.hpp"
#include "formats/rocpd/roster.hpp"

namespace skein::rocpd {
namespace {

// Removes a column that becomes a member, so that the rest can be the properties.
std::string take(Properties& columns, const std::string& name) {
  auto column = columns.extract(name);
  return column ? std::move(column.mapped()) : "";
}

int64_t take_number(Properties& columns, const std::string& name) {
  const int64_t number = number_of(columns, name);
  columns.erase(name);
  return number;
}

Nanos take_time(Properties& columns, const std::string& name) {
  const Nanos time = take_number(columns, name);
  return is_valid_span(time, 0) ? time : 0;
}

std::string first_of(const Properties& columns, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (!text_of(columns, name).empty()) return std::string(text_of(columns, name));
  }
  return "";
}

std::string program_of(std::string_view command) {
  command = command.substr(0, command.find(' '));
  return std::string(command.substr(command.rfind('/') + 1));
}

}  // namespace

void EntitiesToModel::begin_set() {
  ++set_;
  known_.clear();
  hosts_.clear();
  tracks_.clear();
  counter_uses_.clear();
}

void EntitiesToModel::add(const Entity& entity) {
  const Properties& columns = entity.columns;
  const std::string name(text_of(columns, "name"));
  if (entity.table == Table::track) {
    tracks_[entity.id] = {entity.place, name};
    return;
  }
  Known& known = known_[key_of(entity.table, entity.id)];
  known.is_invented = columns.contains(invented);
  if (known.is_invented) return;
  switch (entity.table) {
    case Table::node:
      return add_node(entity);
    case Table::process:
      return add_process(entity);
    case Table::thread:
      return add_thread(entity);
    case Table::agent:
      known.columns = columns;
      return define(entity, DefinitionKind::processor, label_of(entity));
    case Table::queue:
      known = {name, false, columns};
      return;
    case Table::stream:
      return define(entity, DefinitionKind::stream,
                    columns.contains("name") ? name : fmt::format("Stream {}", entity.id));
    case Table::pmc:
      return define(entity, DefinitionKind::counter, counter_name(entity));
    case Table::code_object:
      return define(entity, DefinitionKind::code_object, std::string(text_of(columns, "uri")));
    default:
      return define(entity, DefinitionKind::kernel_symbol,
                    first_of(columns, {"display_name", "kernel_name"}));
  }
}

Key EntitiesToModel::key_of(Table table, Id id) const {
  return mix(set_ << 8 | static_cast<uint64_t>(table), id);
}

Key EntitiesToModel::thread(const Owners& place) {
  const Key key = mix(key_of(Table::process, place.process), place.thread);
  if (!catalog_.threads.contains(key)) catalog_.threads[key].process = process(place);
  return key;
}

// In rocpd a queue has no agent of its own, and a copy need have no queue.
Key EntitiesToModel::queue(const Owners& place) {
  const Key row = key_of(Table::queue, place.queue);
  const Key key = mix(mix(key_of(Table::process, place.process), row), place.agent);
  if (catalog_.queues.contains(key)) return key;
  Queue queue = {key, process(place), device(place),
                 place.queue == null ? "copies" : fmt::format("Queue {}", place.queue)};
  if (const auto known = known_.find(row); known != known_.end()) {
    queue.properties = known->second.columns;
    if (queue.properties.contains("name")) queue.name = take(queue.properties, "name");
  }
  catalog_.queues.state(queue);
  return key;
}

bool EntitiesToModel::is_invented(Table table, Id id) const {
  const auto known = known_.find(key_of(table, id));
  return known == known_.end() || known->second.is_invented;
}

std::string_view EntitiesToModel::name_of(Table table, Id id) const {
  const auto known = known_.find(key_of(table, id));
  return known == known_.end() ? std::string_view() : known->second.name;
}

// The sets of a merged file repeat their node.
void EntitiesToModel::add_node(const Entity& node) {
  const Key key = hosts_[node.id] = mix(0, text_of(node.columns, "machine_id"));
  const std::string name(text_of(node.columns, "hostname"));
  catalog_.definitions.state({key, DefinitionKind::host, 0, 0, name, node.columns});
  if (catalog_.info.host.empty()) catalog_.info.host = name;
}

void EntitiesToModel::add_process(const Entity& process) {
  Process& own = catalog_.processes[key_of(Table::process, process.id)];
  Properties& columns = own.properties = process.columns;
  columns.erase("environment");
  own.pid = take_number(columns, "pid");
  own.parent_pid = take_number(columns, "ppid");
  own.command = take(columns, "command");
  own.name = columns.contains("name") ? take(columns, "name") : program_of(own.command);
  own.start = take_time(columns, "start");
  own.end = take_time(columns, "end");
  own.ending = kind_named<Ending>(take(columns, "ending")).value_or(Ending::none);
  own.status = static_cast<int32_t>(take_number(columns, "status"));
  own.host = hosts_[process.place.node];
  if (catalog_.info.command.empty()) catalog_.info.command = own.command;
}

void EntitiesToModel::add_thread(const Entity& entity) {
  Thread& own = catalog_.threads[thread({entity.place.node, entity.place.process, entity.id})];
  Properties& columns = own.properties = entity.columns;
  columns.erase("ppid");

  own.tid = take_number(columns, "tid");
  own.name = take(columns, "name");
  own.start = take_time(columns, "start");
  own.end = take_time(columns, "end");
}

void EntitiesToModel::define(const Entity& entity, DefinitionKind kind, std::string name) {
  const Key key = key_of(entity.table, entity.id);
  Definition definition = {key, kind, process(entity.place), 0, name, entity.columns};
  if (!is_invented(Table::code_object, entity.place.code_object))
    definition.parent = key_of(Table::code_object, entity.place.code_object);
  if (kind != DefinitionKind::processor && !is_invented(Table::agent, entity.place.agent))
    definition.properties["agent"] = name_of(Table::agent, entity.place.agent);
  catalog_.definitions.state(definition);
  known_[key].name = std::move(name);
}

// The model tells a process's counters apart by name alone, and rocpd also by agent.
std::string EntitiesToModel::counter_name(const Entity& pmc) {
  std::string name(text_of(pmc.columns, "name"));
  if (counter_uses_[{pmc.place.process, name}]++ == 0) return name;
  return fmt::format("{} ({})", name, name_of(Table::agent, pmc.place.agent));
}

Key EntitiesToModel::process(const Owners& place) {
  return catalog_.processes[key_of(Table::process, place.process)].key;
}

Key EntitiesToModel::device(const Owners& place) {
  const Known& agent = known_[key_of(Table::agent, place.agent)];
  const Key key = mix(hosts_[place.node], agent.name);
  if (catalog_.devices.contains(key)) return key;
  Device device = {
      key, agent.name, "", number_of(agent.columns, "clock_error"), {{"agent", agent.name}}};
  if (agent.columns.contains("device")) {
    device.name = text_of(agent.columns, "device");
    device.api = text_of(agent.columns, "api");
  } else if (const std::string model = first_of(agent.columns, {"product_name", "name"});
             !model.empty()) {
    device.name += ": " + model;
  }
  catalog_.devices.state(device);
  return key;
}

}  // namespace skein::rocpd
