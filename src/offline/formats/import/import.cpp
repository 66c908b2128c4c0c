#include "formats/import/import.hpp"

#include "base/error.hpp"
#include "base/units.hpp"
#include "formats/import/holes.hpp"
#include "formats/limits.hpp"

namespace skein {
namespace {

constexpr int64_t statement_key = 0;
constexpr int64_t activity_key = 1;
constexpr int64_t batch_key = 2;
constexpr int64_t member_key = 3;

bool has_times(const Request& request) {
  return request.start != 0 || request.duration != 0;
}

// An entity whose times are both zero has not stated any.
void stretch(auto& entity, TimeRange range) {
  if (range.empty()) return;
  if (entity.start != 0 || entity.end != 0) {
    range.include(entity.start);
    range.include(std::max(entity.start, entity.end));
  }
  entity.start = range.start;
  entity.end = range.end;
}

// The start of an operation that is kept only to find the hole that it leaves.
constexpr Nanos untimed = time_limit;

}  // namespace

void Import::add_zone(const Slice& zone, Correlation launches) {
  add_zone_at_depth(zone, TimedEvents::unknown_depth, zone.id, launches);
}

void Import::add_zone_at_depth(const Slice& zone, uint32_t depth, uint64_t order,
                               Correlation launches) {
  if (!admit(zone.thread, zone.start, zone.duration, true)) return;
  timed_.add_zone(zone, depth, order);
  if (launches != 0) launches_.add_launch(launches, zone);
}

void Import::add_async(const AsyncZone& zone) {
  if (admit(zone.thread, zone.start, zone.duration)) timed_.add(zone, zone.start);
}

void Import::add(const GpuOp& op, Correlation launch) {
  if (admit_gpu_work(op.queue, op.start, op.duration)) {
    launches_.add(launch != 0 ? launch : Launches::by_flow(op.id), op);
  } else if (launch != 0) {
    launches_.add(launch, GpuOp{.queue = op.queue, .start = untimed});
  }
}

void Import::add(const GpuRange& range, Correlation launch) {
  if (admit_gpu_work(range.queue, range.start, range.duration)) launches_.add(launch, range);
}

void Import::add(const Mark& mark) {
  if (admit(mark.thread, mark.time, 0)) timed_.add(mark, mark.time);
}

void Import::add(const CounterSample& sample) {
  if (admit(sample.thread, sample.time, 0)) timed_.add(sample, sample.time);
}

void Import::add(const Allocation& call) {
  // Other tools begin in the middle of a run, and do not say so.
  Allocation lenient = call;
  lenient.may_be_unmatched = true;
  if (admit(call.thread, call.start, call.duration)) timed_.add(lenient, call.start);
}

void Import::add(const Link& link) {
  links_.add(0, bytes_of(std::array{link.from_id, link.to_id}));
}

void Import::add(const Gap& gap) {
  if (admit(gap.thread, gap.start, gap.duration)) timed_.add(gap, gap.start);
}

void Import::add(const Request& request) {
  if (has_times(request) && !admit(request.thread, request.start, request.duration)) return;
  row_.clear();
  row_.event(request);
  requests_.add(statement_key, row_.bytes());
}

void Import::add(const RequestActivity& activity, Key thread) {
  // A tensor's time is only a guess, which must not stretch the trace.
  const bool is_guess = activity.kind == ActivityKind::tensor && is_valid_span(activity.time, 0);
  if (!is_guess && !admit(thread, activity.time, 0)) return;
  row_.clear();
  row_.event(activity);
  requests_.add(activity_key, row_.bytes());
}

void Import::add(const RequestBatch& batch, EventId zone_id) {
  if (!is_valid_span(batch.start, batch.duration)) return;
  row_.clear();
  row_.event(batch);
  requests_.add(batch_key, row_.bytes());
  scopes_.add(0, bytes_of(std::array{zone_id, batch.id}));
}

void Import::add(const BatchMember& member) {
  row_.clear();
  row_.event(member);
  requests_.add(member_key, row_.bytes());
}

template <class Event>
void Import::add_of_process(const Event& event, Nanos start, Nanos duration) {
  if (!admit(0, start, duration)) return;
  row_.clear();
  row_.event(event);
  samples_.add({start, kind_of<Event>()}, row_.bytes());
  stretch(catalog.processes[event.process], {start, start + duration});
}

void Import::add(const CpuSample& sample) {
  add_of_process(sample, sample.time, 0);
}

void Import::add(const CpuWait& wait) {
  add_of_process(wait, wait.start, wait.duration);
}

StackId Import::add_frame(StackId caller, Frame frame, std::string_view module) {
  CallStacks& code = catalog.code;
  frame.module = module.empty() ? 0 : mix(0, module);
  if (frame.module != 0) code.modules[frame.module].path = module;
  frame.key =
      mix(mix(mix(mix(frame.module, frame.offset), frame.function), frame.file), frame.line);
  if (!code.frames.contains(frame.key)) code.frames.state(frame);
  const Key key = mix(static_cast<Key>(caller), frame.key);
  if (code.stacks.size() == limits::stack_nodes && !code.stacks.contains(key)) {
    throw Error("the file's call stacks make a tree of more than " +
                    format_count(limits::stack_nodes) + " nodes",
                "profile a shorter stretch");
  }
  code.stacks.state({key, frame.key, static_cast<Key>(caller)});
  return StackId{key};
}

void Import::add_flow_point(const FlowPoint& point, FlowTarget target) {
  flows_.add(point, target);
}

void Import::add_flow_point_on(Key row, const FlowPoint& point, FlowBinding binding) {
  timed_.add_flow_point(row, point, binding);
  has_unbound_points_ = true;
}

void Import::add(const QueueWait& wait) {
  if (is_valid_span(wait.time, wait.lead)) queue_waits_.add(0, bytes_of(wait));
}

void Import::add_flow_target(Key row, FlowTarget target, Nanos start, Nanos duration) {
  if (is_valid_span(start, duration)) timed_.add_flow_target(row, target, start, duration);
}

void Import::rename_thread(Key from, Key to) {
  renamed_threads_[from] = to;
  const auto range = thread_ranges_.extract(from);
  for (size_t i = 0; range && to != 0 && i < 2; ++i)
    thread_ranges_[to][i].include(range.mapped()[i]);
}

TimeRange Import::time_range() const {
  const HostTimes host = times_.host_times();
  TimeRange range = host.range;
  if (!times_.may_have_stray_gpu_work(host)) range.include(times_.gpu_range());
  return range;
}

void Import::read(Detail detail, const Receiver& receive) {
  resolve_flows();
  Parcel parcel;
  double done = 0;
  const auto flush = [&] {
    rename_in(parcel);
    find_owners(parcel);
    receive(parcel, done);
    parcel.clear();
  };
  if (!verdict_) verdict_ = judge_times();
  const Verdict verdict = *verdict_;
  state_entities(parcel, verdict);
  flush();
  uint64_t untrue = 0;
  if (detail == Detail::all) {
    untrue += nest(timed_, verdict.host, edges_, parcel, [&](double share) {
      done = share;
      flush();
    });
    untrue += read_requests(parcel, verdict, flush);
  }
  done = 1;
  untrue += read_samples(parcel, verdict, flush);
  untrue += read_gpu_work(parcel, verdict, flush);
  if (untrue > 0) {
    parcel.findings.push_back({"bad_time", untrue,
                               "Events have the time zero, or one that their launch or all other "
                               "events contradict, and were left out."});
  }
  links_.read([&](SortKey /*key*/, std::string_view record) {
    ByteReader ids(record);
    parcel.links.push_back({ids.plain<EventId>(), ids.plain<EventId>()});
    if (parcel.is_full()) flush();
  });
  queue_waits_.read([&](SortKey /*key*/, std::string_view record) {
    parcel.queue_waits.push_back(ByteReader(record).plain<QueueWait>());
    if (parcel.is_full()) flush();
  });
  scopes_.read([&](SortKey /*key*/, std::string_view record) {
    ByteReader ids(record);
    parcel.batch_scopes.push_back({ids.plain<EventId>(), ids.plain<EventId>()});
    if (parcel.is_full()) flush();
  });
  parcel.findings.insert(parcel.findings.end(), findings.all().begin(), findings.all().end());
  flush();
}

uint64_t Import::read_requests(Parcel& parcel, const Verdict& verdict,
                               const std::function<void()>& flush) {
  uint64_t left_out = 0;
  requests_.read([&](SortKey key, std::string_view record) {
    RowReader row(parcel.arena.copy(record));
    if (key.first == activity_key) {
      const auto activity = row.event<RequestActivity>(parcel.arena);
      const bool is_true = activity.kind == ActivityKind::tensor ||
                           verdict.host.trusts({activity.time, activity.time});
      is_true ? parcel.request_activities.push_back(activity) : void(++left_out);
    } else if (key.first == batch_key) {
      parcel.request_batches.push_back(row.event<RequestBatch>(parcel.arena));
    } else if (key.first == member_key) {
      parcel.batch_members.push_back(row.event<BatchMember>(parcel.arena));
    } else {
      Request& request = parcel.requests.emplace_back(row.event<Request>(parcel.arena));
      if (!has_times(request) && !verdict.range.empty()) request.start = verdict.range.start;
    }
    if (parcel.is_full()) flush();
  });
  return left_out;
}

uint64_t Import::read_samples(Parcel& parcel, const Verdict& verdict,
                              const std::function<void()>& flush) {
  uint64_t left_out = 0;
  samples_.read([&](SortKey key, std::string_view record) {
    RowReader row(parcel.arena.copy(record));
    if (!verdict.host.trusts({key.first, key.first})) {
      ++left_out;
    } else if (static_cast<size_t>(key.second) == kind_of<CpuSample>()) {
      parcel.cpu_samples.push_back(row.event<CpuSample>(parcel.arena));
    } else {
      parcel.cpu_waits.push_back(row.event<CpuWait>(parcel.arena));
    }
    if (parcel.is_full()) flush();
  });
  return left_out;
}

uint64_t Import::read_gpu_work(Parcel& parcel, const Verdict& verdict,
                               const std::function<void()>& flush) {
  uint64_t left_out = 0;
  Holes holes;
  const auto is_kept = [&](const Launches::Work& work) {
    if (keeps(verdict, work)) return true;
    if (work.time.start != untimed) ++left_out;
    if (work.launch && verdict.host.trusts(*work.launch)) holes.add_missing(work);
    return false;
  };
  launches_.read(parcel, is_kept, flush);
  if (holes.empty()) return left_out;
  launches_.for_each([&](const Launches::Work& work) {
    if (keeps(verdict, work)) holes.add_neighbour(work);
  });
  std::ranges::copy(holes.gaps(), std::back_inserter(parcel.gaps));
  return left_out;
}

bool Import::has_valid_span(Nanos start, Nanos duration) {
  verdict_.reset();
  if (is_valid_span(start, duration)) return true;
  findings.add("bad_time", 1,
               "Events lack a time, end before they start, or lie more than 146 years from zero, "
               "and were left out.");
  return false;
}

bool Import::admit(Key thread, Nanos start, Nanos duration, bool is_zone) {
  if (!has_valid_span(start, duration)) return false;
  const TimeRange span = {start, start + duration};
  times_.add_host_event(span, is_zone);
  if (thread != 0) thread_ranges_[thread][HostTimes::is_at_zero(start) ? 0 : 1].include(span);
  return true;
}

bool Import::admit_gpu_work(Key queue, Nanos start, Nanos duration) {
  if (!has_valid_span(start, duration)) return false;
  times_.add_gpu_work(queue, {start, start + duration});
  return true;
}

Import::Verdict Import::judge_times() {
  // Skein's own exports state their extent, and what they hold was judged before.
  const bool is_own = catalog.info.start != 0 || catalog.info.end != 0;
  const HostTimes host = is_own ? HostTimes{times_.whole_host_range()} : times_.host_times();
  Verdict verdict = {host, is_own, false, host.range};
  if (is_own || !times_.may_have_stray_gpu_work(host)) {
    verdict.range.include(times_.gpu_range());
    return verdict;
  }

  TimeRange agreeing;
  TimeRange contradicted;
  int64_t majority = 0;
  launches_.for_each([&](const Launches::Work& work) {
    if (work.time.start == untimed || times_.is_stray_zero(host, work.time)) return;
    const bool agrees = !times_.is_contradicted(host, work);
    (agrees ? agreeing : contradicted).include(work.time);
    majority += agrees ? 1 : -1;
  });
  verdict.has_skewed_gpu_clock = majority < 0;
  verdict.range.include(agreeing);
  if (verdict.has_skewed_gpu_clock) verdict.range.include(contradicted);
  return verdict;
}

bool Import::keeps(const Verdict& verdict, const Launches::Work& work) const {
  if (work.time.start == untimed) return false;
  return verdict.trusts_all_gpu_work ||
         (!times_.is_stray_zero(verdict.host, work.time) &&
          (verdict.has_skewed_gpu_clock || !times_.is_contradicted(verdict.host, work)));
}

void Import::resolve_flows() {
  if (std::exchange(has_unbound_points_, false)) bind_flow_points(timed_, flows_);
  flows_.drain(findings, [&](FlowTarget from, FlowTarget to) {
    if (to.is_gpu_op && !from.is_gpu_op)
      return launches_.add_launch(Launches::by_flow(to.id), {from.id});
    add(Link{from.id, to.id});
  });
}

void Import::state_entities(Parcel& parcel, const Verdict& verdict) {
  for (const auto& [key, ranges] : thread_ranges_) {
    TimeRange range = ranges[1];
    if (verdict.host.trusts_zero) range.include(ranges[0]);
    range = {std::max(range.start, verdict.range.start), std::min(range.end, verdict.range.end)};
    Thread& thread = catalog.threads[key];
    stretch(thread, range);
    stretch(catalog.processes[thread.process], range);
  }
  TraceInfo& info = parcel.info.emplace_back(catalog.info);
  stretch(info, verdict.range);
  info.id_limit = last_id() + 1;
  info.state = TraceState::closed;
  parcel.processes.assign(catalog.processes.begin(), catalog.processes.end());
  parcel.threads.assign(catalog.threads.begin(), catalog.threads.end());
  parcel.devices.assign(catalog.devices.begin(), catalog.devices.end());
  parcel.definitions.assign(catalog.definitions.begin(), catalog.definitions.end());
  parcel.modules.assign(catalog.code.modules.begin(), catalog.code.modules.end());
  parcel.frames.assign(catalog.code.frames.begin(), catalog.code.frames.end());
  parcel.stacks.assign(catalog.code.stacks.begin(), catalog.code.stacks.end());
  for (const Queue& queue : catalog.queues) {
    if (!renamed_queues_.contains(queue.key)) parcel.queues.push_back(queue);
  }
}

void Import::find_owners(Parcel& parcel) {
  for (const GpuOp& op : parcel.gpu_ops) {
    if (op.launch.thread == 0 || ownerless_queues_.erase(op.queue) == 0) continue;
    catalog.queues[op.queue].process = catalog.threads[op.launch.thread].process;
    parcel.queues.push_back(catalog.queues[op.queue]);
  }
}

void Import::rename_in(Parcel& parcel) const {
  const auto rename = [](const std::unordered_map<Key, Key>& names, Key& key) {
    if (const auto to = names.find(key); to != names.end()) key = to->second;
  };
  for (GpuOp& op : parcel.gpu_ops) rename(renamed_queues_, op.queue);
  for (GpuRange& range : parcel.gpu_ranges) rename(renamed_queues_, range.queue);
  for (QueueWait& wait : parcel.queue_waits) {
    rename(renamed_queues_, wait.waiter);
    rename(renamed_queues_, wait.awaited);
  }
  for (AsyncZone& zone : parcel.async_zones) rename(renamed_threads_, zone.thread);
  for (CounterSample& sample : parcel.counters) rename(renamed_threads_, sample.thread);
  for (Gap& gap : parcel.gaps) rename(renamed_threads_, gap.thread);
}

}  // namespace skein
