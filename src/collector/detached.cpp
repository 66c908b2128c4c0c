#include "collector/detached.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <set>
#include <thread>

#include "base/old_glibc.hpp"
#include "base/process_times.hpp"
#include "collector/collector.hpp"
#include "collector/control.hpp"
#include "collector/environment.hpp"
#include "collector/proc.hpp"

namespace skein::collector {
namespace {

std::atomic<bool> told_to_end;

// Out of the program's process group and terminal, and holding none of its files open.
void let_go() {
  setsid();
  close_descriptors_from(STDERR_FILENO + 1);
  std::signal(SIGPIPE, SIG_IGN);

  std::signal(SIGHUP, SIG_IGN);

  std::signal(SIGTERM, [](int /*number*/) { told_to_end = true; });
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

void answer(const std::string& address, const Options& options) {
  std::string reply;
  for (const std::string& variable : session_variables(address, options, {}))
    reply += variable + '\0';
  File(dup(STDOUT_FILENO), "the program's pipe").write(reply + '\0');

  // Whoever reads the program's output waits for every writer to go.
  const File nothing = File::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    dup2(nothing.descriptor(), stream);
}

// Null if another collector has the file, and its session was given as the answer.
std::unique_ptr<Collector> open_or_join(const Process& owner, const Options& options,
                                        bool may_join) {
  using namespace std::chrono_literals;
  for (int attempts_left = may_join ? 200 : 0;; --attempts_left) {
    try {
      return std::make_unique<Collector>(options, owner.command,
                                         Origin{owner.pid, true, may_join, true});
    } catch (const AlreadyRecording&) {
      if (attempts_left == 0) throw;
    }
    // The other may be just starting, or just finishing.
    if (const std::optional<std::string> address = address_of_session(options.output)) {
      answer(*address, options);
      return nullptr;
    }
    std::this_thread::sleep_for(10ms);
  }
}

// Whether every process is gone or on its way out, and no other could still join.
bool is_deserted(Collector& collector, uint64_t owner_start) {
  store::ProcessTable& processes = collector.processes();
  std::set<int64_t> leaving;
  for (const Process& process : processes.running()) {
    // The sampler may tell of a child only after it has ended.
    if (process.ending == Ending::none && !has_ended_elsewhere(process.pid)) continue;
    leaving.insert(process.pid);
    // One that is in the middle of an exec shows no environment.
    for (const int64_t child : children_of(process.pid)) {
      if (child == getpid() || has_ended_elsewhere(child)) continue;
      processes.add_bystander(describe_process(child, live::monotonic_ns()));
    }
  }
  if (processes.running().size() > leaving.size()) return false;
  return std::ranges::all_of(holders_of_session(collector.buffers().address(), owner_start),
                             [&](int64_t pid) { return leaving.contains(pid); });
}

}  // namespace

void collect_for(int64_t owner_pid, const Options& options, bool may_join) {
  let_go();
  const Process owner = describe_process(owner_pid, live::monotonic_ns());
  const uint64_t owner_start = start_ticks_of(owner_pid);
  const std::unique_ptr<Collector> collector = open_or_join(owner, options, may_join);
  if (!collector) return;
  Process first = owner;
  first.start = first.end = live::monotonic_ns();
  collector->processes().add_bystander(first);

  std::fputs(collector->notice().c_str(), stderr);
  uint32_t rings = collector->doorbell().rings();
  answer(collector->buffers().address(), options);
  do {
    collector->step(rings);
    rings = collector->doorbell().rings();
  } while (!collector->stop_was_asked() && !told_to_end && !is_deserted(*collector, owner_start));
  collector->finish();
}

}  // namespace skein::collector
