// Allocations and samples, and the call stacks that they name.
#include "tables/declaring.hpp"

namespace skein::tables {
namespace {

constexpr auto stack_column =
    shared("stack_id", Type::integer, "Its call stack in `stacks`, or NULL",
           [](const auto& row) { return unless_zero(row->stack); });
constexpr auto sampled_thread =
    shared("thread", Type::integer, "The thread's id", [](const auto& row) { return row->tid; });

struct FrameRow {
  Key stack;
  size_t depth;
  const Frame* frame;
  const CallStacks* code;

  const Frame& operator*() const { return *frame; }
};

std::vector<FrameRow> all_frames(const Portion& portion, Context& context) {
  const CallStacks& code = context.catalog.code;
  std::vector<FrameRow> rows;
  for (const Stack& stack : portion.rows<Stack>()) {
    size_t depth = 0;
    for (const Frame* frame : code.frames_of(StackId{stack.key}))
      rows.push_back({stack.key, depth++, frame, &code});
  }
  return rows;
}

}  // namespace

std::vector<Table> stack_tables() {
  using enum Type;
  using Block = MemoryBlock;
  return {
      table("allocations",
            "One row for each block of memory. A row with the address 0 may stand for all that was "
            "allocated before the trace.",
            each<Block>,
            {column::process,
             {"thread", integer, "The id of the thread that allocated it", column::tid_of},
             {"pool", text, "The heap or device that it came from", &Block::pool},
             {"address", integer, "Where it lay", &Block::address},
             {"bytes", integer, "Its size", &Block::bytes},
             {"alloc_ns", integer, "When it was allocated", &Block::allocated},
             {"free_ns", integer, "When it was freed, or NULL if the trace shows no free",
              &Block::freed},
             stack_column,
             {"zone_id", integer, "The innermost zone around the allocation, or NULL",
              or_null(&Block::zone_id)},
             {"weight", integer,
              "The bytes that it stands for, which is the column to sum. It equals `bytes` unless "
              "the pool is sampled",
              &Block::weight},
             {"at_peak", integer, "1 if it was live at its pool's peak", &Block::is_at_peak},
             {"temporary", integer,
              "1 if it counts as [temporary](../recording/memory.md#the-report)",
              &Block::is_temporary},
             column::rank,
             column::process_key}),
      table("allocator_calls", "The calls that the blocks of `allocations` are worked out from.",
            each<Allocation>,
            {column::process,
             column::thread,
             {"kind", text, "`allocate`, `free`, `reallocate` or `reclaim`", column::kind_word},
             {"name", text, "The pool", &Allocation::pool},
             column::start,
             column::duration,
             {"address", integer, "Where the block lay", &Allocation::address},
             {"bytes", integer, "Its size. A free may have 0", &Allocation::bytes},
             column::rank,
             column::process_key,
             column::args,
             // SQL has no unsigned numbers.
             for_csv("address", integer,
                     [](const auto& row) {
                       return row.context->arena.copy(digits_of(row->address));
                     })}),
      table("samples", "One row for each sample of a running thread.", each<CpuSample>,
            {column::process,
             sampled_thread,
             column::time,
             stack_column,
             {"period_ns", integer, "The CPU time that it stands for", &CpuSample::period},
             {"thread_name", text, "The thread's name at that time", &CpuSample::thread_name},
             column::rank,
             column::process_key,
             {"count", integer,
              "How many samples it stands for: more than 1 where a long run was thinned, and 0 for "
              "running time that no sample caught",
              &CpuSample::count},
             {"cycles", integer,
              "The thread's [cycles](../recording/sampling.md#hardware-counters) since its last "
              "row that has any, or NULL",
              or_null(&CpuSample::cycles)},
             {"instructions", integer, "Likewise", or_null(&CpuSample::instructions)},
             {"cache_misses", integer, "Likewise", or_null(&CpuSample::cache_misses)}}),
      table("cpu_waits", "Stretches in which a sampled thread did not run.", each<CpuWait>,
            {column::process,
             sampled_thread,
             column::start,
             column::duration,
             {"preempted", integer, "1 if it was ready to run, and 0 if it was blocked",
              &CpuWait::preempted},
             column::rank,
             column::process_key,
             stack_column,
             {"reason", text,
              "`lock`, `condition`, `sleep`, `disk`, `network`, `pipe`, `child`, `gpu`, `gil`, "
              "`preempted`, `other` or `unknown`",
              [](const auto& row) { return name_of(row->reason()); }},
             {"object", text, "What it waited for, such as a path, a peer or a lock, or NULL",
              [](const auto& row) { return unless_empty(row->object); }},
             {"call", text, "The system call, or NULL",
              [](const auto& row) { return unless_empty(row->call); }},
             {"awaited_thread", integer,
              "The id of the thread that had to end it, such as a lock's holder, or NULL",
              or_null(&CpuWait::awaited_tid)},
             {"switches", integer,
              "How often the thread left its processor. It is 0 for a later piece of a long wait",
              &CpuWait::switches},
             {"estimated", integer,
              "1 if its edges or its reason are [estimates](../recording/waits.md#what-is-exact)",
              &CpuWait::is_estimate},
             {"thread_name", text, "The thread's name at that time", &CpuWait::thread_name}}),
      table("stacks", "One row for each frame of each call stack.", all_frames,
            {{"stack_id", integer, "Shared by the frames of one stack",
              [](const auto& row) { return row.stack; }},
             {"depth", integer, "0 for the innermost", [](const auto& row) { return row.depth; }},
             {"function", text, "The function's name", &Frame::function},
             {"file", text, "Its source file, or NULL",
              [](const auto& row) { return unless_empty(row.frame->file); }},
             {"line", integer, "The line there, or NULL", or_null(&Frame::line)},
             {"module", text, "The program, library or Python file, or NULL",
              [](const auto& row) { return unless_empty(row.code->module_of(*row)); }},
             {"inlined", integer, "1 if it was inlined into the next frame",
              [](const auto& row) { return row.frame->inlined_into != 0; }},
             {"language", text, "`python` for a frame of Python, and otherwise NULL",
              [](const auto& row) {
                return unless_empty(row.frame->language == Language::python ? "python" : "");
              }}}),
  };
}

}  // namespace skein::tables
