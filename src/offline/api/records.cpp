#include "api/records.hpp"

#include <map>

#include "api/stacks.hpp"
#include "base/numbers.hpp"
#include "formats/rocpd/arguments.hpp"
#include "formats/rocpd/roster.hpp"
#include "formats/trace_notes.hpp"

namespace skein::api {
namespace {

using namespace writer_types;
using rocpd::Entity;
using rocpd::Id;
using rocpd::null;
using rocpd::Owners;
using rocpd::Table;

std::optional<size_t> if_set(int64_t number) {
  return number == null ? std::nullopt : std::optional<size_t>(number);
}

optional_text_t if_set(std::string_view text) {
  return text.empty() ? optional_text_t() : text;
}

class Records final : public rocpd::Rows {
 public:
  Records(const Handlers& handlers, Findings& findings)
      : handlers_(handlers), findings_(findings) {}

  void begin_set() override { entities_.clear(); }

  void add_note(std::string_view name, std::string_view text) override {
    TraceInfo unused;
    read_trace_note(name.starts_with("derived_") ? name.substr(8) : name, text, unused, findings_);
  }

  void add(const Entity& given) override {
    const Entity& entity = entities_[{given.table, given.id}] = given;
    const auto id = static_cast<size_t>(entity.id);
    switch (entity.table) {
      case Table::node:
        return announce(entity, node_info_t{.node_id = id});
      case Table::process:
        return announce(entity, process_info_t());
      case Table::thread:
        return announce(entity, thread_info_t());
      case Table::agent:
        return announce(entity, agent_info_t());
      case Table::queue:
        return announce(entity, queue_info_t{.queue_id = id});
      case Table::stream:
        return announce(entity, stream_info_t{.stream_id = id});
      case Table::pmc:
        return announce(entity, pmc_info_t{.unique_id = pmc_of(entity.id)});
      case Table::code_object:
        return announce(entity,
                        code_object_info_t{.id = id, .agent_id = agent_of(entity.place.agent)});
      case Table::kernel_symbol:
        return announce(
            entity, kernel_symbol_info_t{
                        .id = id, .code_obj_id = static_cast<size_t>(entity.place.code_object)});
      default:
        return announce(entity, track_info_t());
    }
  }

  void add(const rocpd::Region& row) override {
    deliver(row, region_data_t{.name = row.name.text});
  }

  Id add(const rocpd::Dispatch& row) override {
    const Entity& symbol = find(Table::kernel_symbol, row.symbol);
    kernel_dispatch_data_t data = {.kernel_symbol_id = static_cast<size_t>(row.symbol),
                                   .code_object_id = static_cast<size_t>(symbol.place.code_object),
                                   .name = if_set(row.region.text),
                                   .symbol_name = rocpd::text_of(symbol.columns, "display_name")};
    pair_figures(data, row,
                 [](size_t& field, int64_t member) { field = if_set(member).value_or(0); });
    deliver(row, std::move(data));
    return null;
  }

  void add(const rocpd::Copy& row) override {
    deliver(row, memory_copy_data_t{.dst_agent_id = agent_of(row.dst_agent),
                                    .dst_address = if_set(row.dst_address),
                                    .src_agent_id = agent_of(row.src_agent),
                                    .src_address = if_set(row.src_address),
                                    .size = static_cast<size_t>(row.size),
                                    .name = row.name.text,
                                    .region_name = if_set(row.region.text)});
  }

  void add(const rocpd::MemoryCall& row) override {
    deliver(row, memory_alloc_data_t{.type = row.type,
                                     .level = row.level,
                                     .address = if_set(row.address),
                                     .size = static_cast<size_t>(row.size)});
  }

  void add(const rocpd::Sample& row) override {
    const auto& on_mark = std::get<Handler<mark_data_t>>(handlers_);
    const auto& on_value = std::get<reader_t::pmc_handler_t>(handlers_);
    if (row.event.readings.empty() ? !on_mark : !on_value) return;
    const sample_data_t sample = {static_cast<size_t>(row.time),
                                  filled(find(Table::track, row.track), track_info_t()),
                                  row.extdata};
    const event_data_t event = event_of(row.event);
    if (row.event.readings.empty()) on_mark({event, sample, args_of(row.event)});
    for (const rocpd::Reading& reading : row.event.readings)
      on_value({event, reading.value, reading.extdata, sample}, pmc_of(reading.pmc));
  }

