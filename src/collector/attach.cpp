#include "collector/attach.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "base/proc_files.hpp"
#include "collector/collector.hpp"
#include "collector/proc.hpp"

namespace skein::collector {
namespace {

std::atomic<live::Bell*> bell_for_signals;
std::atomic<bool> is_interrupted;

void interrupt(int /*number*/) {
  is_interrupted = true;
  if (live::Bell* bell = bell_for_signals) bell->ring();
}

void check_access(int64_t pid) {
  const std::optional<uid_t> user = user_of(pid);
  if (!user || pid == getpid())
    throw Error(fmt::format("there is no process {}", pid), "`ps -e` lists them");
  if (has_ended_elsewhere(pid))
    throw Error(fmt::format("process {} has ended", pid), "give one that still runs");
  if (!cpu_time_of(pid)) {
    throw Error(fmt::format("{} is a thread", pid),
                fmt::format("give its process, which `ps -o pid= -q {}` prints", pid));
  }
  // The kernel decides by the same rule as for a debugger.
  if (File(open(memory_file_of(pid, "mem").c_str(), O_RDONLY | O_CLOEXEC), {}).is_open()) return;
  const std::string refusal = fmt::format("process {} may not be looked at", pid);
  if (*user != geteuid()) {
    throw Error(fmt::format("{}, since it belongs to user {}", refusal, *user),
                "run Skein as that user, or with CAP_SYS_PTRACE, as sudo gives it");
  }
  std::string scope = kernel_text("/proc/sys/kernel/yama/ptrace_scope");
  scope = scope.substr(0, scope.find('\n'));
  if (!scope.empty() && scope != "0") {
    throw Error(fmt::format("{}, since kernel.yama.ptrace_scope is {}", refusal, scope),
                "run Skein with CAP_SYS_PTRACE, as sudo gives it, or set that to 0");
  }
  throw Error(refusal +
                  ", since it is not dumpable, has capabilities that Skein lacks, or a "
                  "security module guards it",
              "run Skein with CAP_SYS_PTRACE, as sudo or Docker's --cap-add SYS_PTRACE gives it");
}

}  // namespace

void attach(Options options, int64_t pid, const RecordHooks& hooks) {
  check_access(pid);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // As under nohup.
    if (std::signal(number, interrupt) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_IGN);
  const bool is_timed = options.duration != 0 && options.period == 0;
  const Nanos length = options.delay + options.duration;
  // The recording ends then, where that of a program that was started would pause.
  if (is_timed && !options.start_paused) options.duration = 0;

  Process first = describe_process(pid, 0);
  Collector collector(options, first.command,
                      {.root_pid = pid, .passes_on_variables = false, .is_running = true});
  first.start = first.end = live::monotonic_ns();
  collector.processes().add_bystander(first);
  if (is_timed && !options.start_paused) collector.end_at(first.start + length);
  bell_for_signals = &collector.doorbell();
  hooks.on_started(collector.notice());
  do {
    const uint32_t rings = collector.doorbell().rings();
    if (!is_interrupted) collector.step(rings);
  } while (!is_interrupted && !collector.stop_was_asked() &&
           !collector.processes().running().empty());
  bell_for_signals = nullptr;
  hooks.on_finished(collector.finish());
}

}  // namespace skein::collector
