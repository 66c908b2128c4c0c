// The views that rocpd files carry for people who query them. Their names, columns and meaning are
// AMD's. Ids count within a guid, so every join takes both.
#include <fmt/core.h>

#include "formats/rocpd/schema.hpp"

namespace skein::rocpd {
namespace {

// Builds "SELECT ... FROM ..." around one main table, whose alias is `main`.
class View {
 public:
  View(std::string_view name, std::string_view table)
      : name_(name), from_(fmt::format("rocpd_{} main", table)) {}

  View& select(std::string_view columns) {
    columns_.append(columns_.empty() ? "" : ",\n  ").append(columns);
    return *this;
  }
  // A row without its partner vanishes.
  View& needs(std::string_view table, std::string_view alias, std::string_view key) {
    return join("JOIN", table, alias, key);
  }
  View& may_have(std::string_view table, std::string_view alias, std::string_view key) {
    return join("LEFT JOIN", table, alias, key);
  }
  View& then(std::string_view clause) {
    from_.append("\n").append(clause);
    return *this;
  }

  View& of_process(std::string_view key = "main.pid") {
    return needs("info_process", "process", key);
  }
  View& on_thread(std::string_view owner = "main") {
    return of_process(fmt::format("{}.pid", owner))
        .needs("info_thread", "thread", fmt::format("{}.tid", owner));
  }
  View& with_event() {
    return needs("event", "event", "main.event_id")
        .may_have("string", "category", "event.category_id");
  }
  View& with_queue() {
    return may_have("info_queue", "queue", "main.queue_id")
        .may_have("info_stream", "stream", "main.stream_id");
  }
  View& with_dispatch() {
    return with_event()
        .needs("info_pmc", "pmc", "main.pmc_id")
        .then(
            "JOIN rocpd_kernel_dispatch dispatch ON dispatch.event_id = main.event_id AND "
            "dispatch.guid = main.guid");
  }

  View& select_agent(std::string_view alias = "agent") {
    return select(
        fmt::format("{0}.absolute_index AS {0}_abs_index, {0}.logical_index AS {0}_log_index, "
                    "{0}.type_index AS {0}_type_index, {0}.type AS {0}_type",
                    alias));
  }
  View& select_times(std::string_view alias = "main") {
    return select(fmt::format("{0}.start, {0}.end, {0}.end - {0}.start AS duration", alias));
  }
  View& select_ids() {
    return select("event.stack_id, event.parent_stack_id, event.correlation_id AS corr_id");
  }
  View& select_event() {
    return select("main.event_id")
        .select_ids()
        .select("event.extdata, event.call_stack, event.line_info");
  }
  View& select_extdata(std::string_view path, std::string_view name = "") {
    return select(
        fmt::format("json_extract(main.extdata, '$.{}') AS {}", path, name.empty() ? path : name));
  }

  [[nodiscard]] std::string sql() const {
    return fmt::format("CREATE VIEW `{}` AS SELECT\n  {}\nFROM {};\n", name_, columns_, from_);
  }

 private:
  View& join(std::string_view kind, std::string_view table, std::string_view alias,
             std::string_view key) {
    return then(fmt::format("{0} rocpd_{1} {2} ON {2}.id = {3} AND {2}.guid = main.guid", kind,
                            table, alias, key));
  }

