#include "formats/rocprofv3/reader.hpp"

#include "base/error.hpp"
#include "formats/import/import.hpp"
#include "formats/json/reader.hpp"
#include "formats/rocpd/arguments.hpp"
#include "formats/rocpd/json.hpp"
#include "formats/rocpd/to_model.hpp"
#include "formats/rocprofv3/entities.hpp"
#include "model/values.hpp"

namespace skein::rocprofv3 {
namespace {

using json::Node;
using rocpd::null;

constexpr std::string_view top_key = "rocprofiler-sdk-tool";
constexpr int record_depth = 4;

int64_t number_of(const Node& node) {
  return node.integer().value_or(0);
}

// Reads one element of the top array.
class ProcessReader {
 public:
  ProcessReader(json::Reader& json, rocpd::Rows& rows, Findings& findings)
      : json_(json), rows_(rows), findings_(findings), entities_(rows) {}

  void read() {
    rows_.begin_set();
    // Entities refer to those before them. That is the file's own order, unless its keys were
    // sorted.
    const std::vector<std::string> order = {"metadata",       "agents",          "counters",
                                            "strings",        "code_objects",    "kernel_symbols",
                                            "buffer_records", "callback_records"};
    size_t next = 0;
    std::map<std::string, uint64_t> put_off;
    json_.each_member([&](const std::string& key) {
      if (next < order.size() && key == order[next]) return read_section(order[next++]);
      put_off[key] = json_.offset();
      json_.skip_value();
    });
    const uint64_t end = json_.offset();
    for (const std::string& key : std::span(order).subspan(next)) {
      if (!put_off.contains(key)) continue;
      json_.seek(put_off[key]);
      read_section(key);
    }
    json_.seek(end);
    add_dispatches();
    add_markers();
  }

 private:
  void each(void (Entities::*add)(const Node&)) {
    json_.each_element(2, [&](const Node& element) { (entities_.*add)(element); });
  }

  void read_section(const std::string& key) {
    if (key == "metadata") return entities_.add_process(json_.small_value(2));
    if (key == "agents") return each(&Entities::add_agent);
    if (key == "counters") return each(&Entities::add_counter);
    if (key == "code_objects") return each(&Entities::add_code_object);
    if (key == "kernel_symbols") return each(&Entities::add_symbol);
    json_.each_member([&](const std::string& list) {
      if (key == "strings") return read_strings(list);
      json_.each_element(record_depth, [&](const Node& record) { add_record(list, record); });
    });
  }

  void read_strings(const std::string& list) {
    if (list == "buffer_records") return each(&Entities::add_kind);
    if (list != "marker_api") return json_.skip_value();
    json_.each_element(1, [&](const Node& message) {
      markers_.add({number_of(message["key"]), 0}, message["value"].text);
    });
  }

  void add_record(const std::string& list, const Node& record) {
    if (list == "kernel_dispatch") return keep_dispatch(record, record);
    if (list == "counter_collection") return keep_dispatch(record, record["dispatch_data"]);
    if (list == "memory_copy") return add_copy(record);
    if (list == "memory_allocation" || list == "scratch_memory")
      return add_memory_call(record, list == "scratch_memory");
    if (!record["start_timestamp"].is_set() || !record["thread_id"].is_set())
      return findings_.add("skipped_events", 1,
                           "Skein does not read the records " + in_quotes(list) + ".");

    rocpd::Region region = {span_of(record, record, null), {entities_.operation_of(record)}};
    if (region.name.text.empty()) region.name.text = list;
    if (list == "marker_api") return keep_marker(region);
    std::vector<rocpd::Argument> args;
    for (const Node& arg : record["args"])
      args.push_back({static_cast<int64_t>(args.size()), arg["type"].text, arg["name"].text,
                      arg["value"].text});
    region.event.args = args;
    rows_.add(region);
  }

  rocpd::Span span_of(const Node& record, const Node& timed, rocpd::Id agent,
                      rocpd::Id queue = null) {
    const Node& correlation = timed["correlation_id"];
    return {entities_.place_of(handle_of(record["thread_id"]), agent, queue,
                               handle_of(record["stream_id"])),
            {entities_.kind_of(record), number_of(correlation["internal"]), 0,
             number_of(correlation["external"])},
            number_of(timed["start_timestamp"]),
            number_of(timed["end_timestamp"])};
  }

