// What the trace is of, and what it lacks.
#include "model/finding_kinds.hpp"
#include "tables/declaring.hpp"

namespace skein::tables {

std::vector<Table> process_tables() {
  using enum Type;
  return {
      table("trace", "One row, about the trace as a whole.", each<TraceInfo>,
            {{"start_ns", integer, "When it began, on its own clock", &TraceInfo::start},
             column::duration,
             {"unix_offset_ns", integer,
              "Add it to a time to get nanoseconds since 1970. NULL if the trace has no date",
              [](const auto& row) { return row->has_date() ? cell_of(row->unix_offset) : Cell(); }},
             {"host", text, "The machine's name", &TraceInfo::host},
             {"command", text, "What was recorded", &TraceInfo::command},
             {"state", text,
              "`complete`, `incomplete` or `recording`. A damaged file may be `complete`; see "
              "`findings`",
              [](const auto& row) { return name_of(row->state); }}}),
      table("processes", "One row for each process.", each<Process>,
            {column::process,
             {"parent", integer, "Its parent's id, or NULL", or_null(&Process::parent_pid)},
             column::name,
             {"command", text, "Its command line, with secrets masked", &Process::command},
             column::start,
             column::duration,
             {"ending", text,
              "`exited`, `signaled`, `exec`, `unknown`, or `none` if it had not ended",
              [](const auto& row) { return name_of(row->ending); }},
             {"status", integer, "Its exit status, or the signal that ended it. NULL if unknown",
              [](const auto& row) {
                const bool has_status =
                    row->ending == Ending::exited || row->ending == Ending::signaled;
                return has_status ? cell_of(row->status) : Cell();
              }},
             column::rank,
             column::process_key}),
      table("threads",
            "One row for each thread. If only samples and waits show it, its times are those of "
            "the first and the last of them.",
            each<Thread>,
            {column::process,
             {"thread", integer, "The thread's id", &Thread::tid},
             column::name,
             column::start,
             column::duration,
             column::rank,
             column::process_key}),
      table("devices", "One row for each GPU.", each<Device>,
            {{"device", text, "Its name", &Device::name},
             {"api", text, "Such as CUDA or Vulkan", &Device::api},
             {"clock_error_ns", integer,
              "How far its times may be off the host's. 0 if no bound is stated",
              &Device::clock_error}}),
      table(
          "gaps",
          "Stretches in which something was not recorded. A long one may come in pieces. One that "
          "concerns all processes has no `process_key`.",
          each<Gap>,
          {{"process", integer, "The process's id, or NULL if it concerns all", column::pid_of},
           {"thread", integer, "The thread's id, or NULL if it concerns all", column::tid_of},
           {"kind", text, "Why, such as `dropped` or `paused`", column::kind_word},
           column::start,
           column::duration,
           {"events", integer, "How many were lost, or 0 if that is unknown", &Gap::events},
           column::rank,
           column::process_key}),
      table("findings", "What Skein found irregular, as listed in [findings.md](findings.md).",
            each<Finding>,
            {{"kind", text, "Its name", &Finding::kind},
             {"count", integer, "How often it occurred", &Finding::count},
             {"detail", text, "What happened in this trace", &Finding::detail},
             {"severity", text, "`note`, `lost` or `wrong`",
              [](const auto& row) { return name_of(finding_kind(row->kind).severity); }},
             {"remedy", text, "What to do about this kind, or NULL",
              [](const auto& row) { return unless_empty(finding_kind(row->kind).remedy); }}}),
  };
}

}  // namespace skein::tables
