#include "model/finding_kinds.hpp"

#include <algorithm>
#include <array>

#include "model/findings.hpp"

namespace skein {
namespace {

using enum Severity;

constexpr auto of_how_the_trace_came_about = std::to_array<FindingKind>({
    {"aligned_by_collectives", note,
     "Ranks were placed on one clock by the collectives that they share"},
    {"aligned_by_wall_clock", note,
     "Traces from other hosts or boots were placed by their time of day"},
    {"unaligned", note,
     "Nothing relates the clocks of some ranks or machines, so their times cannot be compared"},
    {"unmatched_collectives", note, "Ranks have different numbers of a collective",
     "Record or cut the same steps on every rank"},
    {"unmatched_messages", note, "Messages of MPI have only one of their ends in the trace",
     "Name the recordings of all ranks"},
    {"duplicate_input", note, "An input repeats the events of another, and was left out"},
    {"paused", note,
     "Recording was paused, or a process stopped its own GPU recording, or merged traces leave "
     "time between them"},
    {"stalled", note, "Threads waited for the collector, and lost nothing", "Raise --buffer-size"},
    {"recovered", note,
     "The collector did not finish, so the last events came from the live buffers",
     "Run skein export on the host that recorded it before you move the trace"},
    {"snapshot", note, "The trace is a snapshot of a recording"},
    {"stretch_shortened", note, "The size limit kept less than --last asks for",
     "Raise --max-size"},
    {"not_trimmed", note, "A flight recording could not remove its old events",
     "Free some of its disk"},
    {"secrets_masked", note, "The file holds what look like passwords or tokens",
     "Share an export, which has none of them"},
    {"unfinished_zones", note, "Zones had not ended when their thread or the trace did"},
    {"unfinished_async_zones", note, "Async zones had not ended when the trace did"},
    {"unfinished_requests", note,
     "Requests were still in flight when the trace ended, or lack their start"},
});

constexpr auto of_events_that_were_not_recorded = std::to_array<FindingKind>({
    {"crashed", lost, "A process was killed by a signal that means a crash",
     "See the section Processes of the report"},
    {"vanished", lost, "A process ended inside zones without calling exit, so it may have crashed",
     "Check how that process ended"},
    {"process_not_recorded", lost,
     "A process had something to record, and could not join the session",
     "Pass the environment on to it, record as its user, or give it a recording of its own"},
    {"other_libskein", lost, "A process has a libskein from another release",
     "Run it with this release's library"},
    {"dropped_events", lost, "There was no room for events",
     "Raise --buffer-size, or the buffers of the tracer that wrote the file. With not_stored, "
     "follow that instead"},
    {"dropped_packets", lost, "Another tracer lost whole packets", "Give it larger buffers"},
    {"dropped_in_signal_handler", lost,
     "A signal handler interrupted the recording of an event, and its own events were dropped",
     "Record outside the handler"},
    {"lost_details", lost, "Ends, arguments, names or activities are missing",
     "Follow the detail; if the buffers were full, raise --buffer-size"},
    {"spans_refused", lost, "With --otlp, messages were refused, or could not be read",
     "Follow the detail; for large messages, lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE"},
    {"spans_not_passed_on", note,
     "With --otlp, the program's own collector did not take messages, and the program was told so",
     "Check that collector, or use --otlp-only"},
    {"no_spans", note, "With --otlp, no span arrived",
     "Turn the program's tracing on; if it takes the address as an option, write {otlp} there"},
    {"not_stored", lost, "The disk was full, or the size limit was reached",
     "Free some of the disk, or raise --max-size"},
    {"snapshot_failed", lost, "A snapshot could not be written",
     "Free some of the disk, and check its folder"},
    {"truncated", lost, "A text, an event or a request is past a limit, and the rest was left out",
     "Record less in one piece"},
    {"too_many_names", lost, "There are more distinct names than can be kept apart",
     "Put what varies into arguments"},
});

constexpr auto of_damaged_files = std::to_array<FindingKind>({
    {"cut_short", lost, "The file lacks its end",
     "Copy it again, or read it on the host that recorded it"},
    {"damaged_block", lost, "A block of a .skein file fails its checksum", "Copy the file again"},
    {"damaged_stream", lost, "A stream of a CTF trace is damaged or missing",
     "Copy the trace again"},
    {"buffers_overwritten", lost, "The live buffers hold something that Skein did not write",
     "Look for a stray write in the program"},
    {"unknown_block", lost, "The trace has blocks of a later release", "Use a newer Skein"},
    {"unknown_section", lost, "The trace has events of a later release", "Use a newer Skein"},
});

constexpr auto of_mistakes_in_instrumentation = std::to_array<FindingKind>({
    {"unmatched_end", wrong, "An end has no open zone, and was ignored",
     "End each zone once, on the thread that began it"},
    {"unmatched_async_end", wrong, "An async zone was ended twice, or lacks its begin",
     "End each one once"},
    {"missing_end", wrong, "A zone was still open when its parent ended",
     "End it before its parent"},
    {"fiber_in_use", wrong, "A thread entered a fiber that another had not left",
     "Leave a fiber before it is handed on"},
    {"stray_arguments", lost, "Arguments were given to a zone that was not open",
     "Give them before its end"},
    {"too_deep", wrong, "Zones nest more than 16,384 deep", "Look for a begin without its end"},
    {"dangling_link", lost, "A link names an event that is not in the trace",
     "Link only events that are recorded"},
    {"phase_runs_backwards", wrong, "A phase of a request ends before it starts",
     "Report its timestamps in order, on one clock"},
    {"range_split", note,
     "Ranges of two NVTX domains, or of PyTorch, overlapped, and the later was cut in two"},
    {"range_ended_elsewhere", note,
     "Another thread ended a range of PyTorch's, so its zone is too long"},
});

constexpr auto of_gpus = std::to_array<FindingKind>({
    {"no_gpu_work", note,
     "The program started a GPU's API and finished no work; or its source was off, not built or "
     "not loaded; or it uses an API that Skein lacks",
     "Run skein doctor"},
    {"required_source", lost, "The same for a source that --require names", "Run skein doctor"},
    {"source_not_started", lost,
     "A source was loaded and stepped aside, as when another profiler holds CUPTI",
     "Follow the detail, or leave it out with --without"},
    {"source_not_loaded", note,
     "The program has PyTorch, MPI or llama.cpp, and Skein's source for that was not loaded",
     "Follow the detail"},
    {"source_incomplete", lost,
     "PyTorch's operators lack their modules, lines or tensors' memory, requests their ends, or "
     "messages their links",
     "Follow the detail"},
    {"source_failure", lost, "A source could not get memory, a thread or an object of the GPU's",
     "Leave the program more memory"},
    {"gpu_untimed", lost, "Operations ran and have no times", "Follow the detail"},
    {"stream_wait_unknown", note,
     "One CUDA stream waited for another, and the trace does not say which"},
    {"gpu_work_unseen", lost,
     "The program has work that its source does not see, such as CUDA graphs that kernels launch, "
     "or a kind of record that CUPTI refused",
     "Do not trust this trace's idle time"},
    {"gpu_left_to_profiler", lost,
     "The program ran a profiler of its own, which got the GPU's records for that time",
     "Turn that profiler off"},
    {"gpu_records_unread", lost, "The vendor's library gave records that could not be read",
     "Follow the detail"},
    {"dropped_gpu_ops", lost,
     "There was no room for GPU operations, in the vendor's library or in Skein",
     "Follow the detail"},
    {"gpu_zones_lost", lost, "GPU zones that the program began have no times", "Follow the detail"},
    {"gpu_counters_missing", lost, "Kernels lack hardware counters that were asked for",
     "Follow the detail"},
    {"unfinished_gpu_work", lost,
     "Submissions were in flight when the trace ended, so their operations are missing",
     "Wait for the GPU before the program exits"},
    {"unpaired_markers", lost,
     "rocprofv2 withheld the kind of each ROCTx call, so they are only marks",
     "Give the plugin a file name without json in it"},
    {"gpu_unidentified", wrong,
     "CUPTI never described a GPU, so it is listed by itself even if other processes used it too",
     "Add up the rows of that GPU yourself"},
    {"ambiguous_launch", wrong, "Several calls could have launched an operation",
     "Give each rank as a file of its own"},
    {"ambiguous_batch", note,
     "Several inferred batches could have launched an operation, which is left unattributed"},
    {"launch_not_recorded", note,
     "The call that launched an operation is outside the trace, or before --from"},
    {"gpu_label_unbalanced", note, "A Vulkan label was never ended, or was ended without a begin"},
});

constexpr auto of_clocks = std::to_array<FindingKind>({
    {"clock_went_back", wrong, "A thread read an earlier time than before",
     "Record with --clock system"},
    {"gpu_clock_jump", wrong, "A device's clock contradicted its past, as after a suspend",
     "Record again without a suspend"},
    {"op_before_launch", wrong, "GPU operations seem to start before their launch",
     "Do not compare the GPU's times with the host's more finely than that"},
    {"gpu_ends_before_start", wrong, "GPU operations end before they start", "Check the driver"},
    {"bad_time", lost, "Events have a time that cannot be true, and were left out",
     "Check the clock of whatever gave those times"},
});

constexpr auto of_memory_samples_and_call_stacks = std::to_array<FindingKind>({
    {"double_free", wrong, "A block was freed twice", "Look at the free that the detail names"},
    {"unknown_free", wrong, "A block was freed that the trace never saw allocated",
     "Record every allocator of that pool"},
    {"missed_free", wrong,
     "An address was allocated twice, so the first block counts as freed then",
     "Record every free of that pool"},
    {"memory_incomplete", note,
     "The trace has gaps or was cut, so the figures of memory lack some blocks"},
    {"no_heap_calls", lost, "With --heap, no process called malloc through Skein",
     "If the program is static, is setuid or has its own malloc, record its allocator through the "
     "API"},
    {"sampling_refused", lost, "The kernel refused CPU samples", "Follow the detail"},
    {"no_cpu_stacks", note, "Perf events were refused, so running threads have no stacks",
     "Follow the detail"},
    {"no_wait_stacks", note, "The kernel does not show what some threads wait for",
     "Follow the detail"},
    {"samples_thinned", note,
     "Samples came faster than they could be taken, so some running time has no stack",
     "Record with --sample, which has larger buffers"},
    {"short_threads", note, "So many milliseconds of CPU time were in threads that no look caught",
     "Record with --sample"},
    {"samples_lost", lost, "Samples or context switches could not be stored",
     "Sample at a lower rate"},
    {"stacks_shortened", note,
     "There are so many distinct call stacks that later ones keep only their inner frames",
     "Record a shorter stretch, or with --heap-sample"},
    {"unknown_python", note, "Skein cannot read this Python's frames, so its stacks are native",
     "Use CPython 3.10 to 3.14, with the GIL"},
    {"too_many_stacks", lost, "There are more distinct call stacks than can be stored",
     "Record a shorter stretch"},
    {"no_symbols", note, "A file is gone or was rebuilt, so its frames show as offsets",
     "Record again with the file in place, or with --debug-folder"},
    {"no_code_map", note,
     "A runtime does not list the code that it generates, so that has no names",
     "Start it with the flags in the detail"},
    {"debug_file_not_fetched", note, "A download from debuginfod failed, or took too long",
     "Follow the detail"},
    {"lines_not_read", note,
     "Debug information took too long to read, so some frames lack their lines",
     "Record for longer"},
    {"unnamed_frames", note, "Frames show as offsets, since their names were not found"},
});

constexpr auto of_other_tools_files = std::to_array<FindingKind>({
    {"skipped_events", lost, "Events were damaged, repeated, or of a kind that Skein does not read",
     "Follow the detail"},
    {"skipped_packets", lost, "Packets of a Perfetto trace are of kinds that Skein does not read",
     "Open it in Perfetto's viewer for those"},
    {"skipped_rows", lost, "Rows of a database were not read", "Query it with sqlite3 for those"},
    {"skipped_lines", lost,
     "Lines of a text could not be read, such as folded stacks without a count",
     "Mend the line that the detail names"},
    {"skipped_arguments", note, "Arguments are in a form that Skein does not read"},
    {"skipped_text", note, "Lines before or after the JSON were ignored"},
    {"not_read", note,
     "Skein leaves out some things of the file or program, such as parts of NVTX payloads. No "
     "figure rests on them"},
    {"environment_removed", note,
     "A dump of the environment, which may have secrets, was left out"},
    {"no_timestamps", note,
     "The events have no times. Zones were laid side by side, and a profile's sums have no "
     "timeline"},
    {"cpu_time_estimated", note, "A profile does not say how much time its samples stand for"},
    {"wall_clock_samples", note, "A profile's samples include the time in which threads waited"},
    {"ranks_by_gpu", note, "The file tells no ranks, so its processes are numbered by their GPUs"},
    {"sums_as_marks", note, "clang's totals repeat the time of other slices, so they are marks"},
    {"misnested", note, "Slices partly overlap on a thread, and count as async zones"},
    {"rounded_times", note, "An edge of a slice was moved by a rounding error, so that it nests"},
    {"began_before_trace", note, "Slices end and have no begin"},
    {"ended_after_trace", note, "Slices were open when tracing stopped, and have no duration"},
    {"flow_not_bound", note, "An arrow lacks one of its ends"},
    {"outside_trace_period", note,
     "rocprofv2's plugin left out operations whose call lay outside the period"},
});

constexpr auto of_exports_and_the_viewer = std::to_array<FindingKind>({
    {"not_exported", note, "The format has no place for some of the trace",
     "Keep the .skein file too"},
    {"no_wall_clock", note, "The trace has no date, so its spans lie in 1970",
     "Export it with a recording from the same boot"},
    {"arrow_not_drawn", note, "An arrow lacks an end, or the format cannot draw it"},
    {"counter_not_plotted", note, "A value of a counter is not a number that the format can hold"},
    {"nothing_to_draw", note, "A flame graph has nothing in it", "Choose another --weight"},
    {"not_drawn", note, "The viewer's timeline leaves out some values or tracks"},
});

constexpr auto topics = std::to_array<FindingTopic>({
    {"How the trace came about", of_how_the_trace_came_about},
    {"Events that were not recorded", of_events_that_were_not_recorded},
    {"Damaged files", of_damaged_files},
    {"Mistakes in instrumentation", of_mistakes_in_instrumentation},
    {"GPUs", of_gpus},
    {"Clocks", of_clocks},
    {"Memory, samples and call stacks", of_memory_samples_and_call_stacks},
    {"Other tools' files", of_other_tools_files},
    {"Exports and the viewer", of_exports_and_the_viewer},
});

}  // namespace

std::span<const FindingTopic> finding_topics() {
  return topics;
}

const FindingKind& finding_kind(std::string_view name) {
  for (const FindingTopic& topic : topics) {
    const auto found = std::ranges::find(topic.kinds, name, &FindingKind::name);
    if (found != topic.kinds.end()) return *found;
  }
  static constexpr FindingKind unknown = {"", lost, "A later release found this",
                                          "Use a newer Skein"};
  return unknown;
}

std::string_view name_of(Severity severity) {
  constexpr std::array names = {"note", "lost", "wrong"};
  return names.at(static_cast<size_t>(severity));
}

bool is_benign(std::string_view kind) {
  return finding_kind(kind).severity == note;
}

}  // namespace skein
