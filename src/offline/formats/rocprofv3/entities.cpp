#include "formats/rocprofv3/entities.hpp"

#include "base/text.hpp"
#include "formats/rocpd/schema.hpp"

namespace skein::rocprofv3 {
namespace {

using json::Node;
using rocpd::Id;
using rocpd::null;
using rocpd::Owners;
using rocpd::Table;

// Each process is a set of its own, with one node.
constexpr Owners own_process = {0, 0};

std::string text_of(const Node& node) {
  return std::string(node.text);
}

}  // namespace

Id handle_of(const Node& node) {
  return (node.kind == Node::Kind::object ? node["handle"] : node).integer().value_or(null);
}

void Entities::add_process(const Node& metadata) {
  std::vector<std::string> words;
  for (const Node& word : metadata["command"]) words.emplace_back(word.text);
  add(Table::node, 0, {}, metadata["node"]);
  add(Table::process, 0, {0}, {},
      {{"pid", text_of(metadata["pid"])},
       {"command", shell_command(words)},
       {"init", text_of(metadata["init_time"])},
       {"fini", text_of(metadata["fini_time"])}});
}

void Entities::add_agent(const Node& agent) {
  constexpr int64_t cpu = 1;
  const Node& index =
      agent["logical_node_type_id"].is_set() ? agent["logical_node_type_id"] : agent["gpu_index"];
  add(Table::agent, handle_of(agent["id"]), own_process, agent,
      {{"type", agent["type"].integer() == cpu ? "CPU" : "GPU"},
       {"absolute_index", text_of(agent["node_id"])},
       {"logical_index", text_of(agent["logical_node_id"])},
       {"type_index", text_of(index)},
       {"uuid", text_of(agent["device_id"])}});
}

// The file repeats a counter for each agent, under one id.
void Entities::add_counter(const Node& counter) {
  add(Table::pmc, handle_of(counter["id"]), own_process, counter,
      {{"symbol", text_of(counter["name"])}});
}

void Entities::add_code_object(const Node& code_object) {
  Owners place = own_process;
  place.agent = handle_of(code_object["agent_id"]);
  add(Table::code_object, handle_of(code_object["code_object_id"]), place, code_object,
      {{"storage_type", code_object["storage_type"].integer() == 1 ? "FILE" : "MEMORY"}});
}

void Entities::add_symbol(const Node& symbol) {
  Owners place = own_process;
  place.code_object = handle_of(symbol["code_object_id"]);
  const Node& name = symbol["formatted_kernel_name"].text.empty() ? symbol["kernel_name"]
                                                                  : symbol["formatted_kernel_name"];
  add(Table::kernel_symbol, handle_of(symbol["kernel_id"]), place, symbol,
      {{"display_name", text_of(name)}});
}

void Entities::add_kind(const Node& kind) {
  std::vector<std::string>& names = kinds_.emplace_back(1, text_of(kind["kind"]));
  for (const Node& operation : kind["operations"]) names.emplace_back(operation.text);
}

Owners Entities::place_of(Id thread, Id agent, Id queue, Id stream) {
  const auto use = [&](Table table, Id id, const char* column, const char* word) {
    if (id != null && !added_.contains({table, id}))
      add(table, id, own_process, {}, {{column, word + std::to_string(id)}});
  };
  use(Table::thread, thread, "tid", "");
  use(Table::queue, queue, "name", "Queue ");
  use(Table::stream, stream, "name", "Stream ");
  return {0, 0, thread, agent, queue, stream};
}

std::string_view Entities::kind_of(const Node& record) const {
  const auto kind = static_cast<size_t>(record["kind"].integer().value_or(-1));
  return kind < kinds_.size() ? kinds_[kind][0] : std::string_view();
}

std::string_view Entities::operation_of(const Node& record) const {
  const auto kind = static_cast<size_t>(record["kind"].integer().value_or(-1));
  const auto operation = static_cast<size_t>(record["operation"].integer().value_or(-1));
  return kind < kinds_.size() && operation < kinds_[kind].size() - 1 ? kinds_[kind][operation + 1]
                                                                     : std::string_view();
}

// Members that have the name of a column are that column, unless `columns` has it already.
void Entities::add(Table table, Id id, const Owners& place, const Node& source,
                   Properties columns) {
  if (!added_.emplace(table, id).second) return;
  for (const Node& member : source) {
    const rocpd::Column* column = rocpd::schema_of(table).find(member.key);
    if (column != nullptr && !column->refers_to && member.descendants == 0)
      columns.emplace(member.key, member.text);
  }
  rows_.add(rocpd::Entity{table, id, place, std::move(columns)});
}

}  // namespace skein::rocprofv3
