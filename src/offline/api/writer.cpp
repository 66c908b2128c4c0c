#include <fmt/core.h>

#include <cstdio>
#include <mutex>
#include <skein/writer.hpp>
#include <utility>

#include "api/registry.hpp"
#include "api/settings.hpp"
#include "api/stacks.hpp"
#include "api/target.hpp"
#include "base/error.hpp"
#include "formats/rocpd/arguments.hpp"
#include "formats/rocpd/json.hpp"

namespace skein {
namespace {

using namespace writer_types;
using rocpd::Id;
using rocpd::null;
using rocpd::Table;

int64_t number_or(std::optional<size_t> number, int64_t otherwise) {
  return number ? static_cast<int64_t>(*number) : otherwise;
}

Nanos checked_time(std::string_view field, timestamp_ns_t time) {
  if (time < time_limit) return static_cast<Nanos>(time);
  throw Error(fmt::format("{} {} is more than 146 years", field, time), "give it in nanoseconds");
}

}  // namespace

// Every method checks all of its record before it adds a row.
class writer_t::State {
 public:
  explicit State(const storage_t::Settings& settings)
      : target_(
            api::open_target(settings.path, settings.format, settings.identity, settings.options)),
        rows_(target_->rows()),
        registry_(rows_, settings.identity.patch_version > 0) {}

  void add(const auto&... record) {
    const std::scoped_lock lock(mutex_);
    arena_.clear();
    has_news_ = true;
    add_locked(record...);
  }

  void flush() {
    const std::scoped_lock lock(mutex_);
    if (has_news_) target_->flush();
    has_news_ = false;
  }

 private:
  static constexpr size_t remembered_dispatches = 4096;

  void add_locked(const auto& entity) { registry_.add(entity); }

  void add_locked(const std::string_view& text) {
    if (text.empty()) throw Error("the string to register is empty", "leave the call out");
    rows_.add_string(text);
  }

  void add_locked(const region_data_t& data, const trace_environment_t& environment) {
    rows_.add(rocpd::Region{span_of(data, environment, {Table::thread}, ""), {data.name}});
  }

  void add_locked(const kernel_dispatch_data_t& data, const trace_environment_t& environment) {
    rocpd::Dispatch row = {span_of(data, environment,
                                   {Table::thread, Table::agent, Table::queue, Table::stream},
                                   rocpd::kernel_category)};
    row.symbol =
        registry_.find(Table::kernel_symbol, row.place, "kernel_symbol_id", data.kernel_symbol_id);
    row.region.text = data.name.value_or("");
    api::pair_figures(data, row, [](size_t field, int64_t& member) {
      member = std::max(static_cast<int64_t>(field), null + 1);
    });
    const Id event = rows_.add(row);
    if (row.event.stack_id == 0) return;
    if (dispatches_[0].size() == remembered_dispatches)
      dispatches_[1] = std::exchange(dispatches_[0], {});
    dispatches_[0][{row.place.process, row.event.stack_id}] = event;
  }

  void add_locked(const memory_copy_data_t& data, const trace_environment_t& environment) {
    rocpd::Copy row = {span_of(data, environment, {}, rocpd::copy_category),
                       {data.name},
                       {data.region_name.value_or("")}};
    const Id target = registry_.agent(row.place, "dst_agent_id", data.dst_agent_id);
    const Id feed = registry_.agent(row.place, "src_agent_id", data.src_agent_id);
    row.dst_agent = registry_.or_stand_in(target, Table::agent, row.place);
    row.src_agent = registry_.or_stand_in(feed, Table::agent, row.place);
    row.place.thread = registry_.or_stand_in(row.place.thread, Table::thread, row.place);
    row.dst_address = number_or(data.dst_address, null);
    row.src_address = number_or(data.src_address, null);
    row.size = std::max(static_cast<int64_t>(data.size), null + 1);
    rows_.add(row);
  }

  void add_locked(const memory_alloc_data_t& data, const trace_environment_t& environment) {
    rocpd::MemoryCall row = {span_of(data, environment, {}, rocpd::memory_category), data.type,
                             data.level, number_or(data.address, null),
                             std::max(static_cast<int64_t>(data.size), null + 1)};
    api::check_value(Table::memory_call, "type", data.type);
    api::check_value(Table::memory_call, "level", data.level);
    row.place.thread = registry_.or_stand_in(row.place.thread, Table::thread, row.place);
    rows_.add(row);
  }

  void add_locked(const mark_data_t& data) {
    rows_.add(rocpd::Sample{
        event_of(data.event, data.args, ""), registry_.track(data.sample.track, "sample.track").id,
        checked_time("sample.timestamp", data.sample.timestamp), json(data.sample.extdata)});
  }

  void add_locked(const pmc_event_data_t& data, const pmc_info_unique_id_t& id) {
    const api::Registry::Pmc& pmc = registry_.pmc(id, data.sample.track);
    const rocpd::Reading reading = {pmc.id, data.value, json(data.extdata)};
    rocpd::Sample row = {event_of(data.event, {}, ""), null,
                         checked_time("sample.timestamp", data.sample.timestamp),
                         json(data.sample.extdata)};
    row.event.readings = {&reading, 1};

    // AMD's writer asks for no track without an event, and then loses the time.
    track_info_t track = data.sample.track;
    if (!data.event && !registry_.has_track(track))
      registry_.add(track = {id.name, empty_json, pmc.node, pmc.process});
    const auto [track_id, place] = registry_.track(track, "sample.track");
    row.track = track_id;
    for (const auto& latest : dispatches_) {
      const auto known = latest.find({place.process, row.event.stack_id});
      if (known != latest.end() && row.counted_event == null) row.counted_event = known->second;
    }
    static constexpr rocpd::Argument counted = {0, "bool", rocpd::key::counted, "true"};
    if (row.counted_event != null) row.event.args = {&counted, 1};
    rows_.add(row);
  }