  std::string_view name_;
  std::string columns_;
  std::string from_;
};

std::string entity_views() {
  constexpr std::string_view node =
      "node.id AS nid, node.machine_id, node.system_name, node.hostname, "
      "node.release AS system_release, node.version AS system_version, main.guid";
  return View("processes", "info_process")
             .needs("info_node", "node", "main.nid")
             .select(node)
             .select(
                 "main.ppid, main.pid, main.init, main.start, main.end, main.fini, main.command")
             .sql() +
         View("threads", "info_thread")
             .of_process()
             .needs("info_node", "node", "main.nid")
             .select(node)
             .select("process.ppid, process.pid, main.tid, main.start, main.end, main.name")
             .sql() +
         View("code_objects", "info_code_object")
             .of_process()
             .needs("info_agent", "agent", "main.agent_id")
             .select(
                 "main.id, main.guid, main.nid, process.pid, agent.absolute_index AS "
                 "agent_abs_index")
             .select("main.uri, main.load_base, main.load_size, main.load_delta")
             .select("main.storage_type AS storage_type_str")
             .select_extdata("size", "code_object_size")
             .select_extdata("storage_type")
             .select_extdata("memory_base")
             .select_extdata("memory_size")
             .sql() +
         View("kernel_symbols", "info_kernel_symbol")
             .of_process()
             .select(
                 "main.id, main.guid, main.nid, process.pid, main.code_object_id, main.kernel_name")
             .select("main.display_name, main.kernel_object, main.kernarg_segment_size")
             .select(
                 "main.kernarg_segment_alignment, main.group_segment_size, "
                 "main.private_segment_size")
             .select("main.sgpr_count, main.arch_vgpr_count, main.accum_vgpr_count")
             .select_extdata("size", "kernel_symbol_size")
             .select_extdata("kernel_id")
             .select_extdata("kernel_code_entry_byte_offset")
             .select_extdata("formatted_kernel_name")
             .select_extdata("demangled_kernel_name")
             .select_extdata("truncated_kernel_name")
             .select_extdata("kernel_address.handle", "kernel_address")
             .sql() +
         View("pmc_info", "info_pmc")
             .of_process()
             .needs("info_agent", "agent", "main.agent_id")
             .select(
                 "main.id, main.guid, main.nid, process.pid, agent.absolute_index AS "
                 "agent_abs_index")
             .select("main.is_constant, main.is_derived, main.name, main.description, main.block")
             .select("main.expression")
             .sql();
}

std::string sample_view(std::string_view name, std::string_view times) {
  return View(name, "sample")
      .with_event()
      .needs("track", "track", "main.track_id")
      .on_thread("track")
      .may_have("string", "label", "track.name_id")
      .select("main.id, main.guid, category.string AS category, label.string AS name")
      .select("track.nid, process.pid, thread.tid")
      .select(times)
      .select_event()
      .sql();
}

std::string cpu_views() {
  return View("regions", "region")
             .with_event()
             .on_thread()
             .needs("string", "label", "main.name_id")
             .select("main.id, main.guid, category.string AS category, label.string AS name")
             .select("main.nid, process.pid, thread.tid")
             .select_times()
             .select_event()
             .sql() +
         sample_view("samples", "main.timestamp") +
         sample_view("sample_regions",
                     R"(main.timestamp AS start, main.timestamp AS "END", 0 AS duration)") +
         "CREATE VIEW `regions_and_samples` AS SELECT * FROM regions UNION ALL SELECT * FROM "
         "sample_regions;\n";
}

std::string argument_views() {
  return View("region_args", "region")
             .of_process()
             .then("JOIN rocpd_arg arg ON arg.event_id = main.event_id AND arg.guid = main.guid")
             .select("main.id, main.guid, main.nid, process.pid, arg.type, arg.name, arg.value")
             .sql() +
         View("events_args", "arg")
             .with_event()
             .select("main.event_id, category.string AS category")
             .select("event.stack_id, event.parent_stack_id, event.correlation_id")
             .select("main.position AS arg_position, main.type AS arg_type, main.name AS arg_name")
             .select("main.value AS arg_value, event.call_stack, event.line_info, main.extdata")
             .sql() +
         View("stream_args", "arg")
             .needs("info_stream", "stream", "json_extract(main.extdata, '$.stream_id')")
             .of_process("stream.pid")
             .then("WHERE main.name = 'stream'")
             .select("main.id AS argument_id, main.event_id, main.position AS arg_position")
             .select("main.type AS arg_type, main.value AS arg_value")
             .select_extdata("stream_id")
             .select("stream.nid, process.pid, stream.name AS stream_name, stream.extdata")
             .sql();
}

std::string kernel_views() {
  return View("kernels", "kernel_dispatch")
             .with_event()
             .on_thread()
             .with_queue()
             .needs("info_agent", "agent", "main.agent_id")
             .needs("info_kernel_symbol", "symbol", "main.kernel_id")
             .needs("string", "region", "main.region_name_id")
             .select(
                 "main.id, main.guid, thread.tid, category.string AS category, region.string AS "
                 "region")
             .select("symbol.display_name AS name, main.nid, process.pid")
             .select_agent()
             .select(
                 "symbol.code_object_id, main.kernel_id, main.dispatch_id, main.stream_id, "
                 "main.queue_id")
             .select("queue.name AS queue, stream.name AS stream")
             .select_times()
             .select(
                 "main.grid_size_x AS grid_x, main.grid_size_y AS grid_y, main.grid_size_z AS "
                 "grid_z")
             .select("main.workgroup_size_x AS workgroup_x, main.workgroup_size_y AS workgroup_y")
             .select("main.workgroup_size_z AS workgroup_z")
             .select(
                 "main.group_segment_size AS lds_size, main.private_segment_size AS scratch_size")
             .select(
                 "symbol.arch_vgpr_count AS vgpr_count, symbol.accum_vgpr_count, symbol.sgpr_count")
             .select("symbol.group_segment_size AS static_lds_size")
             .select("symbol.private_segment_size AS static_scratch_size")
             .select_ids()
             .sql() +
         View("pmc_events", "pmc_event")
             .with_dispatch()
             .of_process("dispatch.pid")
             .may_have("info_kernel_symbol", "symbol", "dispatch.kernel_id")
             .select("main.id, main.guid, main.pmc_id, main.event_id, category.string AS category")
             .select("symbol.display_name AS name, dispatch.nid, process.pid, dispatch.dispatch_id")
             .select_times("dispatch")
             .select("pmc.name AS counter_name, main.value AS counter_value")
             .sql() +
         View("counters_collection", "pmc_event")
             .with_dispatch()
             .on_thread("dispatch")
             .needs("info_agent", "agent", "dispatch.agent_id")
             .needs("info_kernel_symbol", "symbol", "dispatch.kernel_id")
             .may_have("string", "region", "dispatch.region_name_id")
             .then("GROUP BY main.guid, dispatch.dispatch_id, pmc.name, dispatch.agent_id")
             .select(
                 "min(main.id) AS id, main.guid, dispatch.dispatch_id, dispatch.kernel_id, "
                 "main.event_id")
             .select("event.correlation_id, event.stack_id, event.parent_stack_id")
             .select("process.pid, thread.tid, dispatch.agent_id")
             .select_agent()
             .select("dispatch.queue_id, grid_size_x, grid_size_y, grid_size_z")
             .select("grid_size_x * grid_size_y * grid_size_z AS grid_size")
             .select("symbol.display_name AS kernel_name, region.string AS kernel_region")
             .select("workgroup_size_x, workgroup_size_y, workgroup_size_z")
             .select("workgroup_size_x * workgroup_size_y * workgroup_size_z AS workgroup_size")
             .select("dispatch.group_segment_size AS lds_block_size")
             .select("dispatch.private_segment_size AS scratch_size")
             .select(
                 "symbol.arch_vgpr_count AS vgpr_count, symbol.accum_vgpr_count, symbol.sgpr_count")
             .select("pmc.name AS counter_name, pmc.symbol AS counter_symbol, pmc.component")
             .select(
                 "pmc.description, pmc.block, pmc.expression, pmc.value_type, pmc.id AS counter_id")
             .select("sum(main.value) AS value, dispatch.start, dispatch.end, pmc.is_constant")
             .select("pmc.is_derived, dispatch.end - dispatch.start AS duration")
             .select(
                 "category.string AS category, dispatch.nid, event.extdata, symbol.code_object_id")
             .sql();
}

std::string memory_views() {
  constexpr std::string_view head =
      "main.id, main.guid, category.string AS category, main.nid, process.pid, thread.tid";
  return View("memory_copies", "memory_copy")
             .with_event()
             .on_thread()
             .with_queue()
             .needs("string", "label", "main.name_id")
             .may_have("string", "region", "main.region_name_id")
             .needs("info_agent", "dst_agent", "main.dst_agent_id")
             .needs("info_agent", "src_agent", "main.src_agent_id")
             .select(head)
             .select_times()
             .select(
                 "label.string AS name, region.string AS region_name, main.stream_id, "
                 "main.queue_id")
             .select("stream.name AS stream_name, queue.name AS queue_name, main.size")
             .select("dst_agent.name AS dst_device")
             .select_agent("dst_agent")
             .select("main.dst_address, src_agent.name AS src_device")
             .select_agent("src_agent")
             .select("main.src_address")
             .select_ids()
             .sql() +
         View("memory_allocations", "memory_allocate")
             .with_event()
             .on_thread()
             .with_queue()
             .may_have("info_agent", "agent", "main.agent_id")
             .select(head)
             .select_times()
             .select("main.type, main.level, agent.name AS agent_name")
             .select_agent()
             .select("main.address, main.size, main.queue_id, queue.name AS queue_name")
             .select("main.stream_id, stream.name AS stream_name")
             .select_ids()
             .sql() +
         View("scratch_memory", "memory_allocate")
             .with_event()
             .on_thread()
             .may_have("info_agent", "agent", "main.agent_id")
             .then("WHERE main.level = 'SCRATCH' ORDER BY main.start")
             .select("main.id, main.guid, main.nid, process.pid, main.type AS operation")
             .select("agent.name AS agent_name")
             .select_agent()
             .select("main.queue_id, thread.tid")
             .select_extdata("flags", "alloc_flags")
             .select_times()
             .select("main.size, main.address, event.correlation_id")
             .select_ids()
             .select("category.string AS category, event.extdata AS event_extdata")
             .sql();
}

// Its times are microseconds.
std::string ranking(std::string_view name, std::string_view spans) {
  return fmt::format(R"(CREATE VIEW `{}` AS
WITH totals (name, calls, ns) AS (SELECT name, count(*), sum(ns) FROM ({}) GROUP BY name)
SELECT name, calls AS total_calls, ns / 1000.0 AS total_duration, ns / calls / 1000.0 AS average,
  ns * 100.0 / (SELECT sum(ns) FROM totals) AS percentage
FROM totals ORDER BY ns DESC;
)",
                     name, spans);
}

std::string summary_views() {
  const auto spans = [](std::string_view table, std::string_view names, std::string_view key,
                        std::string_view name) {
    return fmt::format(
        "\n  SELECT named.{} AS name, span.end - span.start AS ns FROM rocpd_{} span\n"
        "  JOIN rocpd_{} named ON named.id = span.{} AND named.guid = span.guid",
        name, table, names, key);
  };
  const std::string kernels =
      spans("kernel_dispatch", "info_kernel_symbol", "kernel_id", "display_name");
  return ranking("top_kernels", kernels) +
         ranking("top", kernels + " UNION ALL" +
                            spans("memory_copy", "string", "name_id", "string") + " UNION ALL" +
                            spans("region", "string", "name_id", "string")) +
         R"(CREATE VIEW `busy` AS
WITH work (guid, agent_id, first_ns, last_ns) AS (
  SELECT guid, agent_id, start, "end" FROM rocpd_kernel_dispatch UNION ALL
  SELECT guid, dst_agent_id, start, "end" FROM rocpd_memory_copy),
wall (ns) AS (SELECT max(last_ns) - min(first_ns) FROM work)
SELECT work.agent_id, agent.type, sum(last_ns - first_ns) AS GpuTime, wall.ns AS WallTime,
  1.0 * sum(last_ns - first_ns) / wall.ns AS Busy
FROM work, wall JOIN rocpd_info_agent agent ON agent.id = work.agent_id AND agent.guid = work.guid
GROUP BY work.agent_id, work.guid;
)";
}

}  // namespace

std::string views_sql(const Identity& identity) {
  std::string aliases;
  for (size_t i = 0; i < table_count; ++i) {
    aliases += fmt::format("CREATE VIEW `rocpd_{0}` AS SELECT * FROM `rocpd_{0}{1}`;\n",
                           schema_of(static_cast<Table>(i)).name, identity.suffix());
  }
  return aliases + entity_views() + cpu_views() + argument_views() + kernel_views() +
         memory_views() + summary_views();
}

}  // namespace skein::rocpd
