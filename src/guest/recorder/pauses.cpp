// Pauses of the whole session, and stops of one process.
#include "recorder/pauses.hpp"

#include <skein/session.h>
#include <unistd.h>

#include <algorithm>

#include "recorder/held_session.hpp"
#include "recorder/lane.hpp"
#include "recorder/payload.hpp"
#include "recorder/source.hpp"

namespace skein::recorder {
namespace {

constinit live::Gate own_gate{};

// Which process counts in which session's `profiling`. A forked child does not.
constinit std::atomic<uint64_t> profiler = 0;

uint64_t in_session(const Session& session, uint32_t number) {
  return uint64_t{session.site_stamp()} << 32 | number;
}

bool is_of(const Session& session, uint64_t ticket) {
  return ticket >> 32 == session.site_stamp();
}

void record(live::Payload type, live::Pause pause) {
  if (const Lane::Entry lane{Lane::Purpose::detail}) {
    Payload(*lane, type).number(pause.start_ns).number(pause.end_ns).commit_detail();
  }
}

// How much of the process's stop is in the trace.
constinit std::atomic<int64_t> stop_recorded_until_ns = 0;

void record_stop(live::Pause stop) {
  stop.start_ns = std::max(stop.start_ns, stop_recorded_until_ns.exchange(stop.end_ns));
  record(live::Payload::gpu_unwatched, stop);
}

// Returns whether this process was the last that had resumed the session, which is paused again.
bool stop_counting(const Session& session) {
  const bool was_counted = profiler.exchange(0) == in_session(session, getpid());
  if (!was_counted || --session.header().profiling != 0) return false;
  skein_pause();
  return true;
}

}  // namespace

bool was_stopped_at(int64_t time_ns) {
  return own_gate.was_paused_at(time_ns);
}

}  // namespace skein::recorder

using namespace skein;
using namespace skein::recorder;

void skein_pause() {
  if (const HeldSession session; session) {
    session->header().gate.hold(live::Gate::by_user, live::monotonic_ns());
  }
}

void skein_resume() {
  const HeldSession session;
  if (!session) return;
  live::Header& header = session->header();
  const bool starts_schedule = header.gate.awaits_first_resume();
  const std::optional<live::Pause> pause =
      header.sleepers.wake_and_lift(header.gate, live::Gate::by_user);
  if (starts_schedule) header.doorbell.ring();
  if (pause) record(live::Payload::pause, *pause);
}

void skein_source_profiler_start() {
  if (const auto stop = own_gate.lift(live::Gate::by_user, live::monotonic_ns()))
    record_stop(*stop);
  const HeldSession session;
  if (!session) return;
  live::Header& header = session->header();
  // A recording that runs anyway is not this process's to pause again.
  if (!header.gate.is_held_by(live::Gate::by_user) && header.profiling == 0) return;
  const uint64_t self = in_session(*session.get(), getpid());
  if (profiler.exchange(self) != self) ++header.profiling;
  skein_resume();
}

void skein_source_profiler_stop() {
  const HeldSession session;
  if (!session) return;
  live::Header& header = session->header();
  if (stop_counting(*session.get())) return;
  if (header.gate.is_held_by(live::Gate::by_user) || !own_gate.is_open()) return;
  own_gate.hold(live::Gate::by_user, live::monotonic_ns());
  skein_source_finding(
      "paused", 1,
      "A process called cudaProfilerStop or roctxProfilerPause, so its GPU calls and work, and its "
      "ROCTx ranges, are left out until it starts again. All else is recorded.");
}

bool skein_source_is_stopped() {
  return !own_gate.is_open();
}

void skein_source_note_stop() {
  if (const std::optional<int64_t> since = own_gate.paused_since())
    record_stop({*since, live::monotonic_ns()});
}

void skein_source_process_ends() {
  skein_source_note_stop();
  if (const HeldSession session; session) stop_counting(*session.get());
}

void skein_source_gpu_unwatched(int64_t start_ns, int64_t end_ns) {
  record(live::Payload::gpu_unwatched, {start_ns, end_ns});
}

uint64_t skein_source_fall_asleep() {
  const HeldSession session;
  if (!session || !session->header().gate.paused_since()) return 0;
  live::Header& header = session->header();
  const uint32_t round = header.sleepers.join();
  if (header.sleepers.may_sleep(round, header.gate, 0)) return in_session(*session.get(), round);
  header.sleepers.leave(round);
  return 0;
}

bool skein_source_may_sleep(uint64_t sleep, int64_t timeout_ns) {
  const HeldSession session;
  if (!session || !is_of(*session.get(), sleep)) return false;
  const live::Header& header = session->header();
  return header.sleepers.may_sleep(static_cast<uint32_t>(sleep), header.gate, timeout_ns);
}

void skein_source_wake(uint64_t sleep) {
  const HeldSession session;
  if (!session || !is_of(*session.get(), sleep)) return;
  live::Header& header = session->header();
  const std::optional<int64_t> opened = header.gate.open_since();
  header.sleepers.leave(static_cast<uint32_t>(sleep));
  if (opened) skein_source_gpu_unwatched(*opened, live::monotonic_ns());
}
