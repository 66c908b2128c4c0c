// Allocations and samples, and the call stacks that they name.
#include "formats/tables/declaring.hpp"

namespace skein::tables {
namespace {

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

}  // namespace

std::vector<Table> stack_tables() {
  using enum Type;
  return {
      {"allocations",
       "One row for each block of memory. A row with the address 0 may stand for all that was "
       "allocated before the trace.",
       owned({column::process,
              {"thread", integer, "The id of the thread that allocated it"},
              {"pool", text, "The heap or device that it came from"},
              {"address", integer, "Where it lay"},
              {"bytes", integer, "Its size"},
              {"alloc_ns", integer, "When it was allocated"},
              {"free_ns", integer, "When it was freed, or NULL if the trace shows no free"},
              {"stack_id", integer, "Its call stack in `stacks`, or NULL"},
              {"zone_id", integer, "The innermost zone around the allocation, or NULL"},
              {"weight", integer,
               "The bytes that it stands for, which is the column to sum. It equals `bytes` unless "
               "the pool is sampled"},
              {"at_peak", integer, "1 if it was live at its pool's peak"},
              {"temporary", integer,
               "1 if it counts as [temporary](../recording/memory.md#the-report)"}}),
       Need::blocks, allocations},
      {"samples", "One row for each sample of a running thread.",
       owned({column::process,
              column::thread,
              column::time,
              {"stack_id", integer, "Its call stack in `stacks`, or NULL"},
              {"period_ns", integer, "The CPU time that it stands for"},
              {"thread_name", text, "The thread's name at that time"}}),
       Need::events, samples},
      {"cpu_waits", "Stretches in which a sampled thread did not run.",
       owned({column::process,
              column::thread,
              column::start,
              column::duration,
              {"preempted", integer, "1 if it was ready to run, and 0 if it was blocked"}}),
       Need::events, cpu_waits},
      {"stacks",
       "One row for each frame of each call stack.",
       {{"stack_id", integer, "Shared by the frames of one stack"},
        {"depth", integer, "0 for the innermost"},
        {"function", text, "The function's name"},
        {"file", text, "Its source file, or NULL"},
        {"line", integer, "The line there, or NULL"},
        {"module", text, "The program or library, or NULL"},
        {"inlined", integer, "1 if it was inlined into the next frame"}},
       Need::events,
       note_stacks,
       stacks},
  };
}

}  // namespace skein::tables
