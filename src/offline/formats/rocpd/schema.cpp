#include "formats/rocpd/schema.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "formats/rocpd/sqlite.hpp"

namespace skein::rocpd {
namespace {

constexpr std::string_view text_type = "TEXT";
constexpr std::string_view integer = "INTEGER";
constexpr std::string_view bigint = "BIGINT";
constexpr std::string_view required_text = "TEXT NOT NULL";
constexpr std::string_view required_integer = "INTEGER NOT NULL";
constexpr std::string_view required_bigint = "BIGINT NOT NULL";
constexpr std::string_view empty_text = R"(TEXT DEFAULT "")";
constexpr std::string_view json_type = R"(JSONB DEFAULT "{}" NOT NULL)";

std::vector<TableSchema> all_tables() {
  const Column node = {"nid", required_integer, Table::node};
  const Column process = {"pid", required_integer, Table::process};
  const Column thread = {"tid", integer, Table::thread};
  const Column agent = {"agent_id", integer, Table::agent};
  const Column queue = {"queue_id", integer, Table::queue};
  const Column stream = {"stream_id", integer, Table::stream};
  const Column event = {"event_id", integer, Table::event};
  const Column name = {"name_id", required_integer, Table::string};
  const Column region = {"region_name_id", integer, Table::string};
  const Column start = {"start", required_bigint};
  const Column end = {"end", required_bigint};
  const Column extdata = {"extdata", json_type};
  const std::vector<std::string_view> agent_types = {"CPU", "GPU", "NIC"};
  const auto required = [](Column column) {
    column.definition = required_integer;
    return column;
  };

  return {
      {"metadata", {{"tag", required_text}, {"value", required_text}}},
      {"string", {{"string", "TEXT NOT NULL UNIQUE ON CONFLICT ABORT"}}},
      {"info_node",
       {{"hash", "BIGINT NOT NULL UNIQUE"},
        {"machine_id", "TEXT NOT NULL UNIQUE"},
        {"system_name", text_type},
        {"hostname", text_type},
        {"release", text_type},
        {"version", text_type},
        {"hardware_name", text_type},
        {"domain_name", text_type}}},
      {"info_process",
       {node,
        {"ppid", integer},
        {"pid", required_integer},
        {"init", bigint},
        {"fini", bigint},
        {"start", bigint},
        {"end", bigint},
        {"command", text_type},
        {"environment", json_type},
        extdata}},
      {"info_thread",
       {node,
        {"ppid", integer},
        process,
        {"tid", required_integer},
        {"name", text_type},
        {"start", bigint},
        {"end", bigint},
        extdata}},
      {"info_agent",
       {node,
        process,
        {"type", text_type, {}, agent_types},
        {"absolute_index", integer},
        {"logical_index", integer},
        {"type_index", integer},
        {"uuid", integer},
        {"name", text_type},
        {"model_name", text_type},
        {"vendor_name", text_type},
        {"product_name", text_type},
        {"user_name", text_type},
        extdata}},
      {"info_queue", {node, process, {"name", text_type}, extdata}},
      {"info_stream", {node, process, {"name", text_type}, extdata}},
      {"info_pmc",
       {node,
        process,
        agent,
        {"target_arch", text_type, {}, agent_types},
        {"event_code", "INT"},
        {"instance_id", integer},
        {"name", required_text},
        {"symbol", required_text},
        {"description", text_type},
        {"long_description", empty_text},
        {"component", text_type},
        {"units", empty_text},
        {"value_type", text_type, {}, {"ABS", "ACCUM", "RELATIVE"}},
        {"block", text_type},
        {"expression", text_type},
        {"is_constant", integer},
        {"is_derived", integer},
        extdata}},
      {"info_code_object",
       {node,
        process,
        agent,
        {"uri", text_type},
        {"load_base", bigint},
        {"load_size", bigint},
        {"load_delta", bigint},
        {"storage_type", text_type, {}, {"FILE", "MEMORY"}},
        extdata}},
      {"info_kernel_symbol",
       {node,
        process,
        {"code_object_id", required_integer, Table::code_object},
        {"kernel_name", text_type},
        {"display_name", text_type},
        {"kernel_object", integer},
        {"kernarg_segment_size", integer},
        {"kernarg_segment_alignment", integer},
        {"group_segment_size", integer},
        {"private_segment_size", integer},
        {"sgpr_count", integer},
        {"arch_vgpr_count", integer},
        {"accum_vgpr_count", integer},
        extdata}},
      {"track",
       {node,
        {"pid", integer, Table::process},
        thread,
        {"name_id", integer, Table::string},
        extdata}},
      {"event",
       {{"category_id", integer, Table::string},
        {"stack_id", integer},
        {"parent_stack_id", integer},
        {"correlation_id", integer},
        {"call_stack", json_type},
        {"line_info", json_type},
        extdata}},
      {"arg",
       {required(event),
        {"position", required_integer},
        {"type", required_text},
        {"name", required_text},
        {"value", text_type},
        extdata}},
      {"pmc_event",
       {event,
        {"pmc_id", required_integer, Table::pmc},
        {"value", "REAL DEFAULT 0.0"},
        {"extdata", R"(JSONB DEFAULT "{}")"}}},
      {"region", {node, process, required(thread), start, end, name, event, extdata}},
      {"sample",
       {{"track_id", required_integer, Table::track},
        {"timestamp", required_bigint},
        event,
        extdata}},
      {"kernel_dispatch",
       {node,
        process,
        thread,
        required(agent),
        {"kernel_id", required_integer, Table::kernel_symbol},
        {"dispatch_id", required_integer},
        required(queue),
        required(stream),
        start,
        end,
        {"private_segment_size", integer},
        {"group_segment_size", integer},
        {"workgroup_size_x", required_integer},
        {"workgroup_size_y", required_integer},
        {"workgroup_size_z", required_integer},
        {"grid_size_x", required_integer},
        {"grid_size_y", required_integer},
        {"grid_size_z", required_integer},
        region,
        event,
        extdata}},
      {"memory_copy",
       {node,
        process,
        thread,
        start,
        end,
        name,
        {"dst_agent_id", integer, Table::agent},
        {"dst_address", integer},
        {"src_agent_id", integer, Table::agent},
        {"src_address", integer},
        {"size", required_integer},
        queue,
        stream,
        region,
        event,
        extdata}},
      {"memory_allocate",
       {node,
        process,
        thread,
        agent,
        {"type", text_type, {}, {MemoryCall::types.begin(), MemoryCall::types.end()}},
        {"level", text_type, {}, {"REAL", "VIRTUAL", "SCRATCH"}},
        start,
        end,
        {"address", integer},
        {"size", required_integer},
        queue,
        stream,
        event,
        extdata}},
  };
}

std::string check_of(const Column& column, int patch_version) {
  std::string values;
  for (const std::string_view value : column.allowed) {
    if (value != "NIC" || patch_version > 0)
      values += fmt::format("{}'{}'", values.empty() ? "" : ", ", value);
  }
  return values.empty() ? "" : fmt::format(R"( CHECK ("{}" IN ({})))", column.name, values);
}

// In the order of the columns, but for one pair in each of three tables.
std::vector<Column> foreign_keys(Table table) {
  std::vector<Column> keys = schema_of(table).columns;
  std::erase_if(keys, [](const Column& column) { return !column.refers_to; });
  if (table == Table::pmc_event) std::swap(keys[0], keys[1]);
  if (table == Table::copy || table == Table::memory_call) {
    const auto queue = std::ranges::find(keys, "queue_id", &Column::name);
    std::iter_swap(queue, queue + 1);
  }
  return keys;
}

}  // namespace

bool Column::allows(std::string_view value) const {
  return allowed.empty() || std::ranges::find(allowed, value) != allowed.end();
}

const Column* TableSchema::find(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

const TableSchema& schema_of(Table table) {
  static const std::vector<TableSchema> tables = all_tables();
  return tables[static_cast<size_t>(table)];
}

std::string Identity::suffix() const {
  std::string suffix = "_" + guid;
  for (char& c : suffix) {
    const bool is_plain =
        (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (!is_plain) c = '_';
  }
  return suffix;
}

std::string random_guid() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:04x}{:08x}", random(), random() >> 16,
                     random() >> 20, random() >> 20, random() >> 16, random());
}

std::string tables_sql(const Identity& identity) {
  const std::string suffix = identity.suffix();
  std::string sql;
  for (size_t i = 0; i < table_count; ++i) {
    const auto table = static_cast<Table>(i);
    sql += fmt::format(
        "CREATE TABLE `rocpd_{}{}` (\n  \"id\" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT",
        schema_of(table).name, suffix);
    if (table != Table::metadata)
      sql += fmt::format(",\n  \"guid\" TEXT DEFAULT {} NOT NULL", quoted_name(identity.guid));
    for (const Column& column : schema_of(table).columns) {
      sql += fmt::format(",\n  \"{}\" {}{}", column.name, column.definition,
                         check_of(column, identity.patch_version));
    }
    for (const Column& key : foreign_keys(table)) {
      sql += fmt::format(",\n  FOREIGN KEY ({}) REFERENCES `rocpd_{}{}` (id) ON UPDATE CASCADE",
                         key.name, schema_of(*key.refers_to).name, suffix);
    }
    sql += "\n);\n";
  }
  return sql;
}

}  // namespace skein::rocpd
