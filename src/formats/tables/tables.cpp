#include "formats/tables/tables.hpp"

#include "model/phases.hpp"
#include "model/vocabulary.hpp"

namespace skein::tables {
namespace {

constexpr std::monostate null;

Cell unless_zero(auto number) {
  return number == decltype(number){} ? Cell() : cell_of(number);
}

Cell unless_empty(std::string_view text) {
  return text.empty() ? Cell() : text;
}

void trace(Rows& rows, const Batch& /*batch*/) {
  const TraceInfo& info = rows.catalog.info;
  rows.add(info.start, info.end - info.start, unless_zero(info.unix_offset), info.host,
           info.command, name_of(info.state));
}

void processes(Rows& rows, const Batch& /*batch*/) {
  for (const Process& each : rows.catalog.processes) {
    const bool has_status = each.ending == Ending::exited || each.ending == Ending::signaled;
    rows.add_for(rows.of_process(each.key), each.pid, unless_zero(each.parent_pid), each.name,
                 each.command, each.start, each.end - each.start, name_of(each.ending),
                 has_status ? cell_of(each.status) : null);
  }
}

void threads(Rows& rows, const Batch& /*batch*/) {
  for (const Thread& each : rows.catalog.threads) {
    const Owner& owner = rows.of_process(each.process);
    rows.add_for(owner, owner.pid, each.tid, each.name, each.start, each.end - each.start);
  }
}

void devices(Rows& rows, const Batch& /*batch*/) {
  for (const Device& each : rows.catalog.devices) rows.add(each.name, each.api, each.clock_error);
}

void zones(Rows& rows, const Batch& batch) {
  std::vector<Cell> collectives;
  collectives.reserve(batch.sites.size());
  for (const Site& site : batch.sites)
    collectives.push_back(unless_empty(collective_of_zone(site.name)));
  batch.for_each_run([&](Key thread, std::span<const Zone> run) {
    const Owner owner = rows.of_thread(thread);
    for (const Zone& each : run) {
      if (each.continues) continue;
      const Site& site = batch.sites[each.site];
      rows.add_for(owner, each.id, owner.pid, owner.tid, site.name, site.category, each.start,
                   each.duration, each.self, each.depth, unless_zero(each.parent), each.unfinished,
                   unless_empty(site.file), unless_zero(site.line), collectives[each.site]);
    }
  });
}

void async_zones(Rows& rows, const Batch& batch) {
  for (const AsyncZone& each : batch.async_zones) {
    const Owner owner = rows.of_thread(each.thread);
    rows.add_for(owner, each.id, owner.pid, owner.tid, each.site.name, each.site.category,
                 each.start, each.duration, each.unfinished);
  }
}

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

void marks(Rows& rows, const Batch& batch) {
  for (const Mark& each : batch.marks) {
    const Owner owner = rows.of_thread(each.thread);
    rows.add_for(owner, each.id, owner.pid, owner.tid, name_of(each.kind), each.site.name,
                 each.site.category, each.time);
  }
}

void counters(Rows& rows, const Batch& batch) {
  for (const CounterSample& each : batch.counters) {
    const Owner& owner = rows.of_process(rows.catalog.process_of(each).key);
    rows.add_for(owner, owner.pid, each.name, each.time, each.value);
  }
}

void allocations(Rows& rows, const Batch& batch) {
  for (const MemoryBlock& each : batch.blocks) {
    const Owner owner = rows.of_thread(each.thread);
    rows.add_for(owner, owner.pid, owner.tid, each.pool, each.address, each.bytes, each.allocated,
                 each.freed, unless_zero(each.stack), unless_zero(each.zone_id), each.weight,
                 each.is_at_peak, each.is_temporary);
  }
}

void samples(Rows& rows, const Batch& batch) {
  for (const CpuSample& each : batch.cpu_samples) {
    const Owner& owner = rows.of_process(each.process);
    rows.add_for(owner, owner.pid, each.tid, each.time, unless_zero(each.stack), each.period,
                 each.thread_name);
  }
}

void cpu_waits(Rows& rows, const Batch& batch) {
  for (const CpuWait& each : batch.cpu_waits) {
    const Owner& owner = rows.of_process(each.process);
    rows.add_for(owner, owner.pid, each.tid, each.start, each.duration, each.preempted);
  }
}

void note_stacks(Rows& rows, const Batch& batch) {
  for (const Allocation& each : batch.allocations) rows.stacks.insert(each.stack);
  for (const CpuSample& each : batch.cpu_samples) rows.stacks.insert(each.stack);
}

void stacks(Rows& rows, const Findings& /*findings*/) {
  const CallStacks& code = rows.catalog.code;
  rows.stacks.erase(StackId{});
  for (const StackId stack : rows.stacks) {
    int64_t depth = 0;
    for (const Frame* frame : code.frames_of(stack)) {
      rows.add(stack, depth++, frame->function, unless_empty(frame->file), unless_zero(frame->line),
               unless_empty(code.module_of(*frame)), frame->inlined_into != 0);
    }
  }
}

void requests(Rows& rows, const Batch& batch) {
  for (const Request& each : batch.requests) {
    const Owner owner = rows.of_thread(each.thread);
    const Phases phases(each);
    rows.add_for(owner, each.id, unless_zero(each.parent_id), each.model, each.version, each.start,
                 phases[Phase::latency].value_or(each.duration), phases[Phase::queue],
                 phases[Phase::compute], each.gpu, owner.pid, each.number,
                 unless_empty(each.caller_id), each.unfinished || each.clipped, each.cancelled);
  }
}

void request_activities(Rows& rows, const Batch& batch) {
  for (const Request& request : batch.requests) {
    for (const RequestActivity& each : request.activities)
      rows.add_for(rows.of_thread(request.thread), request.id, each.name, each.time);
  }
}

void batches(Rows& rows, const Batch& batch) {
  for (const RequestBatch& each : batch.request_batches) {
    const Owner owner = rows.of_thread(each.thread);
    rows.add_for(owner, each.id, owner.pid, each.name, each.start, each.duration,
                 each.members.size(), each.gpu, each.inferred);
  }
}

void batch_members(Rows& rows, const Batch& batch) {
  for (const RequestBatch& whole : batch.request_batches) {
    for (const BatchMember& each : whole.members)
      rows.add_for(rows.of_thread(whole.thread), whole.id, unless_zero(each.request_id),
                   each.weight, each.gpu);
  }
}

void args(Rows& rows, const Batch& batch) {
  const auto add = [&](EventId id, Args all) {
    for (const Arg& arg : all) rows.add(id, arg.key, arg.value);
  };
  for (const Zone& zone : batch.zones) {
    if (!zone.continues) add(zone.id, batch.args_of(zone));
  }
  for (const AsyncZone& each : batch.async_zones) add(each.id, each.args);
  for (const Mark& each : batch.marks) add(each.id, each.args);
  for (const GpuOp& each : batch.gpu_ops) add(each.id, each.args);
  for (const GpuRange& each : batch.gpu_ranges) add(each.id, each.args);
}

void links(Rows& rows, const Batch& batch) {
  for (const Link& each : batch.links) rows.add(each.from_id, each.to_id);
}

void gaps(Rows& rows, const Batch& batch) {
  for (const Gap& each : batch.gaps) {
    const Owner owner = each.thread == 0 ? Owner() : rows.of_thread(each.thread);
    rows.add(unless_zero(owner.pid), unless_zero(owner.tid), name_of(each.kind), each.start,
             each.duration, each.events, owner.rank, unless_zero(owner.key));
  }
}

void findings(Rows& rows, const Findings& all) {
  for (const Finding& each : all.all()) rows.add(each.kind, each.count, each.detail);
}

// A column is an integer unless its name is followed by ":t" for text, ":n" for any number, or
// ":a".
std::vector<Column> columns(std::string_view list) {
  std::vector<Column> all;
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(' '));
    Column& column = all.emplace_back(Column{word.substr(0, word.find(':'))});
    if (word.ends_with(":t")) column.type = Type::text;
    if (word.ends_with(":n")) column.type = Type::number;
    if (word.ends_with(":a")) column.type = Type::any;
    list.remove_prefix(std::min(word.size() + 1, list.size()));
  }
  return all;
}