 private:
  [[nodiscard]] const Entity& find(Table table, Id id) const {
    static const Entity none;
    const auto known = entities_.find({table, id});
    return known == entities_.end() ? none : known->second;
  }

  // The number by which the operating system knows a process or thread.
  [[nodiscard]] std::optional<size_t> number_of(Table table, Id id) const {
    if (id == null) return std::nullopt;
    return rocpd::number_of(find(table, id).columns, table == Table::process ? "pid" : "tid");
  }

  [[nodiscard]] std::optional<agent_unique_id_t> agent_of(Id id) const {
    const Properties& columns = find(Table::agent, id).columns;
    if (columns.empty() || columns.contains(rocpd::invented)) return std::nullopt;
    return agent_unique_id_t{if_set(rocpd::text_of(columns, "type")),
                             static_cast<size_t>(rocpd::number_of(columns, "type_index"))};
  }

  [[nodiscard]] pmc_info_unique_id_t pmc_of(Id id) const {
    const Entity& pmc = find(Table::pmc, id);
    return {rocpd::text_of(pmc.columns, "name"), agent_of(pmc.place.agent)};
  }

  template <class Info>
  Info filled(const Entity& entity, Info info) const {
    describe(info, [&]<class T>(std::string_view name, T& field) {
      const auto column = entity.columns.find(name);
      if (column == entity.columns.end()) return;
      if constexpr (std::is_same_v<T, size_t>) {
        field = parse_number<int64_t>(column->second).value_or(0);
      } else {
        field = column->second;
      }
    });
    if (entity.table != Table::node) info.node_id = entity.place.node;
    if constexpr (std::is_same_v<Info, track_info_t>) {
      info.process_id = number_of(Table::process, entity.place.process);
      info.thread_id = number_of(Table::thread, entity.place.thread);
    } else if constexpr (requires { info.process_id; }) {
      info.process_id = number_of(Table::process, entity.place.process).value_or(0);
    }
    return info;
  }

  template <class Info>
  void announce(const Entity& entity, const Info& info) const {
    const auto& handler = std::get<Handler<Info>>(handlers_);
    const bool is_unknown_agent = entity.table == Table::agent && !agent_of(entity.id);
    if (handler && !is_unknown_agent) handler(filled(entity, info));
  }

  event_data_t event_of(const rocpd::Event& event) {
    arena_.clear();
    event_data_t data = {if_set(event.stack_id), if_set(event.parent_stack_id),
                         if_set(event.correlation_id)};
    from_json(event.call_stack, data.call_stack, arena_);
    from_json(event.line_info, data.line_info_list, arena_);
    data.event_category = if_set(event.category);
    data.extdata = event.extdata;
    return data;
  }

  // The counters of a span come as arguments too.
  std::vector<arg_data_t> args_of(const rocpd::Event& event) {
    std::vector<arg_data_t> args;
    for (const rocpd::Argument& arg : event.args)
      args.push_back(
          {static_cast<size_t>(arg.position), arg.type, arg.name, arg.value, arg.extdata});
    for (const rocpd::Reading& reading : event.readings) {
      args.push_back(
          {args.size(), "double",
           arena_.copy(std::string(rocpd::key::counter).append(pmc_of(reading.pmc).name)),
           arena_.copy(digits_of(reading.value)), reading.extdata});
    }
    return args;
  }

  template <class Data>
  void deliver(const rocpd::Span& span, Data data) {
    const auto& handler = std::get<EventHandler<Data>>(handlers_);
    if (!handler) return;
    data.event = event_of(span.event);
    data.args = args_of(span.event);
    data.start_timestamp = span.start;
    data.end_timestamp = span.end;
    data.extdata = span.extdata;
    const Owners& place = span.place;
    handler(data, {if_set(place.node), number_of(Table::process, place.process),
                   number_of(Table::thread, place.thread), agent_of(place.agent),
                   if_set(place.stream), if_set(place.queue),
                   if_set(rocpd::text_of(find(Table::track, span.event.track).columns, "name"))});
  }

  const Handlers& handlers_;
  Findings& findings_;
  std::map<std::pair<Table, Id>, Entity> entities_;
  Arena arena_;  // for the current event
};

}  // namespace

std::unique_ptr<rocpd::Rows> to_records(const Handlers& handlers, Findings& findings) {
  return std::make_unique<Records>(handlers, findings);
}

}  // namespace skein::api
