// One session: drains its live buffers into its trace, and does what is asked of it meanwhile.
#pragma once

#include <optional>
#include <string>

#include "collector/clock.hpp"
#include "collector/frame_names.hpp"
#include "collector/live_buffers.hpp"
#include "collector/long_async_zones.hpp"
#include "collector/options.hpp"
#include "collector/outsiders.hpp"
#include "collector/process_use.hpp"
#include "collector/process_watch.hpp"
#include "collector/sampling/sampler.hpp"
#include "collector/snapshots.hpp"
#include "collector/source_watch.hpp"
#include "collector/trace_writer.hpp"
#include "collector/triggers.hpp"
#include "live/requests.hpp"
#include "store/live/crew.hpp"

namespace skein::collector {

struct Origin {
  int64_t root_pid = 0;             // every process of the session descends from it
  bool is_detached = false;         // nobody waits for the collector, so exiting processes do
  bool passes_on_variables = true;  // so programs that are started with exec are meant to join
  bool is_running = false;          // the root is the program, and not what is about to start it
};

// For one thread. Once constructed it throws no Error: trouble becomes a finding in the trace.
//
//   while (the program runs && !collector.stop_was_asked()) collector.step();
//   collector.finish();
class Collector {
 public:
  Collector(Options options, std::string command, Origin origin);

  [[nodiscard]] const LiveBuffers& buffers() const { return *buffers_; }
  [[nodiscard]] std::string notice() const { return file_.claim().notice(); }
  // Ends the wait in step(). It may be rung from a signal handler.
  [[nodiscard]] live::Bell& doorbell() const { return buffers_->header().doorbell; }
  store::ProcessTable& processes() { return decoder_->processes(); }
  Findings& findings() { return decoder_->builder().findings; }
  [[nodiscard]] const TraceInfo& info() const { return info_; }
  // Unlike all else, this is for any thread, until finish(). Throws an Error.
  void append_block(std::string_view block) { file_.append(block, live::monotonic_ns()); }

  // Sleeps until the doorbell has rung since `rings`, or there is something to do; then does it.
  void step(uint32_t rings);
  [[nodiscard]] bool stop_was_asked() const;
  // From that time on, stop_was_asked().
  void end_at(Nanos time) { end_ = time; }

  // The program that this thread has just started, and a child that is no part of it.
  void follow(int64_t pid, int64_t helper_pid);
  // The last chance to measure a process is before it is reaped.
  void measure_processes();

  Summary finish();
  // In place of finish(), if the program never ran.
  void discard();

 private:
  void begin_session();
  void look_for_deaths();
  void look_at_descendants();
  void count_crashes(Parcel& parcel);
  void find_trace(Summary& summary) const;
  void drain();
  void finish_stacks();
  // For the threads of the crew too.
  void store(store::ParcelBuilder& builder, store::BlockEncoder& encoder);
  void keep_chunks_available(const store::LiveView& view);
  void follow_schedule();
  void lift(live::Gate::Hold reason);
  void restate();
  void trim_ring();
  void write_snapshot(const Trigger& trigger);
  void acknowledge();
  void beat() const;
  [[nodiscard]] TraceInfo info_at(Nanos time, TraceState state) const;

  Options options_;
  Origin origin_;
  SessionClock clock_;
  TraceInfo info_;
  TraceFile file_;
  TraceWriter writer_;
  Triggers triggers_;
  LongAsyncZones long_async_zones_;
  SnapshotFiles snapshots_;
  std::optional<LiveBuffers> buffers_;
  std::optional<store::LiveDecoder> decoder_;
  store::BlockEncoder encoder_;
  std::mutex storing_;
  std::optional<store::Crew> crew_;
  std::optional<SourceWatch> sources_;
  std::optional<Sampler> sampler_;
  FrameNames frame_names_;
  ProcessUse process_use_;
  std::optional<ProcessWatch> watch_;
  std::optional<Outsiders> outsiders_;
  std::set<Key> crashed_;

  // Of the latest drain.
  store::LiveView view_;
  store::TickMap tick_map_{};
  size_t freed_chunks_ = 0;

  std::optional<Nanos> schedule_start_;  // with --paused, the first resume
  Nanos end_ = time_limit;
  Nanos next_step_ = 0;
  Nanos next_walk_ = 0;  // through the other pid namespaces
  Nanos next_descent_ = 0;
  uint32_t unserved_ = 0;  // requests whose askers are still waiting
  uint32_t ticket_ = 0;
};

}  // namespace skein::collector
