// Which column of rocpd each field of an entity is. The writer and the reader both follow it.
#pragma once

#include <concepts>
#include <skein/writer_types.hpp>

namespace skein::api {

namespace types = writer_types;

template <class Given, class Type>
concept Is = std::same_as<std::remove_const_t<Given>, Type>;

// Each calls column(name, field) for all fields but those that refer to other entities.
void describe(Is<types::node_info_t> auto& e, auto&& column) {
  column("hash", e.hash);
  column("machine_id", e.machine_id);
  column("system_name", e.system_name);
  column("hostname", e.hostname);
  column("release", e.release);
  column("version", e.version);
  column("hardware_name", e.hardware_name);
  column("domain_name", e.domain_name);
}

void describe(Is<types::process_info_t> auto& e, auto&& column) {
  column("ppid", e.ppid);
  column("pid", e.pid);
  column("init", e.init);
  column("fini", e.fini);
  column("start", e.start);
  column("end", e.end);
  column("command", e.command);
  column("environment", e.environment);
  column("extdata", e.extdata);
}

void describe(Is<types::agent_info_t> auto& e, auto&& column) {
  column("type", e.unique_id.agent_type);
  column("type_index", e.unique_id.type_index);
  column("absolute_index", e.absolute_index);
  column("logical_index", e.logical_index);
  column("uuid", e.uuid);
  column("name", e.name);
  column("model_name", e.model_name);
  column("vendor_name", e.vendor_name);
  column("product_name", e.product_name);
  column("user_name", e.user_name);
  column("extdata", e.extdata);
}

void describe(Is<types::pmc_info_t> auto& e, auto&& column) {
  column("name", e.unique_id.name);
  column("target_arch", e.target_arch);
  column("event_code", e.event_code);
  column("instance_id", e.instance_id);
  column("symbol", e.symbol);
  column("description", e.description);
  column("long_description", e.long_description);
  column("component", e.component);
  column("units", e.units);
  column("value_type", e.value_type);
  column("block", e.block);
  column("expression", e.expression);
  column("is_constant", e.is_constant);
  column("is_derived", e.is_derived);
  column("extdata", e.extdata);
}

void describe(Is<types::thread_info_t> auto& e, auto&& column) {
  column("ppid", e.parent_process_id);
  column("tid", e.thread_id);
  column("name", e.name);
  column("start", e.start);
  column("end", e.end);
  column("extdata", e.extdata);
}

template <class Entity>
requires Is<Entity, types::stream_info_t> || Is<Entity, types::queue_info_t> ||
    Is<Entity, types::track_info_t>
void describe(Entity& e, auto&& column) {
  column("name", e.name);
  column("extdata", e.extdata);
}

void describe(Is<types::code_object_info_t> auto& e, auto&& column) {
  column("uri", e.uri);
  column("load_base", e.load_base);
  column("load_size", e.load_size);
  column("load_delta", e.load_delta);
  column("storage_type", e.storage_type);
  column("extdata", e.extdata);
}

void describe(Is<types::kernel_symbol_info_t> auto& e, auto&& column) {
  column("kernel_name", e.name);
  column("display_name", e.display_name);
  column("kernel_object", e.kernel_object);
  column("kernarg_segment_size", e.kernarg_segment_size);
  column("kernarg_segment_alignment", e.kernarg_segment_alignment);
  column("group_segment_size", e.group_segment_size);
  column("private_segment_size", e.private_segment_size);
  column("sgpr_count", e.sgpr_count);
  column("arch_vgpr_count", e.arch_vgpr_count);
  column("accum_vgpr_count", e.accum_vgpr_count);
  column("extdata", e.extdata);
}

// Calls pair(field, member) for the figures of a dispatch and of its row.
void pair_figures(auto& data, auto& row, auto&& pair) {
  pair(data.dispatch_id, row.dispatch_id);
  pair(data.private_segment_size, row.private_segment_size);
  pair(data.group_segment_size, row.group_segment_size);
  pair(data.workgroup_size_x, row.workgroup[0]);
  pair(data.workgroup_size_y, row.workgroup[1]);
  pair(data.workgroup_size_z, row.workgroup[2]);
  pair(data.grid_size_x, row.grid[0]);
  pair(data.grid_size_y, row.grid[1]);
  pair(data.grid_size_z, row.grid[2]);
}

}  // namespace skein::api
