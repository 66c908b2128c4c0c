// rocpd's rows, joined with their events and texts. Exports, imports and the public reader and
// writer all meet here:
//
//     FromModel, writer_t, read_rows()  ─>  Rows  ─>  Database, ToModel, reader_t
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "model/entities.hpp"

namespace skein::rocpd {

enum class Table : uint8_t {
  metadata,
  string,
  node,
  process,
  thread,
  agent,
  queue,
  stream,
  pmc,
  code_object,
  kernel_symbol,
  track,
  event,
  arg,
  pmc_event,
  region,
  sample,
  dispatch,
  copy,
  memory_call,
};
constexpr size_t table_count = 20;

// The id of a row. Any integer here can be `null`.
using Id = int64_t;
constexpr int64_t null = INT64_MIN;
constexpr std::string_view no_json = "{}";

// A text that is stored once, in the table of strings.
struct Interned {
  std::string_view text;
};

struct Owners {
  Id node = null;
  Id process = null;
  Id thread = null;
  Id agent = null;
  Id queue = null;
  Id stream = null;
  Id code_object = null;
};

// The member that refers to a table.
auto& member_for(auto& place, Table table) {
  switch (table) {
    case Table::node:
      return place.node;
    case Table::process:
      return place.process;
    case Table::thread:
      return place.thread;
    case Table::agent:
      return place.agent;
    case Table::queue:
      return place.queue;
    case Table::stream:
      return place.stream;
    default:
      return place.code_object;
  }
}

// A row of one of the tables from `node` to `track`.
struct Entity {
  Table table = Table::node;
  Id id = null;
  Owners place;
  // All other columns, as text; a track has `name`. What is not a column goes to the metadata.
  Properties columns;
};

// Among the columns of an entity that stands in for one that nobody described.
constexpr std::string_view invented = "invented";

struct Argument {
  int64_t position = 0;
  std::string_view type;
  std::string_view name;
  std::optional<std::string_view> value;
  std::string_view extdata = no_json;
};

struct Reading {
  Id pmc = null;
  double value = 0;
  std::string_view extdata = no_json;
};

struct Event {
  std::string_view category;
  int64_t stack_id = 0;  // of a call, and of the GPU work that it launched
  int64_t parent_stack_id = 0;
  int64_t correlation_id = 0;
  std::string_view call_stack = no_json;
  std::string_view line_info = no_json;
  std::string_view extdata = no_json;
  std::span<const Argument> args;
  std::span<const Reading> readings;
  Id track = null;  // of a sample that marks the start of a span
};

struct Span {
  Owners place;
  Event event;
  Nanos start = 0;
  Nanos end = 0;
  std::string_view extdata = no_json;

  static void describe_span(auto& r, auto&& column) {
    column("nid", r.place.node);
    column("pid", r.place.process);
    column("tid", r.place.thread);
    column("start", r.start);
    column("end", r.end);
    column("extdata", r.extdata);
  }

  static void describe_gpu_span(auto& r, auto&& column) {
    describe_span(r, column);
    column("queue_id", r.place.queue);
    column("stream_id", r.place.stream);
  }
};

// In each, describe() calls column(name, member) for all columns but id, guid and event_id.
struct Region : Span {
  static constexpr Table table = Table::region;

  Interned name;

  static void describe(auto& r, auto&& column) {
    describe_span(r, column);
    column("name_id", r.name);
  }
};

struct Dispatch : Span {
  static constexpr Table table = Table::dispatch;

  Id symbol = null;
  Interned region;
  int64_t dispatch_id = 0;
  int64_t private_segment_size = 0;
  int64_t group_segment_size = 0;
  std::array<int64_t, 3> workgroup{};
  std::array<int64_t, 3> grid{};  // in work-items

  // The figures that the model keeps as arguments of the same names.
  static void describe_figures(auto& r, auto&& column) {
    column("dispatch_id", r.dispatch_id);
    column("private_segment_size", r.private_segment_size);
    column("group_segment_size", r.group_segment_size);
    column("workgroup_size_x", r.workgroup[0]);
    column("workgroup_size_y", r.workgroup[1]);
    column("workgroup_size_z", r.workgroup[2]);
    column("grid_size_x", r.grid[0]);
    column("grid_size_y", r.grid[1]);
    column("grid_size_z", r.grid[2]);
  }

  static void describe(auto& r, auto&& column) {
    describe_gpu_span(r, column);
    describe_figures(r, column);
    column("agent_id", r.place.agent);
    column("kernel_id", r.symbol);
    column("region_name_id", r.region);
  }
};

struct Copy : Span {
  static constexpr Table table = Table::copy;

  Interned name;
  Interned region;
  Id dst_agent = null;
  Id src_agent = null;
  int64_t dst_address = null;
  int64_t src_address = null;
  int64_t size = 0;

  static void describe(auto& r, auto&& column) {
    describe_gpu_span(r, column);
    column("name_id", r.name);
    column("region_name_id", r.region);
    column("dst_agent_id", r.dst_agent);
    column("src_agent_id", r.src_agent);
    column("dst_address", r.dst_address);
    column("src_address", r.src_address);
    column("size", r.size);
  }
};

struct MemoryCall : Span {
  static constexpr Table table = Table::memory_call;
  static constexpr std::array<std::string_view, 4> types = {"ALLOC", "FREE", "REALLOC", "RECLAIM"};

  std::optional<std::string_view> type;  // in the order of AllocationKind
  std::optional<std::string_view> level;
  int64_t address = null;
  int64_t size = 0;

  static void describe(auto& r, auto&& column) {
    describe_gpu_span(r, column);
    column("agent_id", r.place.agent);
    column("type", r.type);
    column("level", r.level);
    column("address", r.address);
    column("size", r.size);
  }
};

// An instant, or with readings the values of counters.
struct Sample {
  static constexpr Table table = Table::sample;

  Event event;
  Id track = null;
  Nanos time = 0;
  std::string_view extdata = no_json;
  Id counted_event = null;  // of the dispatch that the readings belong to

  static void describe(auto& r, auto&& column) {
    column("track_id", r.track);
    column("timestamp", r.time);
    column("extdata", r.extdata);
  }
};

// An entity comes before the rows that refer to it. Texts last only for the call.
class Rows {
 public:
  virtual ~Rows() = default;

  // A merged file has several sets of tables, and ids count within their set.
  virtual void begin_set() {}
  // A row of metadata whose tag is "skein." and this name.
  virtual void add_note(std::string_view name, std::string_view text) = 0;
  virtual void add_string(std::string_view /*text*/) {}
  virtual void add(const Entity& entity) = 0;
  virtual void add(const Region& region) = 0;
  // Returns the id of its event, if that is stored.
  virtual Id add(const Dispatch& dispatch) = 0;
  virtual void add(const Copy& copy) = 0;
  virtual void add(const MemoryCall& call) = 0;
  virtual void add(const Sample& sample) = 0;
};

}  // namespace skein::rocpd
