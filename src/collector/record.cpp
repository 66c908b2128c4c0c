#include "collector/record.hpp"

#include <unistd.h>

#include <filesystem>
#include <utility>

#include "capture/table/sources.hpp"
#include "collector/collector.hpp"
#include "collector/environment.hpp"
#include "collector/program.hpp"
#include "collector/span_reception.hpp"
#include "live/rank.hpp"
#include "model/commands.hpp"
#include "model/host_words.hpp"
#include "model/vocabulary.hpp"

namespace skein::collector {
namespace {

// A wrapper's helpers often end just after it; only a longer wait is worth a word.
constexpr Nanos silent_wait = 300'000'000;

void collect_while_running(Collector& collector, Program& program, SpanReception& spans,
                           bool await_descendants, const RecordHooks& hooks) {
  std::optional<Nanos> ended_at;
  std::optional<Nanos> interrupted_at;
  bool has_told = false;
  while (!collector.stop_was_asked()) {
    const uint32_t rings = collector.doorbell().rings();
    if (program.is_zombie()) collector.measure_processes();
    if (!program.reap(collector.processes())) return;
    if (program.wait_status()) {
      const Nanos now = live::monotonic_ns();
      if (!ended_at) ended_at = now;
      // Descendants that got the same signal have a moment to act on it.
      if (!interrupted_at && SignalRelay::was_interrupted()) interrupted_at = now;
      if (!await_descendants || (interrupted_at && now - *interrupted_at > silent_wait)) return;
      if (now - *ended_at > silent_wait && !interrupted_at && !std::exchange(has_told, true)) {
        hooks.on_waiting();
      }
    }
    collector.step(rings);
    spans.keep_up();
  }
}

}  // namespace

int record(const Options& options, const std::vector<std::string>& command, bool await_descendants,
           const RecordHooks& hooks) {
  const std::string path = find_program(command[0]);
  if (std::error_code unused; std::filesystem::equivalent(path, options.output, unused)) {
    throw Error("the trace would replace the program " + in_quotes(path), "give -o another name");
  }

  for (const live::SourceId id : options.required_sources) {
    if (const sources::SourceInfo& source = sources::info_of(id); !source.is_built()) {
      throw Error("this Skein was built without the source " + std::string(source.name),
                  "install " + std::string(source.build_needs) + ", and build it again");
    }
  }
  std::vector<std::string> resolved = command;
  resolved[0] = path;

  SignalRelay relay;
  SpanReception spans(options, command, await_descendants);
  Collector collector(options, command_text(command), {.root_pid = getpid()});
  std::vector<std::string> variables =
      session_variables(collector.buffers().address(), options, resolved);
  std::ranges::copy(spans.variables(), std::back_inserter(variables));
  spans.begin(collector);
  std::optional<Program> program;
  const Nanos start = live::monotonic_ns();
  try {
    program.emplace(path, spans.command(), environment_with(variables), relay,
                    collector.doorbell());
  } catch (const CannotRun&) {
    spans.end();
    collector.discard();
    throw;
  }
  collector.follow(program->pid(), relay.witness());
  hooks.on_started(collector.notice());
  Process first = {0,
                   program->pid(),
                   getpid(),
                   std::filesystem::path(path).filename(),
                   command_text(command),
                   start,
                   start};
  if (const int64_t rank = live::rank_in_environment(); rank != live::no_rank)
    first.properties.emplace(rank_property, std::to_string(rank));
  first.properties.emplace(processors_property, std::to_string(usable_processors()));
  collector.processes().add_bystander(std::move(first));

  collector.measure_processes();
  collect_while_running(collector, *program, spans, await_descendants, hooks);
  const uint64_t span_count = spans.end();
  Summary summary = collector.finish();
  summary.spans = span_count;
  hooks.on_finished(summary);

  while (true) {
    const uint32_t rings = collector.doorbell().rings();
    program->reap(collector.processes());
    if (const std::optional<int> status = program->wait_status()) return *status;
    collector.doorbell().wait(rings, live::heartbeat_timeout_ns / 2);
  }
}

}  // namespace skein::collector
