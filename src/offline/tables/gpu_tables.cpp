// What GPUs did.
#include "model/operator_work.hpp"
#include "model/values.hpp"
#include "tables/declaring.hpp"

namespace skein::tables {
namespace {

constexpr auto device_column =
    shared("device", Type::text, "The device's name, as in `devices`", [](const auto& row) {
      const Catalog& catalog = row.context->catalog;
      return std::string_view(catalog.devices.at(catalog.queues.at(row->queue).device).name);
    });
constexpr auto queue_column =
    shared("queue", Type::text, "The name of the queue or stream", [](const auto& row) {
      return std::string_view(row.context->catalog.queues.at(row->queue).name);
    });

Cell if_launched(const GpuOp& op, auto value) {
  return op.launch.kind != AnchorKind::none ? cell_of(value) : Cell();
}

}  // namespace

std::vector<Table> gpu_tables() {
  using enum Type;
  return {
      table("gpu_ops", "Kernels, passes, copies and fills. They are what keeps a GPU busy.",
            each<GpuOp>,
            {column::id,
             column::process,
             device_column,
             queue_column,
             {"kind", text, "`kernel`, `pass`, `copy`, `fill` or `other`", column::kind_word},
             column::name,
             column::start,
             column::duration,
             {"bytes", integer, "What it copied or filled, the size of a collective, or 0",
              &GpuOp::bytes},
             {"launch_id", integer, "The zone of the call that sent it, or NULL",
              [](const auto& row) { return if_launched(*row, row->launch_id); }},
             {"batch_id", integer, "The batch that it worked for, or NULL",
              or_null(&GpuOp::batch_id)},
             {"launch_start_ns", integer, "When that call began, or NULL",
              [](const auto& row) { return if_launched(*row, row->launch.start); }},
             {"launch_dur_ns", integer, "How long that call lasted, or NULL",
              [](const auto& row) { return if_launched(*row, row->launch.duration); }},
             {"family", text,
              "Its [kind of work](../analysing/gpu-time.md#sections), as told by its name",
              [](const auto& row) { return name_of(row.context->family_of(*row)); }},
             {"collective", text,
              "The [collective](../analysing/ranks.md) that it belongs to, or NULL",
              [](const auto& row) { return unless_empty(collective_of_kernel(row->name)); }},
             column::rank,
             column::process_key,
             {"flops", integer,
              "Its [floating-point operations](../analysing/gpu-time.md#efficiency), or NULL",
              [](const auto& row) { return cell_of(integer_of(row->args, flops_argument)); }},
             {"stack_id", integer,
              "The [call stack of its launch](../recording/sources.md#stacks-of-launches) in "
              "`stacks`, or NULL",
              [](const auto& row) { return unless_zero(row->stack); }},
             {"capture_id", integer, "The zone of the call that put it into a graph, or NULL",
              [](const auto& row) {
                return unless_zero(row->capture.kind == AnchorKind::none ? 0 : row->capture_id);
              }},
             {"awaited_id", integer,
              "The operation on another queue that it was told to wait for, or NULL. Of several, "
              "this is the last to end, and `links` has all",
              or_null(&GpuOp::awaited_id)},
             column::args}),
      table("gpu_ranges",
            "Stretches on a GPU that contain work. They are not busy time themselves.",
            each<GpuRange>,
            {column::id,
             column::process,
             device_column,
             queue_column,
             {"kind", text, "`submit`, `label`, `zone`, or `fault` while kernels wait for memory",
              column::kind_word},
             column::name,
             column::start,
             column::duration,
             {"launch_id", integer, "The zone of the call that sent it, or NULL",
              or_null(&GpuRange::launch_id)},
             {"unfinished", integer, "1 if it had not ended when the trace did",
              &GpuRange::unfinished},
             column::rank,
             column::process_key,
             column::args}),
  };
}

}  // namespace skein::tables
