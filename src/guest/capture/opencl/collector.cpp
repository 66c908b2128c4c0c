#include "capture/opencl/collector.hpp"

#include <thread>
#include <utility>

#include "capture/clock/host_clock.hpp"
#include "capture/common/arguments.hpp"
#include "capture/common/sudden_exit.hpp"

namespace skein::opencl {
namespace {

using namespace std::chrono_literals;

// Releasing an event can run the program's callbacks, which can call into the layer.
constinit thread_local bool is_sweeping = false;

void report_untimed(const Command& command, const char* why) {
  if (command.is_zone) return skein_source_finding("gpu_zones_lost", 1, why);
  skein_source_finding("gpu_untimed", 1, why);
  const source::Work work{.queue = &command.queue->source,
                          .name = command.operation.name.c_str(),
                          .start_ns = command.before_ns,
                          .end_ns = command.before_ns,
                          .launch = command.launch,
                          .submitted = command.submitted};
  skein_source_gpu_range(&work, live::GpuRangeKind::submit);
}

}  // namespace

// It is made on the first enqueue, so its exit handler runs before those of the driver.
Collector::Collector()
    : ticker_("skein-opencl", 10ms, [this] {
        bool is_held = false;
        return sweep_in_turn(nullptr, is_held);
      }) {
  std::atexit([] { collector().finish_at_exit(); });
}

void Collector::watch(Command command) {
  {
    const std::scoped_lock lock(arrival_mutex_);
    arrived_.push_back(std::move(command));
  }
  ticker_.wake();
  if (!has_watched_ && !has_watched_.exchange(true)) {
    capture::before_sudden_exit([] { collector().finish_at_exit(); });
  }
}

bool Collector::catch_up(cl_event event) {
  bool is_held = false;
  if (ticker_.is_in_own_process()) guarded([&] { sweep_in_turn(event, is_held); });
  return is_held;
}

void Collector::finish_at_exit() {
  if (!ticker_.is_in_own_process()) return;
  ticker_.stop();
  drain();
  has_finished_ = true;
}

void Collector::let_go() {
  if (!ticker_.is_in_own_process()) return;
  if (!has_finished_) drain();
  const std::scoped_lock lock(sweep_mutex_, arrival_mutex_);
  arrived_.clear();
  lines_.clear();
}

void Collector::drain() {
  const int64_t deadline = clock::host_now_ns() + capture::exit_grace_ns();
  guarded([&] {
    for (bool is_held = false;
         sweep_in_turn(nullptr, is_held) && clock::host_now_ns() < deadline;) {
      std::this_thread::sleep_for(1ms);
    }
  });
}

// The wait is bounded: this may be a driver's callback, under a lock that the sweep needs.
bool Collector::sweep_in_turn(cl_event event, bool& is_held) {
  if (is_sweeping) return true;
  std::unique_lock lock(sweep_mutex_, std::try_to_lock);
  for (int attempts = 1000; !lock && attempts > 0; --attempts) {
    std::this_thread::sleep_for(100us);
    static_cast<void>(lock.try_lock());
  }
  if (!lock) return true;

  bool has_more = true;
  is_sweeping = true;
  guarded([&] { has_more = sweep(); });
  is_sweeping = false;
  for (const auto& [queue, line] : lines_) {
    is_held |= event != nullptr && std::ranges::count(line.waiting, event, &Command::event) != 0;
  }
  return has_more;
}

bool Collector::sweep() {
  sorting_.clear();
  {
    const std::scoped_lock lock(arrival_mutex_);
    sorting_.swap(arrived_);
  }
  for (Command& command : sorting_) {
    std::deque<Command>& waiting = lines_[command.queue].waiting;
    waiting.push_back(std::move(command));
  }

  bool has_more = false;
  for (auto& [queue, line] : lines_) {
    finished_.clear();
    if (queue->is_out_of_order) {
      std::erase_if(line.waiting, [&](Command& command) { return take_if_finished(command); });
    } else {
      while (!line.waiting.empty() && take_if_finished(line.waiting.front()))
        line.waiting.pop_front();
    }
    if (!finished_.empty()) report(*queue, line);
    report_zones(*queue, line);
    has_more |= !line.waiting.empty();
  }
  finished_.clear();
  std::erase_if(lines_, [](const auto& entry) { return entry.first.use_count() == 1; });
  return has_more;
}

bool Collector::take_if_finished(Command& command) {
  cl_event event = command.event;
  cl_int status = CL_INVALID_EVENT;
  next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  if (status > CL_COMPLETE) return false;

  const auto time_of = [&](cl_profiling_info key) {
    return info_of<cl_ulong>(next.clGetEventProfilingInfo, event, key);
  };
  const std::array<uint64_t, 3> ticks = {time_of(CL_PROFILING_COMMAND_QUEUED),
                                         time_of(CL_PROFILING_COMMAND_START),
                                         time_of(CL_PROFILING_COMMAND_END)};
  if (status < CL_COMPLETE) {
    report_untimed(command, "OpenCL commands ended with an error.");
  } else if (ticks[0] == 0 || !std::ranges::is_sorted(ticks)) {
    report_untimed(command,
                   "The OpenCL driver gave no times for some commands, or impossible ones. A queue "
                   "that an extension's function made needs CL_QUEUE_PROFILING_ENABLE.");
  } else {
    std::vector<Finished>& list = command.is_zone ? finished_zones_ : finished_;
    list.push_back({std::move(command), ticks});
  }
  next.clReleaseEvent(event);
  return true;
}

// A command is queued during its enqueue call, and that is the only sight of the device's clock
// which every driver gives.
void Collector::report(Queue& queue, Line& line) {
  const int64_t now_ns = clock::host_now_ns();
  capture::Alignment& alignment = queue.device.alignment;
  const auto observe = [&](const Finished& done) {
    alignment.observe({done.ticks[0], done.command.before_ns, done.command.after_ns});
  };
  observe(*std::ranges::min_element(finished_, {}, [](const Finished& done) {
    return done.command.after_ns - done.command.before_ns;
  }));
  timestamps_.clear();
  int64_t earliest_ns = now_ns;
  for (const Finished& done : finished_) {
    timestamps_.insert(timestamps_.end(), {done.ticks[1], done.ticks[2]});
    earliest_ns = std::min(earliest_ns, done.command.before_ns);
  }
  line.mapping = alignment.map(timestamps_, earliest_ns, now_ns, line.mapping);

  for (const Finished& done : finished_) {
    const Command& command = done.command;
    clock::Mapping mapping = line.mapping;
    // The shared line fits the first command's launch. A later one may need a line of its own.
    if (mapping(done.ticks[1]) < command.before_ns) {
      observe(done);
      mapping = alignment.map(std::span(done.ticks).last(2), command.before_ns, now_ns, {});
    }
    line.latest.push_back({done.ticks, mapping});
    if (line.latest.size() > 256) line.latest.pop_front();
    capture::Arguments arguments;
    arguments.add_shape(command.operation.grid, command.operation.group);
    const source::Work work{&queue.source,          command.operation.name.c_str(),
                            mapping(done.ticks[1]), mapping(done.ticks[2]),
                            command.launch,         arguments.data(),
                            command.submitted};
    skein_source_gpu_op(&work, command.operation.kind, command.operation.bytes);
  }
  skein_source_reached(live::SourceId::opencl, live::SourceStage::delivering);
}

void Collector::report_zones(Queue& queue, const Line& line) {
  for (const Finished& zone : std::exchange(finished_zones_, {})) {
    // Its command came before the session.
    if (line.latest.empty()) continue;
    const auto placed = std::find_if(line.latest.rbegin(), line.latest.rend(),
                                     [&](const Placed& each) { return each.ticks == zone.ticks; });
    const clock::Mapping& mapping = placed == line.latest.rend() ? line.mapping : placed->mapping;
    const source::Work work{&queue.source, zone.command.operation.name.c_str(),
                            mapping(zone.ticks[1]), mapping(zone.ticks[2])};
    skein_source_gpu_range(&work, live::GpuRangeKind::zone);
  }
}

}  // namespace skein::opencl
