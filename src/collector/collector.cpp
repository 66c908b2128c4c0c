#include "collector/collector.hpp"
#include "collector/sampling/python/qualified_names.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>

#include "base/old_glibc.hpp"
#include "collector/proc.hpp"
#include "collector/schedule.hpp"
#include "collector/signals/witness.hpp"
#include "store/live/losses.hpp"

namespace skein::collector {
namespace {

// The longest that a record stays in the buffers alone.
constexpr Nanos write_interval = 200'000'000;

// A trigger is seen up to a write late, and served up to a second later still.
constexpr Nanos ring_margin = 1'000'000'000 + 2 * write_interval;
constexpr Nanos counter_repeat = 10'000'000'000;
constexpr int64_t most_cores = 16;
constexpr uint64_t default_ring_size = uint64_t{768} << 20;

TraceInfo describe_trace(std::string command, Nanos now) {
  constexpr size_t longest_command = 4096;
  utsname system{};
  uname(&system);
  const std::chrono::nanoseconds unix_time = std::chrono::system_clock::now().time_since_epoch();
  command.resize(std::min(command.size(), longest_command));
  return {now, now, unix_time.count() - live::monotonic_ns(), system.nodename, std::move(command)};
}

}  // namespace

Collector::Collector(Options options, std::string command, Origin origin)
    : options_(std::move(options)),
      origin_(origin),
      clock_(options_.system_clock),
      info_(describe_trace(std::move(command), clock_.now())),
      file_(claim_name(options_.output, options_.force), options_.last == 0 ? options_.max_size : 0,
            [this] { beat(); }),
      writer_(file_),
      triggers_(options_, origin.root_pid),
      snapshots_(file_.path(), options_.max_snapshots),
      frame_names_(options_.debug_folders),
      process_use_(options_.last != 0 ? std::min(counter_repeat, options_.last / 2)
                                      : counter_repeat) {
  try {
    begin_session();
  } catch (const Error&) {
    discard();
    throw;
  }
}

void Collector::begin_session() {
  buffers_.emplace(file_.path(), options_, clock_.source());
  decoder_.emplace(buffers_->buffers(), [this](store::ParcelBuilder& builder) {
    store(builder, encoder_);
    buffers_->header().frames_kept = builder.stacks.frames_kept();
  });
  crew_.emplace(buffers_->buffers().sites, std::min(usable_processors(), most_cores),
                [this](auto& builder, auto& encoder) { store(builder, encoder); });
  decoder_->builder().stacks.qualify = QualifiedNames();
  file_.begin(buffers_->location().encode());
  if (options_.last != 0) file_.keep_index();

  live::Header& header = buffers_->header();
  header.root_pid = static_cast<int32_t>(origin_.root_pid);
  header.wants_farewell = origin_.is_detached ? 1 : 0;
  header.do_not_wait = options_.drop_when_full || options_.last != 0;
  header.wants_stacks = options_.pool_stacks || options_.heap ? 1 : 0;
  sources_.emplace(options_, header);
  watch_.emplace(header);
  if (origin_.passes_on_variables) outsiders_.emplace(options_.heap);
  clock_.advance();
  clock_.publish(header);
  info_.start = clock_.now();
  if (options_.start_paused) {
    header.gate.hold(live::Gate::by_user, info_.start);
  } else {
    schedule_start_ = info_.start;
  }
  follow_schedule();
  if (options_.takes_samples)
    sampler_.emplace(options_, header.gate, origin_.is_running ? origin_.root_pid : 0);
  beat();

  // A trace that is killed before its first events still says what it is.
  store::Draft first;
  first.parcel.info = {info_at(info_.start, TraceState::open)};
  writer_.write(first, encoder_.encode(first, false));
}

bool Collector::stop_was_asked() const {
  return (unserved_ & live::stop_request) != 0 || live::monotonic_ns() >= end_;
}

void Collector::follow(int64_t pid, int64_t helper_pid) {
  triggers_.set_program(pid);
  if (sampler_) sampler_->follow(pid, helper_pid);
}

void Collector::measure_processes() {
  if (buffers_->header().gate.is_open()) {
    look_at_descendants();
    process_use_.look(processes(), decoder_->builder().parcel);
  } else {
    process_use_.stop(decoder_->builder().parcel);
  }
}

void Collector::discard() {
  sampler_.reset();
  if (buffers_) buffers_->remove();
  file_.claim().withdraw();
}

void Collector::step(uint32_t rings) {
  acknowledge();
  live::Header& header = buffers_->header();
  // Measuring costs less than a drain, and is no reason for a block.
  for (Nanos now = live::monotonic_ns(); header.last_ticket == ticket_;
       now = live::monotonic_ns()) {
    const bool is_open = header.gate.is_open();
    if (!is_open || now >= process_use_.next_look()) measure_processes();
    if (now >= next_step_ || header.doorbell.rings() != rings) break;
    const Nanos until = is_open ? std::min(next_step_, process_use_.next_look()) : next_step_;
    if (until > now) header.doorbell.wait(rings, until - now);
  }

  // The ticket first: whoever holds it has already made its request.
  ticket_ = header.last_ticket;
  unserved_ = header.requests.exchange(0);
  if ((unserved_ & live::pause_request) != 0) {
    header.gate.hold(live::Gate::by_user, live::monotonic_ns());
  }
  if ((unserved_ & live::resume_request) != 0) lift(live::Gate::by_user);
  follow_schedule();
  drain();
  sources_->look(live::monotonic_ns());

  if ((unserved_ & live::snapshot_request) != 0) write_snapshot({"asked for", 0, clock_.now()});
  if (const auto trigger = triggers_.take_due(clock_.now(), false)) write_snapshot(*trigger);
  if (options_.last != 0) trim_ring();
}

Summary Collector::finish() {
  live::Header& header = buffers_->header();
  header.gate.hold(live::Gate::closed, live::monotonic_ns());
  drain();
  // Processes that were new to that one may be gone already.
  if (!processes().running().empty()) drain();
  if (const auto trigger = triggers_.take_due(clock_.now(), true)) write_snapshot(*trigger);
  watch_.reset();
  outsiders_.reset();
  decoder_->finish(view_, tick_map_, clock_.now());
  process_use_.stop(decoder_->builder().parcel);
  finish_stacks();
  const bool has_required_sources =
      sources_->explain(writer_.summary().has_gpu_work(), decoder_->builder().findings);
  decoder_->flush();
  writer_.write_ending(info_at(clock_.now(), TraceState::closed));
  buffers_->remove();
  Summary summary = writer_.summary();
  find_trace(summary);

  ticket_ = header.last_ticket;
  acknowledge();
  header.heartbeat_ns = 0;

  summary.has_required_sources = has_required_sources;
  summary.snapshots.assign(snapshots_.paths().begin(), snapshots_.paths().end());
  return summary;
}

void Collector::find_trace(Summary& summary) const {
  const std::filesystem::path folder = buffers_->location().folder;
  try {
    summary.path = file_.secure(folder.parent_path() / folder.stem().concat(".skein"));
  } catch (const Error& error) {
    summary.findings.add("not_stored", 1,
                         fmt::format("There was no place for it: {}.", error.what()));
  }
  summary.was_displaced = summary.path != file_.path() || !is_at(file_.claim().file, file_.path());
}

void Collector::look_at_descendants() {
  const Nanos start = live::monotonic_ns();
  if (!outsiders_ || start < next_descent_) return;
  // While their senders are still remembered from the last round.
  outsiders_->take_messages(decoder_->builder().findings);
  std::optional<std::vector<int64_t>> pids = sampler_ ? sampler_->processes() : std::nullopt;
  if (!pids) pids = descendants_of(origin_.root_pid);
  for (const int64_t pid : *pids) {
    if (pid == getpid() || pid == origin_.root_pid || processes().number_of(pid) != 0 ||
        is_in_inner_namespace(pid))
      continue;
    const Process process = describe_process(pid, live::monotonic_ns());
    if (process.name == witness_name) continue;
    if (!process.command.empty()) watch_->watch(process, 0);
    outsiders_->look_at(process, decoder_->builder().findings);
    if (!origin_.is_detached && process_use_.is_newly_busy(pid)) processes().observe(process);
  }
  outsiders_->end_round();
  const Nanos now = live::monotonic_ns();
  // In a young recording a look may cost more, or a short run would get only the one.
  next_descent_ = now + std::min(rest_per_work * (now - start), (now - info_.start) / 2);
}

void Collector::count_crashes(Parcel& parcel) {
  for (const Process& process : parcel.processes) {
    if (!has_crashed(process) || !crashed_.insert(process.key).second) continue;
    parcel.findings.push_back(
        {"crashed", 1,
         fmt::format("{} was killed by {}; the section Processes lists it.",
                     in_quotes(process.name), name_of_signal(process.status))});
  }
  // A process is stated again only just after its end, and keys grow.
  while (crashed_.size() > 10'000) crashed_.erase(crashed_.begin());
}

void Collector::look_for_deaths() {
  std::vector<int64_t> watched;
  for (const Process& process : processes().running()) {
    const Nanos before = live::monotonic_ns();
    if (watch_->watch(process, processes().number_of(process.pid))) {
      watched.push_back(process.pid);
    } else if (has_ended_elsewhere(process.pid)) {
      processes().note_gone(process.pid, std::nullopt, process.end, live::monotonic_ns());
    } else {
      processes().note_alive(process.pid, before);
    }
  }
  const Nanos looked = live::monotonic_ns();
  watch_->look();
  for (const int64_t pid : watched) {
    if (!watch_->has_news_of(pid)) processes().note_alive(pid, looked);
  }

  // Only descendants are sure to be visible from here. Finding them takes a walk through /proc.
  const Nanos now = live::monotonic_ns();
  if (origin_.is_detached || now < next_walk_) return;
  std::optional<InnerProcesses> inner;
  processes().look_into_namespaces(
      [&](uint32_t space, int64_t pid) {
        if (!inner) inner.emplace();
        return inner->lacks(space, pid);
      },
      now);
  if (inner) next_walk_ = now + write_interval / 2;
}

void Collector::drain() {
  beat();
  // Deaths before the buffers, and the buffers before the clocks: then the view holds all that the
  // dead wrote, and nothing that is later than the map.
  look_for_deaths();
  const bool may_be_last = buffers_->header().gate.is_closed() || options_.last != 0 ||
                           (unserved_ & live::snapshot_request) != 0;
  const Harvest harvest = sampler_ ? sampler_->take(may_be_last) : Harvest();
  view_ = view_buffers(buffers_->buffers(), buffers_->chunk_count(), store::Viewer::collector);
  tick_map_ = clock_.advance();
  clock_.publish(buffers_->header());

  freed_chunks_ = 0;
  decoder_->meet(view_, tick_map_);
  watch_->tell(processes());
  if (outsiders_) outsiders_->take_messages(decoder_->builder().findings);
  crew_->catch_up(*decoder_, view_, tick_map_);
  decoder_->decode(view_, tick_map_);
  if (sampler_) sampler_->hand_over(harvest, *decoder_);
  frame_names_.advance(*decoder_);
  decoder_->flush();
  keep_chunks_available(view_);
}

void Collector::finish_stacks() {
  sampler_.reset();
  while (frame_names_.advance(*decoder_, write_interval)) beat();
  // A second time, so that a block that is damaged or was not stored takes no other's stacks along.
  decoder_->flush();
  decoder_->restate_stacks();
  decoder_->builder().findings.add("no_heap_calls",
                                   options_.heap && !buffers_->header().has_seen_heap ? 1 : 0,
                                   "No process called malloc through Skein. If the program does "
                                   "allocate, it is linked statically, has its own malloc or is "
                                   "setuid; change that, or report its blocks with SKEIN_ALLOC.");
}

void Collector::store(store::ParcelBuilder& builder, store::BlockEncoder& encoder) {
  std::unique_lock lock(storing_);
  if (!builder.empty()) {
    const bool hurry = view_.sealed_chunks > buffers_->chunk_count() / 2;
    count_crashes(builder.parcel);
    triggers_.watch(builder);
    if (options_.last != 0) writer_.discount_zones(long_async_zones_.follow(builder.parcel));
    builder.parcel.info = {info_at(clock_.now(), TraceState::open)};
    lock.unlock();
    std::string block = encoder.encode(builder, hurry);
    lock.lock();
    writer_.write(builder, std::move(block));
  }
  buffers_->free_chunks(builder.spent_chunks);
  buffers_->free_slots(builder.spent_slots);
  freed_chunks_ += builder.spent_chunks.size();
  beat();
  if (!builder.spent_chunks.empty()) buffers_->header().progress.ring();
}

void Collector::keep_chunks_available(const store::LiveView& view) {
  const size_t held = view.open_chunks + view.sealed_chunks - freed_chunks_;
  const uint32_t count = buffers_->chunk_count();
  const bool grew = held > count / 2 && buffers_->grow();
  // When living threads hold all that there can be, waiting would never end.
  const bool is_exhausted = !grew && held > count - count / 8;
  live::Header& header = buffers_->header();
  header.do_not_wait = options_.drop_when_full || options_.last != 0 || is_exhausted;
  if (grew || is_exhausted) header.progress.ring();
}

void Collector::follow_schedule() {
  const Nanos now = live::monotonic_ns();
  live::Gate& gate = buffers_->header().gate;
  if (!schedule_start_ && !gate.awaits_first_resume()) schedule_start_ = now;
  const Nanos elapsed = now - schedule_start_.value_or(now);
  const Phase phase = phase_at(elapsed, options_.delay, options_.duration, options_.period);
  if (phase.records) {
    lift(live::Gate::by_schedule);
  } else {
    gate.hold(live::Gate::by_schedule, elapsed < options_.delay ? info_.start : now);
  }
  next_step_ =
      now + (schedule_start_ ? std::min(write_interval, phase.until - elapsed) : write_interval);
  next_step_ = std::min(next_step_, end_);
}

void Collector::lift(live::Gate::Hold reason) {
  live::Header& header = buffers_->header();
  if (const std::optional<live::Pause> pause = header.sleepers.wake_and_lift(header.gate, reason)) {
    decoder_->builder().parcel.gaps.push_back(
        {0, GapKind::paused, pause->start_ns, std::max<Nanos>(pause->end_ns - pause->start_ns, 0)});
  }
}

void Collector::restate() {
  writer_.discount_zones(long_async_zones_.restate(decoder_->builder().parcel));
  decoder_->restate(view_, tick_map_, clock_.now());
  decoder_->restate_stacks();
  decoder_->flush();
}

void Collector::trim_ring() {
  // The old file, twice this at most, and the new one exist together for a moment.
  const uint64_t keep_bytes = (options_.max_size != 0 ? options_.max_size : default_ring_size) / 3;
  const Nanos before = clock_.now() - options_.last - ring_margin;
  if (!file_.is_worth_trimming(before, keep_bytes)) return;
  if (file_.is_too_large_for(clock_.now() - options_.last, keep_bytes)) {
    decoder_->builder().findings.add(
        "stretch_shortened", 1,
        "The size limit keeps less than --last asks for; raise --max-size.");
  }
  restate();
  try {
    file_.forget(before, keep_bytes);
  } catch (const Error& error) {
    decoder_->builder().findings.add(
        "not_trimmed", 1, fmt::format("Old events could not be removed: {}.", error.what()));
  }
}

void Collector::write_snapshot(const Trigger& trigger) {
  live::Header& header = buffers_->header();
  const Nanos now = clock_.now();
  // The latest frames are those that matter most, but the buffers fill meanwhile.
  constexpr Nanos wait_for_names = 100'000'000;
  frame_names_.catch_up(*decoder_, wait_for_names);
  restate();

  TraceInfo info = info_at(std::min(trigger.time, now), TraceState::closed);
  info.start = std::min(info.start, std::max({trigger.since, info_.start, file_.horizon()}));
  info.end = now;
  Parcel extra;
  extra.findings = {{"snapshot", 1, fmt::format("This is a snapshot: {}.", trigger.reason)}};
  if (const std::optional<Gap> pause = store::ongoing_pause(header, now)) extra.gaps = {*pause};

  const uint32_t number = snapshots_.next_number();
  try {
    file_.copy_to(snapshot_path(file_.path(), number), info.start,
                  writer_.ending_for_copy(std::move(extra), info));
    snapshots_.add(number);
    header.last_snapshot = number;
    header.snapshot_failed = false;
  } catch (const Error& error) {
    decoder_->builder().findings.add("snapshot_failed", 1,
                                     fmt::format("A snapshot was not written: {}.", error.what()));
    decoder_->flush();
    header.snapshot_failed = true;
  }
}

void Collector::acknowledge() {
  unserved_ = 0;
  live::Header& header = buffers_->header();
  if (header.last_served.exchange(ticket_) != ticket_) header.progress.ring();
}

void Collector::beat() const {
  buffers_->header().heartbeat_ns = live::monotonic_ns();
}

TraceInfo Collector::info_at(Nanos time, TraceState state) const {
  TraceInfo info = info_;
  info.end = time;
  info.state = state;
  info.id_limit = store::id_limit_of(buffers_->header());
  if (options_.last != 0) {
    info.start = std::min(std::max({info_.start, time - options_.last, file_.horizon()}), time);
    info.windowed = info.start > info_.start;
  }
  return info;
}

}  // namespace skein::collector