  void add_copy(const Node& record) {
    rows_.add(rocpd::Copy{span_of(record, record, null),
                          {entities_.operation_of(record)},
                          {},
                          handle_of(record["dst_agent_id"]),
                          handle_of(record["src_agent_id"]),
                          handle_of(record["dst_address"]),
                          handle_of(record["src_address"]),
                          number_of(record["bytes"])});
  }

  void add_memory_call(const Node& record, bool is_scratch) {
    const std::string_view operation = entities_.operation_of(record);
    rocpd::MemoryCall call = {span_of(record, record, handle_of(record["agent_id"])), "ALLOC",
                              "REAL", handle_of(record["address"]),
                              number_of(record["allocation_size"])};
    if (operation.ends_with("FREE")) call.type = "FREE";
    if (operation.ends_with("RECLAIM")) call.type = "RECLAIM";
    if (operation.find("VMEM") != std::string_view::npos) call.level = "VIRTUAL";
    if (is_scratch) call.level = "SCRATCH";
    rows_.add(call);
  }

  // A kernel may be in the file twice: once as traced, and once with its counters.
  void keep_dispatch(const Node& record, const Node& timed) {
    const Node& info = timed["dispatch_info"];
    rocpd::Dispatch row = {
        span_of(record, timed, handle_of(info["agent_id"]), handle_of(info["queue_id"])),
        handle_of(info["kernel_id"]),
        {},
        number_of(info["dispatch_id"]),
        number_of(info["private_segment_size"]),
        number_of(info["group_segment_size"])};
    row.event.category = rocpd::kernel_category;
    for (size_t axis = 0; axis < 3; ++axis) {
      const std::string_view name = std::string_view("xyz").substr(axis, 1);
      row.workgroup[axis] = number_of(info["workgroup_size"][name]);
      row.grid[axis] = number_of(info["grid_size"][name]);
    }
    // Its texts are all constants, so its bytes stay valid.
    std::string bytes(bytes_of(row));
    for (const Node& reading : record["records"]) {
      const std::optional<Value> value = json::number_in(reading["value"].text);
      bytes +=
          bytes_of(rocpd::Reading{handle_of(reading["counter_id"]), as_double(value.value_or(""))});
    }
    dispatches_.add({row.dispatch_id, &record == &timed ? 0 : 1}, bytes);
  }

  void add_dispatches() {
    std::optional<rocpd::Dispatch> row;
    std::vector<rocpd::Reading> readings;
    const auto pass_on = [&] {
      if (!row) return;
      row->event.readings = readings;
      rows_.add(*std::exchange(row, std::nullopt));
      readings.clear();
    };
    dispatches_.read([&](SortKey key, std::string_view record) {
      if (key.second == 0 || (row && row->dispatch_id != key.first)) pass_on();
      ByteReader bytes(record);
      const auto given = bytes.plain<rocpd::Dispatch>();
      if (!row) row = given;
      while (!bytes.at_end()) readings.push_back(bytes.plain<rocpd::Reading>());
    });
    pass_on();
  }

  // The text of a marker lies apart from it, under its correlation id. Its other texts are the
  // entities', and stay valid.
  void keep_marker(rocpd::Region region) {
    if (region.name.text == "marker_api") region.name.text = "marker";
    markers_.add({region.event.stack_id, 1}, bytes_of(region));
  }

  void add_markers() {
    std::string message;
    int64_t message_id = null;
    markers_.read([&](SortKey key, std::string_view record) {
      if (key.second == 0) {
        message = rocpd::message_json(record);
        message_id = key.first;
        return;
      }
      auto region = ByteReader(record).plain<rocpd::Region>();
      if (message_id == key.first) region.event.extdata = message;
      rows_.add(region);
    });
  }

  json::Reader& json_;
  rocpd::Rows& rows_;
  Findings& findings_;
  Entities entities_;
  SpillSort dispatches_;
  SpillSort markers_;
};

}  // namespace

bool recognises(const Input& input) {
  const std::optional<size_t> start = json::find_document(input.head);
  return start && input.head.find("\"" + std::string(top_key) + "\"", *start) < *start + 4096;
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  const std::unique_ptr<rocpd::Rows> rows = rocpd::to_model(*import);
  json::Reader json(input);
  while (json.next_document() != 0) {
    json.each_member([&](const std::string& key) {
      if (key != top_key) return json.skip_value();
      json.each_large_element([&] { ProcessReader(json, *rows, import->findings).read(); });
    });
  }
  json.add_findings_to(import->findings);
  return import;
}

}  // namespace skein::rocprofv3