std::vector<Column> owned(std::string_view list) {
  std::vector<Column> all = columns(list);
  all.insert(all.end(), {{"rank"}, {"process_key"}});
  return all;
}

}  // namespace

std::optional<size_t> Table::index_of(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  return found == columns.end() ? std::nullopt : std::optional<size_t>(found - columns.begin());
}

const std::vector<Table>& all_tables() {
  using enum Need;
  // GPU work and requests need the zones that launched them, and findings need everything.
  static const std::vector<Table> all = {
      {"trace", columns("start_ns dur_ns unix_offset_ns host:t command:t state:t"), catalog, trace},
      {"processes", owned("process parent name:t command:t start_ns dur_ns ending:t status"),
       catalog, processes},
      {"threads", owned("process thread name:t start_ns dur_ns"), catalog, threads},
      {"devices", columns("device:t api:t clock_error_ns"), catalog, devices},
      {"zones",
       owned("id process thread name:t category:t start_ns dur_ns self_ns depth parent_id "
             "unfinished file:t line collective:t"),
       own_zones, zones},
      {"async_zones", owned("id process thread name:t category:t start_ns dur_ns unfinished"),
       events, async_zones},
      {"gpu_ops",
       owned("id process device:t queue:t kind:t name:t start_ns dur_ns bytes launch_id batch_id "
             "launch_start_ns launch_dur_ns family:t collective:t"),
       all_zones, gpu_ops},
      {"gpu_ranges",
       owned("id process device:t queue:t kind:t name:t start_ns dur_ns launch_id unfinished"),
       events, gpu_ranges},
      {"marks", owned("id process thread kind:t name:t category:t time_ns"), events, marks},
      {"counters", owned("process name:t time_ns value:n"), events, counters},
      {"allocations",
       owned("process thread pool:t address bytes alloc_ns free_ns stack_id zone_id weight at_peak "
             "temporary"),
       blocks, allocations},
      {"samples", owned("process thread time_ns stack_id period_ns thread_name:t"), events,
       samples},
      {"cpu_waits", owned("process thread start_ns dur_ns preempted"), events, cpu_waits},
      {"stacks", columns("stack_id depth function:t file:t line module:t inlined"), events,
       note_stacks, stacks},
      {"requests",
       owned("id parent_id model:t version start_ns dur_ns queue_ns compute_ns gpu_ns process "
             "number caller_id:t unfinished cancelled"),
       all_zones, requests},
      {"request_activities", owned("request_id name:t time_ns"), events, request_activities},
      {"batches", owned("id process name:t start_ns dur_ns members gpu_ns inferred"), all_zones,
       batches},
      {"batch_members", owned("batch_id request_id weight gpu_ns"), all_zones, batch_members},
      {"args", columns("event_id key:t value:a"), all_zones, args},
      {"links", columns("from_id to_id"), all_zones, links},
      {"gaps", owned("process thread kind:t start_ns dur_ns events"), events, gaps},
      {"findings", columns("kind:t count detail:t"), blocks,
       [](Rows& /*rows*/, const Batch& /*batch*/) {}, findings},
  };
  return all;
}

}  // namespace skein::tables
