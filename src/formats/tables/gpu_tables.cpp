// What GPUs did.
#include "formats/tables/declaring.hpp"
#include "model/vocabulary.hpp"

namespace skein::tables {
namespace {

void add_gpu_work(Rows& rows, const auto& work, const auto&... more) {
  const Queue& queue = rows.catalog.queues.at(work.queue);
  const Owner& owner = rows.of_process(queue.process);
  rows.add_for(owner, work.id, owner.pid, rows.catalog.devices.at(queue.device).name, queue.name,
               name_of(work.kind), work.name, work.start, work.duration, more...);
}

void gpu_ops(Rows& rows, const Batch& batch) {
  std::unordered_map<std::string_view, Family> families;
  for (const GpuOp& each : batch.gpu_ops) {
    const auto [family, is_new] = families.try_emplace(each.name);
    if (is_new) family->second = family_of(each.kind, each.name);
    const bool is_launched = each.launch.kind != AnchorKind::none;
    add_gpu_work(rows, each, each.bytes, is_launched ? cell_of(each.launch_id) : null,
                 unless_zero(each.batch_id), is_launched ? cell_of(each.launch.start) : null,
                 is_launched ? cell_of(each.launch.duration) : null, name_of(family->second),
                 unless_empty(collective_of_kernel(each.name)));
  }
}

void gpu_ranges(Rows& rows, const Batch& batch) {
  for (const GpuRange& each : batch.gpu_ranges)
    add_gpu_work(rows, each, unless_zero(each.launch_id), each.unfinished);
}

}  // namespace

std::vector<Table> gpu_tables() {
  using enum Type;
  return {
      {"gpu_ops", "Kernels, passes, copies and fills. They are what keeps a GPU busy.",
       owned({column::id,
              column::process,
              {"device", text, "The device's name, as in `devices`"},
              {"queue", text, "The name of the queue or stream"},
              {"kind", text, "`kernel`, `pass`, `copy`, `fill` or `other`"},
              column::name,
              column::start,
              column::duration,
              {"bytes", integer, "What it copied or filled, or 0"},
              {"launch_id", integer, "The zone of the call that sent it, or NULL"},
              {"batch_id", integer, "The batch that it worked for, or NULL"},
              {"launch_start_ns", integer, "When that call began, or NULL"},
              {"launch_dur_ns", integer, "How long that call lasted, or NULL"},
              {"family", text,
               "Its [kind of work](../analysing/diagnosis.md#sections), as told by its name"},
              {"collective", text,
               "The [collective](../analysing/ranks.md) that it belongs to, or NULL"}}),
       Need::all_zones, gpu_ops},
      {"gpu_ranges", "Stretches on a GPU that contain work. They are not busy time themselves.",
       owned({column::id,
              column::process,
              {"device", text, "The device's name, as in `devices`"},
              {"queue", text, "The name of the queue or stream"},
              {"kind", text, "`submit`, `label` or `zone`"},
              column::name,
              column::start,
              column::duration,
              {"launch_id", integer, "The zone of the call that sent it, or NULL"},
              {"unfinished", integer, "1 if it had not ended when the trace did"}}),
       Need::events, gpu_ranges},
  };
}

}  // namespace skein::tables
