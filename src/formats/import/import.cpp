#include "formats/import/import.hpp"

#include "formats/import/nesting.hpp"

namespace skein {
namespace {

constexpr int64_t statement_key = 0;
constexpr int64_t activity_key = 1;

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

}  // namespace

void Import::add_zone(const Slice& zone, Correlation launches) {
  add_zone_at_depth(zone, TimedEvents::unknown_depth, zone.id, launches);
}

void Import::add_zone_at_depth(const Slice& zone, uint32_t depth, uint64_t order,
                               Correlation launches) {
  if (!admit(zone.thread, zone.start, zone.duration)) return;
  timed_.add_zone(zone, depth, order);
  if (launches != 0) launches_.add_launch(launches, zone);
}

void Import::add_async(const AsyncZone& zone) {
  if (admit(zone.thread, zone.start, zone.duration)) timed_.add(zone, zone.start);
}

void Import::add(const GpuOp& op, Correlation launch) {
  if (admit(0, op.start, op.duration))
    launches_.add(launch != 0 ? launch : Launches::by_flow(op.id), op);
}

void Import::add(const GpuRange& range, Correlation launch) {
  if (admit(0, range.start, range.duration)) launches_.add(launch, range);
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

void Import::add_flow_point(const FlowPoint& point, FlowTarget target) {
  flows_.add(point, target);
}

void Import::add_flow_point_on(Key row, const FlowPoint& point, FlowBinding binding) {
  timed_.add_flow_point(row, point, binding);
  has_unbound_points_ = true;
}

void Import::add_flow_target(Key row, FlowTarget target, Nanos start, Nanos duration) {
  if (is_valid_span(start, duration)) timed_.add_flow_target(row, target, start, duration);
}

void Import::rename_thread(Key from, Key to) {
  renamed_threads_[from] = to;
  const auto range = thread_ranges_.extract(from);
  if (range && to != 0) thread_ranges_[to].include(range.mapped());
}

void Import::read(Detail detail, const Receiver& receive) {
  resolve_flows();
  Batch batch;
  double done = 0;
  const auto flush = [&] {
    rename_in(batch);
    find_owners(batch);
    receive(batch, done);
    batch.clear();
  };
  state_entities(batch);
  flush();
  if (detail == Detail::all) {
    nest(timed_, batch, [&](double share) {
      done = share;
      flush();
    });
    read_requests(batch, flush);
  }
  done = 1;
  launches_.read(batch, flush);
  links_.read([&](SortKey /*key*/, std::string_view record) {
    ByteReader ids(record);
    batch.links.push_back({ids.plain<EventId>(), ids.plain<EventId>()});
    if (batch.is_full()) flush();
  });
  batch.findings.insert(batch.findings.end(), findings.all().begin(), findings.all().end());
  flush();
}

void Import::read_requests(Batch& batch, const std::function<void()>& flush) {
  requests_.read([&](SortKey key, std::string_view record) {
    RowReader row(batch.arena.copy(record));
    if (key.first == activity_key) {
      batch.request_activities.push_back(row.event<RequestActivity>(batch.arena));
    } else {
      Request& request = batch.requests.emplace_back(row.event<Request>(batch.arena));
      if (!has_times(request) && !range_.empty()) request.start = range_.start;
    }
    if (batch.is_full()) flush();
  });
}

bool Import::admit(Key thread, Nanos start, Nanos duration) {
  if (!is_valid_span(start, duration)) {
    findings.add(
        "bad_time", 1,
        "Events end before they start, or lie more than 146 years from zero, and were left out.");
    return false;
  }
  range_.include({start, start + duration});
  if (thread != 0) thread_ranges_[thread].include({start, start + duration});
  return true;
}

void Import::resolve_flows() {
  if (std::exchange(has_unbound_points_, false)) bind_flow_points(timed_, flows_);
  flows_.drain(findings, [&](FlowTarget from, FlowTarget to) {
    if (to.is_gpu_op) return launches_.add_launch(Launches::by_flow(to.id), {from.id});
    add(Link{from.id, to.id});
  });
}

void Import::state_entities(Batch& batch) {
  for (const auto& [key, range] : thread_ranges_) {
    Thread& thread = catalog.threads[key];
    stretch(thread, range);
    stretch(catalog.processes[thread.process], range);
  }
  TraceInfo& info = batch.info.emplace_back(catalog.info);
  stretch(info, range_);
  info.id_limit = last_id() + 1;
  info.state = TraceState::closed;
  batch.processes.assign(catalog.processes.begin(), catalog.processes.end());
  batch.threads.assign(catalog.threads.begin(), catalog.threads.end());
  batch.devices.assign(catalog.devices.begin(), catalog.devices.end());
  batch.definitions.assign(catalog.definitions.begin(), catalog.definitions.end());
  for (const Queue& queue : catalog.queues) {
    if (!renamed_queues_.contains(queue.key)) batch.queues.push_back(queue);
  }
}

void Import::find_owners(Batch& batch) {
  for (const GpuOp& op : batch.gpu_ops) {
    if (op.launch.thread == 0 || ownerless_queues_.erase(op.queue) == 0) continue;
    catalog.queues[op.queue].process = catalog.threads[op.launch.thread].process;
    batch.queues.push_back(catalog.queues[op.queue]);
  }
}

void Import::rename_in(Batch& batch) const {
  const auto rename = [](const std::unordered_map<Key, Key>& names, Key& key) {
    if (const auto to = names.find(key); to != names.end()) key = to->second;
  };
  for (GpuOp& op : batch.gpu_ops) rename(renamed_queues_, op.queue);
  for (GpuRange& range : batch.gpu_ranges) rename(renamed_queues_, range.queue);
  for (AsyncZone& zone : batch.async_zones) rename(renamed_threads_, zone.thread);
  for (CounterSample& sample : batch.counters) rename(renamed_threads_, sample.thread);
  for (Gap& gap : batch.gaps) rename(renamed_threads_, gap.thread);
}

}  // namespace skein
