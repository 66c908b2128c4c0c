// What the trace is of, and what it lacks.
#include "formats/tables/declaring.hpp"
#include "model/finding_kinds.hpp"

namespace skein::tables {
namespace {

void trace(Rows& rows, const Batch& /*batch*/) {
  const TraceInfo& info = rows.catalog.info;
  rows.add(info.start, info.end - info.start, info.has_date() ? cell_of(info.unix_offset) : null,
           info.host, info.command, name_of(info.state));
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

void gaps(Rows& rows, const Batch& batch) {
  for (const Gap& each : batch.gaps) {
    const Owner owner = each.thread == 0 ? Owner() : rows.of_thread(each.thread);
    rows.add(unless_zero(owner.pid), unless_zero(owner.tid), name_of(each.kind), each.start,
             each.duration, each.events, owner.rank, unless_zero(owner.key));
  }
}

void findings(Rows& rows, const Findings& all) {
  for (const Finding& each : all.all()) {
    const FindingKind& kind = finding_kind(each.kind);
    rows.add(each.kind, each.count, each.detail, name_of(kind.severity), unless_empty(kind.remedy));
  }
}

}  // namespace

std::vector<Table> process_tables() {
  using enum Type;
  return {
      {"trace",
       "One row, about the trace as a whole.",
       {{"start_ns", integer, "When it began, on its own clock"},
        column::duration,
        {"unix_offset_ns", integer,
         "Add it to a time to get nanoseconds since 1970. NULL if the trace has no date"},
        {"host", text, "The machine's name"},
        {"command", text, "What was recorded"},
        {"state", text,
         "`complete`, `incomplete` or `recording`. A damaged file may be `complete`; see "
         "`findings`"}},
       Need::catalog,
       trace},
      {"processes", "One row for each process.",
       owned(
           {column::process,
            {"parent", integer, "Its parent's id, or NULL"},
            column::name,
            {"command", text, "Its command line, with secrets masked"},
            column::start,
            column::duration,
            {"ending", text,
             "`exited`, `signaled`, `exec`, `unknown`, or `none` if it had not ended"},
            {"status", integer, "Its exit status, or the signal that ended it. NULL if unknown"}}),
       Need::catalog, processes},
      {"threads", "One row for each thread.",
       owned({column::process, column::thread, column::name, column::start, column::duration}),
       Need::catalog, threads},
      {"devices",
       "One row for each GPU.",
       {{"device", text, "Its name"},
        {"api", text, "Such as CUDA or Vulkan"},
        {"clock_error_ns", integer,
         "How far its times may be off the host's. 0 if no bound is stated"}},
       Need::catalog,
       devices},
      {"gaps",
       "Stretches in which something was not recorded. A long one may come in pieces. One that "
       "concerns all processes has no `process_key`.",
       owned({{"process", integer, "The process's id, or NULL if it concerns all"},
              {"thread", integer, "The thread's id, or NULL if it concerns all"},
              {"kind", text, "Why, such as `dropped` or `paused`"},
              column::start,
              column::duration,
              {"events", integer, "How many were lost, or 0 if that is unknown"}}),
       Need::events, gaps},
      {"findings",
       "What Skein found irregular, as listed in [findings.md](findings.md).",
       {{"kind", text, "Its name"},
        {"count", integer, "How often it occurred"},
        {"detail", text, "What happened in this trace"},
        {"severity", text, "`note`, `lost` or `wrong`"},
        {"remedy", text, "What to do about this kind, or NULL"}},
       Need::blocks,
       [](Rows& /*rows*/, const Batch& /*batch*/) {},
       findings},
  };
}

}  // namespace skein::tables
