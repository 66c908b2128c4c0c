// The event classes of Skein's CTF. The metadata, the encoder and the reader all follow describe().
#pragma once

#include <tuple>
#include <type_traits>

#include "formats/intake.hpp"

namespace skein::ctf {

// Repeated in each record, so that it can be read without looking anything up.
struct Owner {
  int64_t pid = 0;
  int64_t tid = 0;
  std::string_view device;
  std::string_view queue;
};

template <class Event>
struct Record {
  Event event;
  Owner owner;
  uint32_t location = 0;  // of a site; see Location
  Correlation correlation = 0;
};

struct NestedZone : Slice {
  static constexpr uint32_t unknown_depth = UINT32_MAX;

  uint32_t depth = unknown_depth;
  uint32_t order = 0;  // tells which began first of zones with one start
};

// A function, file and line. These are long, so records name them by number.
struct Location {
  uint32_t id = 0;
  Site site;
};

// The time at which timestamps are zero. CTF has no negative ones.
inline Nanos origin_of(const TraceInfo& info) {
  return info.start < 0 ? info.start - 1 : 0;
}

// A class's id is its place here: only ever append.
using Classes =
    std::tuple<Record<NestedZone>, Record<AsyncZone>, Record<Mark>, Record<CounterSample>,
               Record<Allocation>, Record<GpuOp>, Record<GpuRange>, Record<Gap>, Link, Location,
               TraceInfo, Process, Thread, Device, Queue, Definition, Finding>;

constexpr std::array<std::string_view, std::tuple_size_v<Classes>> class_names = {
    "zone",      "async_zone", "mark",  "counter",    "allocator_call", "gpu_op",
    "gpu_range", "gap",        "link",  "location",   "trace",          "process",
    "thread",    "device",     "queue", "definition", "finding"};

template <class Class, uint8_t id = 0>
constexpr uint8_t class_id() {
  if constexpr (std::is_same_v<Class, std::tuple_element_t<id, Classes>>) {
    return id;
  } else {
    return class_id<Class, id + 1>();
  }
}

// Calls field(name, member) for each field of an event's payload, in order. Members of the same
// name mean the same in every kind of event. The event's time is in its header.
template <class Event>
void describe(Record<Event>& record, auto&& field) {
  Event& e = record.event;
  if constexpr (requires { e.site; }) {
    field("name", e.site.name);
    field("category", e.site.category);
  }
  if constexpr (requires { e.name; }) field("name", e.name);
  if constexpr (requires { e.pool; }) field("pool", e.pool);
  if constexpr (requires { e.kind; }) field("kind", e.kind);
  if constexpr (requires { e.duration; }) field("duration", e.duration);
  if constexpr (requires { e.value; }) field("value", e.value);
  if constexpr (requires { e.events; }) field("events", e.events);
  if constexpr (requires { e.address; }) field("address", e.address);
  if constexpr (requires { e.bytes; }) field("bytes", e.bytes);
  if constexpr (requires { e.weight; }) field("weight", e.weight);
  field("pid", record.owner.pid);
  if constexpr (requires { e.process; }) field("process_key", e.process);
  if constexpr (requires { e.thread; }) {
    field("tid", record.owner.tid);
    field("thread_key", e.thread);
  } else {
    field("device", record.owner.device);
    field("queue", record.owner.queue);
    field("queue_key", e.queue);
    field("launch_id", e.launch_id);
  }
  if constexpr (requires { e.id; }) field("id", e.id);
  if constexpr (requires { e.depth; }) {
    field("depth", e.depth);
    field("order", e.order);
  }
  if constexpr (
      requires { e.depth; } || requires { e.queue; })
    field("correlation", record.correlation);
  if constexpr (requires { e.symbol; }) {
    field("symbol_key", e.symbol);
    field("issuer_key", e.issuer);
  }
  if constexpr (requires { e.unfinished; }) field("unfinished", e.unfinished);
  if constexpr (requires { e.site; }) field("location", record.location);
  if constexpr (requires { e.args; }) field("args", e.args);
}

void describe(Link& link, auto&& field) {
  field("from_id", link.from_id);
  field("to_id", link.to_id);
}

void describe(Location& location, auto&& field) {
  field("id", location.id);
  field("function", location.site.function);
  field("file", location.site.file);
  field("line", location.site.line);
}

void describe(TraceInfo& info, auto&& field) {
  field("host", info.host);
  field("command", info.command);
  field("start", info.start);
  field("end", info.end);
  field("unix_offset", info.unix_offset);
  field("id_limit", info.id_limit);
  field("windowed", info.windowed);
}

void describe(Process& process, auto&& field) {
  field("name", process.name);
  field("pid", process.pid);
  field("parent_pid", process.parent_pid);
  field("command", process.command);
  field("start", process.start);
  field("end", process.end);
  field("ending", process.ending);
  field("status", process.status);
  field("key", process.key);
  field("host_key", process.host);
  field("properties", process.properties);
}

void describe(Thread& thread, auto&& field) {
  field("name", thread.name);
  field("tid", thread.tid);
  field("start", thread.start);
  field("end", thread.end);
  field("key", thread.key);
  field("process_key", thread.process);
  field("properties", thread.properties);
}

void describe(Device& device, auto&& field) {
  field("name", device.name);
  field("api", device.api);
  field("clock_error", device.clock_error);
  field("key", device.key);
  field("properties", device.properties);
}

void describe(Queue& queue, auto&& field) {
  field("name", queue.name);
  field("key", queue.key);
  field("process_key", queue.process);
  field("device_key", queue.device);
  field("properties", queue.properties);
}

void describe(Definition& definition, auto&& field) {
  field("name", definition.name);
  field("kind", definition.kind);
  field("key", definition.key);
  field("process_key", definition.process);
  field("parent_key", definition.parent);
  field("properties", definition.properties);
}

void describe(Finding& finding, auto&& field) {
  field("kind", finding.kind);
  field("count", finding.count);
  field("detail", finding.detail);
  field("derived", finding.derived);
}

}  // namespace skein::ctf
