#include "formats/rocpd/entities_from_model.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/numbers.hpp"
#include "formats/intake.hpp"

namespace skein::rocpd {
namespace {

// The properties, with these columns wherever they have none.
Properties with(Properties properties, Properties columns) {
  properties.merge(columns);
  return properties;
}

}  // namespace

Id EntitiesFromModel::named(Table table, Id owner, std::string_view name, auto&& add) {
  key_.assign(bytes_of(table)).append(bytes_of(owner)).append(name);
  if (const Id* known = named_.find(key_)) return *known;
  if (named_.is_full()) named_.clear();
  const std::string key = key_;
  return named_.add(key, add());
}

EntitiesFromModel::EntitiesFromModel(const Catalog& catalog, Rows& rows)
    : catalog_(catalog), roster_(rows) {
  for (const Process& process : catalog.processes) add_process(process);
  for (const Thread& thread : catalog.threads) add_thread(thread);
  for (const DefinitionKind kind :
       {DefinitionKind::processor, DefinitionKind::stream, DefinitionKind::code_object,
        DefinitionKind::kernel_symbol, DefinitionKind::counter}) {
    for (const Definition& definition : catalog.definitions) {
      if (definition.kind == kind && processes_.contains(definition.process))
        add_definition(definition);
    }
  }
  for (const Queue& queue : catalog.queues) add_queue(queue);
}

Owners EntitiesFromModel::of_thread(Key thread) {
  if (thread != 0) return threads_.at(thread);
  Owners place = {node_of(0)};
  place.process = roster_.stand_in(Table::process, place);
  place.thread = roster_.stand_in(Table::thread, place);
  return place;
}

Owners EntitiesFromModel::of_process(Key process) {
  if (const auto first = first_threads_.find(process); first != first_threads_.end())
    return of_thread(first->second);
  Owners place = processes_.at(process);
  place.thread = roster_.stand_in(Table::thread, place);
  return place;
}

Owners EntitiesFromModel::of_queue(Key queue, Key thread) {
  Owners place = queues_.at(queue);
  const auto known = threads_.find(thread);
  const bool is_own = known != threads_.end() && known->second.process == place.process;
  place.thread = is_own ? known->second.thread : roster_.stand_in(Table::thread, place);
  return place;
}

Id EntitiesFromModel::agent(const Owners& place, std::string_view label) {
  const auto known = agents_.find({place.process, std::string(label)});
  if (known != agents_.end()) return known->second;
  if (!label.starts_with("CPU ") && !label.starts_with("GPU ")) return null;
  const std::optional<uint16_t> index = parse_number<uint16_t>(label.substr(4));
  if (!index || digits_of(*index) != label.substr(4)) return null;
  return add_agent(place, {{"type", std::string(label.substr(0, 3))},
                           {"type_index", digits_of(*index)},
                           {"name", std::string(label)}});
}

Id EntitiesFromModel::stream(const Owners& place, std::string_view name) {
  return named(Table::stream, place.process, name, [&] {
    return roster_.add({Table::stream, null, place, {{"name", std::string(name)}}});
  });
}

Id EntitiesFromModel::counter(const Owners& place, std::string_view name) {
  return named(Table::pmc, place.process, name, [&] {
    Entity pmc = {
        Table::pmc,
        null,
        place,
        {{"name", std::string(name)}, {"symbol", std::string(name)}, {"value_type", "ABS"}}};
    if (place.agent == null) pmc.place.agent = agent(place, "CPU 0");
    return roster_.add(std::move(pmc));
  });
}

Id EntitiesFromModel::track(const Owners& place, std::string_view name) {
  return named(Table::track, place.thread, name, [&] {
    return roster_.add({Table::track, null, place, {{"name", std::string(name)}}});
  });
}

Id EntitiesFromModel::symbol(const Owners& place, const GpuOp& op) {
  const auto known = definitions_.find(op.symbol);
  if (known != definitions_.end()) {
    const Definition& given = catalog_.definitions.at(op.symbol);
    if (given.kind == DefinitionKind::kernel_symbol && given.name == op.name) return known->second;
  }
  return named(Table::kernel_symbol, place.process, op.name, [&] {
    Entity symbol = {
        Table::kernel_symbol,
        null,
        place,
        {{"kernel_name", std::string(op.name)}, {"display_name", std::string(op.name)}}};
    symbol.place.code_object = roster_.stand_in(Table::code_object, place);
    return roster_.add(std::move(symbol));
  });
}

Id EntitiesFromModel::node_of(Key host) {
  const bool is_known = catalog_.definitions.contains(host);
  const std::string& name = is_known ? catalog_.definitions.at(host).name : catalog_.info.host;
  Properties columns = with(is_known ? catalog_.definitions.at(host).properties : Properties(),
                            {{"hostname", name}, {"machine_id", name}});
  const auto [node, is_new] = nodes_.try_emplace(columns["machine_id"]);
  if (!is_new) return node->second;
  auto hash =
      parse_number<int64_t>(columns["hash"]).value_or(static_cast<int64_t>(mix(0, name) >> 1));
  while (!node_hashes_.insert(hash).second) hash = static_cast<int64_t>(mix(1, hash) >> 1);
  columns["hash"] = digits_of(hash);
  return node->second = roster_.add({Table::node, null, {}, std::move(columns)});
}

void EntitiesFromModel::add_process(const Process& process) {
  Properties columns = with({{"pid", digits_of(process.pid)},
                             {"ppid", digits_of(process.parent_pid)},
                             {"start", digits_of(process.start)},
                             {"end", digits_of(process.end)},
                             {"command", process.command},
                             {"name", process.name}},
                            with(process.properties, {{"init", digits_of(process.start)},
                                                      {"fini", digits_of(process.end)}}));
  if (process.ending != Ending::none) {
    columns["ending"] = name_of(process.ending);
    columns["status"] = digits_of(process.status);
  }
  Owners& place = processes_[process.key] = {node_of(process.host)};
  place.process = roster_.add({Table::process, process.pid, place, std::move(columns)});
}

void EntitiesFromModel::add_thread(const Thread& thread) {
  first_threads_.try_emplace(thread.process, thread.key);
  Owners& place = threads_[thread.key] = processes_.at(thread.process);
  place.thread =
      roster_.add({Table::thread, thread.tid, place,
                   with({{"tid", digits_of(thread.tid)},
                         {"name", thread.name},
                         {"ppid", digits_of(catalog_.processes.at(thread.process).parent_pid)},
                         {"start", digits_of(thread.start)},
                         {"end", digits_of(thread.end)}},
                        thread.properties)});
}

void EntitiesFromModel::add_definition(const Definition& definition) {
  Entity entity = {.place = processes_.at(definition.process), .columns = definition.properties};
  Owners& place = entity.place;
  const auto add_as = [&](Table table, Properties defaults) {
    const auto label = entity.columns.extract("agent");
    if (label) place.agent = agent(place, label.mapped());
    if (place.agent == null && (table == Table::pmc || table == Table::code_object))
      place.agent = roster_.stand_in(Table::agent, place);
    return roster_.add({table, null, place, with(entity.columns, std::move(defaults))});
  };
  const std::string& name = definition.name;
  switch (definition.kind) {
    case DefinitionKind::processor:
      add_agent(place, definition.properties);
      break;
    case DefinitionKind::stream:
      named(Table::stream, place.process, name, [&] {
        return add_as(Table::stream, {{"name", name}});
      });
      break;
    case DefinitionKind::counter:
      named(Table::pmc, place.process, name, [&] {
        return add_as(Table::pmc, {{"name", name}, {"symbol", name}});
      });
      break;
    case DefinitionKind::code_object:
      definitions_[definition.key] = add_as(Table::code_object, {{"uri", name}});
      break;
    default:
      if (definitions_.contains(definition.parent)) {
        place.code_object = definitions_.at(definition.parent);
      } else {
        place.agent = roster_.stand_in(Table::agent, place);
        place.code_object = roster_.stand_in(Table::code_object, place);
      }
      definitions_[definition.key] = add_as(Table::kernel_symbol, {{"display_name", name}});
  }
}

void EntitiesFromModel::add_queue(const Queue& queue) {
  Owners& place = queues_[queue.key] = processes_.at(queue.process);
  place.agent = agent_of(place, catalog_.devices.at(queue.device));
  place.queue =
      roster_.add({Table::queue, null, place, with({{"name", queue.name}}, queue.properties)});
}

// rocpd repeats a node's agents for each process, with the same indices.
Id EntitiesFromModel::add_agent(const Owners& place, Properties columns) {
  Entity entity = {Table::agent, null, place, std::move(columns)};
  const std::string label = label_of(entity);
  const auto [agent, is_new] = agents_.try_emplace({place.process, label});
  if (!is_new) return agent->second;

  int64_t index = 0;
  for (const auto& [other, taken] : absolute_indices_) index = std::max(index, taken + 1);
  if (entity.columns.contains("absolute_index"))
    index = number_of(entity.columns, "absolute_index");
  index = absolute_indices_.try_emplace(label, index).first->second;
  entity.columns = with(
      entity.columns,
      {{"absolute_index", digits_of(index)}, {"logical_index", digits_of(index)}, {"uuid", "0"}});
  entity.id = index;
  return agent->second = roster_.add(std::move(entity));
}

// A device that came from rocpd names its agent. Any other takes the first free place among GPUs.
Id EntitiesFromModel::agent_of(const Owners& place, const Device& device) {
  const auto known =
      agents_.find({place.process, std::string(text_of(device.properties, "agent"))});
  if (known != agents_.end()) return known->second;
  std::string& index = device_labels_[device.key];
  for (int free = 0; index.empty(); ++free) {
    if (!absolute_indices_.contains("GPU " + digits_of(free))) index = digits_of(free);
  }
  return add_agent(place, with({{"type", "GPU"},
                                {"type_index", index},
                                {"name", device.name},
                                {"product_name", device.name},
                                {"device", device.name},
                                {"api", device.api},
                                {"clock_error", digits_of(device.clock_error)}},
                               device.properties));
}

}  // namespace skein::rocpd