  std::string_view json(std::string_view text) { return rocpd::as_json(text, arena_); }

  rocpd::Event event_of(const std::optional<event_data_t>& data,
                        const std::vector<arg_data_t>& args, std::string_view category) {
    const std::span<rocpd::Argument> arguments = arena_.make<rocpd::Argument>(args.size());
    for (size_t i = 0; i < args.size(); ++i) {
      const arg_data_t& arg = args[i];
      if (arg.type.empty() || arg.name.empty())
        throw Error(fmt::format("args[{}].{} is empty", i, arg.type.empty() ? "type" : "name"),
                    "each argument needs a type and a name");
      arguments[i] = {std::max(static_cast<int64_t>(arg.position), null + 1), arg.type, arg.name,
                      arg.value, json(arg.extdata)};
    }
    if (!data) return {.category = category, .args = arguments};
    return {data->event_category.value_or(category),
            number_or(data->stack_id, 0),
            number_or(data->parent_stack_id, 0),
            number_or(data->correlation_id, 0),
            api::to_json(data->call_stack, arena_),
            api::to_json(data->line_info_list, arena_),
            json(data->extdata),
            arguments};
  }

  rocpd::Span span_of(const auto& data, const trace_environment_t& environment,
                      std::initializer_list<Table> needed, std::string_view category) {
    rocpd::Span span = {registry_.place_of(environment, needed),
                        event_of(data.event, data.args, category),
                        checked_time("start_timestamp", data.start_timestamp),
                        checked_time("end_timestamp", data.end_timestamp), json(data.extdata)};
    if (span.end < span.start) {
      throw Error(
          fmt::format("end_timestamp {} is before start_timestamp {}", span.end, span.start),
          "take both from one clock");
    }
    if (environment.track_name) {
      span.event.track = registry_
                             .track({environment.track_name, empty_json, *environment.node_id,
                                     environment.process_id, environment.thread_id},
                                    "track_name")
                             .id;
    }
    return span;
  }

  std::mutex mutex_;
  std::unique_ptr<api::Target> target_;
  rocpd::Rows& rows_;
  api::Registry registry_;
  bool has_news_ = true;
  Arena arena_;  // for the current call
  // The events of the latest dispatches by process and stack id: the newer ones, and the older.
  std::array<std::map<std::pair<Id, int64_t>, Id>, 2> dispatches_;
};

writer_t::writer_t(std::unique_ptr<storage_t> storage) {
  if (!storage) throw std::invalid_argument("storage is null; give the writer a storage_t");
  state_ = std::make_unique<State>(*storage->settings_);
}

writer_t::~writer_t() {
  try {
    state_->flush();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "skein: %s\n", error.what());
  }
}

void writer_t::register_node_info(const node_info_t& node) {
  state_->add(node);
}

void writer_t::register_process_info(const process_info_t& process) {
  state_->add(process);
}

void writer_t::register_agent_info(const agent_info_t& agent) {
  state_->add(agent);
}

void writer_t::register_pmc_info(const pmc_info_t& pmc) {
  state_->add(pmc);
}

void writer_t::register_thread_info(const thread_info_t& thread) {
  state_->add(thread);
}

void writer_t::register_stream_info(const stream_info_t& stream) {
  state_->add(stream);
}

void writer_t::register_queue_info(const queue_info_t& queue) {
  state_->add(queue);
}

void writer_t::register_code_object_info(const code_object_info_t& code_object) {
  state_->add(code_object);
}

void writer_t::register_kernel_symbol_info(const kernel_symbol_info_t& symbol) {
  state_->add(symbol);
}

void writer_t::register_track_info(const track_info_t& track) {
  state_->add(track);
}

void writer_t::register_string(std::string_view text) {
  state_->add(text);
}

void writer_t::insert_region_data(const region_data_t& region,
                                  const trace_environment_t& environment) {
  state_->add(region, environment);
}

void writer_t::insert_pmc_event_data(const pmc_event_data_t& value,
                                     const pmc_info_unique_id_t& pmc) {
  state_->add(value, pmc);
}

void writer_t::insert_kernel_dispatch_data(const kernel_dispatch_data_t& dispatch,
                                           const trace_environment_t& environment) {
  state_->add(dispatch, environment);
}

void writer_t::insert_memory_copy_data(const memory_copy_data_t& copy,
                                       const trace_environment_t& environment) {
  state_->add(copy, environment);
}

void writer_t::insert_memory_alloc_data(const memory_alloc_data_t& call,
                                        const trace_environment_t& environment) {
  state_->add(call, environment);
}

void writer_t::insert_mark_data(const mark_data_t& mark) {
  state_->add(mark);
}

void writer_t::flush_in_memory_data_to_disk() {
  state_->flush();
}

}  // namespace skein
