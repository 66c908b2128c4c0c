#include "timeline/deferred.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "model/vocabulary.hpp"

namespace skein::timeline {

namespace {

Args with_flag(Args args, std::string_view key, Arena& arena) {
  if (!args.empty() && args.back().key == key) return args;
  const std::span<Arg> flagged = arena.make<Arg>(args.size() + 1);
  std::copy(args.begin(), args.end(), flagged.begin());
  flagged.back() = {key, true};
  return flagged;
}

struct Halves {
  AsyncZone* zone;
  const AsyncZone* first_end;
  uint64_t ends;
};

Halves sort_out(std::span<AsyncZone> halves) {
  AsyncZone* zone = nullptr;
  uint64_t ends = 0;
  const AsyncZone* end = nullptr;
  for (AsyncZone& half : halves) {
    // The flight recorder repeats begins, and only the first has the arguments.
    if (half.thread != 0 && zone == nullptr) zone = &half;
    if (half.thread == 0) ++ends;
    if (half.thread == 0 && (end == nullptr || half.start < end->start)) end = &half;
  }
  return {zone, end, ends};
}

}  // namespace

void Deferred::take_from(Parcel& parcel, Window window) {
  for (const AsyncZone& zone : parcel.async_zones)
    async_halves_.add(static_cast<int64_t>(zone.id), zone);
  for (const AsyncEnd& end : parcel.async_ends) {
    async_halves_.add(static_cast<int64_t>(end.id), {.id = end.id, .start = end.time});
  }
  for (const GpuRange& range : parcel.gpu_ranges)
    range_halves_.add(static_cast<int64_t>(range.id), range);
  for (GpuOp& op : parcel.gpu_ops) {
    if (!window.clip(op)) continue;
    gpu_ops_.add(op.start, op);
    has_linked_ops_ |= anchors_.offer(op.id, {AnchorKind::gpu_op, 0, op.start, op.duration});
  }
  for (const QueueWait& wait : parcel.queue_waits) queue_waits_.add(wait);
  for (const Link& link : parcel.links) {
    if (!meetings_.take(link)) links_.add(0, link);
  }
  parcel.async_zones.clear();
  parcel.async_ends.clear();
  parcel.gpu_ranges.clear();
  parcel.gpu_ops.clear();
  parcel.links.clear();
  parcel.queue_waits.clear();
  charges_.take_from(parcel);
}

void Deferred::end_feed(Window window, bool is_partial) {
  join_async_zones(window, is_partial);
  join_gpu_ranges(window);
  charges_.end_feed(window, is_partial);
}

void Deferred::join_async_zones(Window window, bool is_partial) {
  async_halves_.drain_groups([&](std::span<AsyncZone> halves) {
    const auto [zone, end, ends] = sort_out(halves);
    const uint64_t expected = zone != nullptr && zone->unfinished ? 1 : 0;
    if (ends > expected && (zone != nullptr || !is_partial)) {
      findings_.add(
          "unmatched_async_end", ends - expected,
          "An async zone was ended twice, or its begin is missing; that end was ignored.");
    }
    if (zone == nullptr) return;

    if (zone->unfinished && end != nullptr) {
      zone->duration = std::max<Nanos>(end->start - zone->start, 0);
      zone->unfinished = false;
    } else if (zone->unfinished && zone->duration == 0) {
      zone->duration = rest_of_life(catalog_.threads.at(zone->thread).process, zone->start);
    }
    if (!window.clip(*zone)) return;
    anchors_.offer(zone->id, {AnchorKind::async_zone, zone->thread, zone->start, zone->duration});
    async_zones_.add(zone->start, *zone);
    findings_.derive("unfinished_async_zones", zone->unfinished ? 1 : 0,
                     "Async zones were never ended; each lasts as long as its process was seen.");
  });
}

void Deferred::join_gpu_ranges(Window window) {
  range_halves_.drain_groups([&](std::span<GpuRange> halves) {
    const auto finished = std::find_if(halves.begin(), halves.end(),
                                       [](const GpuRange& half) { return !half.unfinished; });
    GpuRange& range = finished == halves.end() ? halves[0] : *finished;
    if (range.withdrawn) return;
    if (range.unfinished && range.duration == 0) {
      range.duration = rest_of_life(catalog_.queues.at(range.queue).process, range.start);
    }
    if (window.clip(range)) gpu_ranges_.add(range.start, range);
  });
}

Nanos Deferred::rest_of_life(Key process_key, Nanos start) const {
  const Process& process = catalog_.processes.at(process_key);
  return std::max<Nanos>(std::min(process.end, catalog_.info.end) - start, 0);
}

void Deferred::deliver(Rules rules, const std::function<void(Parcel&, double)>& pass_on) {
  meetings_.join(anchors_, rules.is_partial, findings_,
                 [&](const Link& link) { links_.add(0, link); });
  link_operations(rules);
  Parcel parcel;
  uint64_t done = 0;
  const auto total = static_cast<double>(async_zones_.size() + gpu_ranges_.size() +
                                         gpu_ops_.size() + links_.size() + 1);
  const auto pass_on_as_is = [&](Parcel& full) {
    pass_on(full, static_cast<double>(done) / total);
  };
  const auto flush = [&](const auto& table) {
    if (!table.empty()) pass_on_as_is(parcel);
    parcel.clear();
  };
  const auto send = [&](auto& sorted, auto& table, auto&& keep) {
    sorted.drain(parcel.arena, [&](auto& event) {
      ++done;
      if (keep(event)) table.push_back(event);
      if (parcel.is_full()) flush(table);
    });
    flush(table);
  };

  send(async_zones_, parcel.async_zones, [&](AsyncZone& zone) {
    zone.referenced = anchors_.find(zone.id).kind != AnchorKind::none;
    return true;
  });
  const bool has_requests = charges_.is_needed();
  if (has_requests) deliver_requests(rules, pass_on_as_is);
  send(gpu_ranges_, parcel.gpu_ranges, [&](const GpuRange& range) {
    if (rules.needs_launch && anchors_.find(range.launch_id).kind == AnchorKind::none) return false;
    const bool is_in_flight = range.unfinished && range.kind == GpuRangeKind::submit;
    findings_.derive("unfinished_gpu_work", is_in_flight ? 1 : 0,
                     "Submissions were still in flight when the trace ended. They show as "
                     "unfinished ranges, and their operations are not in the figures.");
    return true;
  });
  if (work_.is_needed()) gpu_ops_.read([&](const GpuOp& op) { work_.survey(op); });
  send(gpu_ops_, parcel.gpu_ops, [&](GpuOp& op) {
    work_.complete(op, parcel.arena);
    const bool is_kept = resolve(op, rules, parcel.arena);
    if (is_kept && has_requests) charges_.complete(op);
    queue_waits_.complete(op);
    return is_kept;
  });
  send(links_, parcel.links, [&](Link& link) { return resolve(link, rules); });
  found_links_.drain([&](int64_t /*key*/, std::string_view record) {
    parcel.links.push_back(ByteReader(record).plain<Link>());
    if (parcel.is_full()) flush(parcel.links);
  });
  flush(parcel.links);
  charges_.deliver_arrows(pass_on_as_is);
}

void Deferred::link_operations(Rules rules) {
  if (queue_waits_.has_waits()) {
    gpu_ops_.read([&](GpuOp& op) {
      op.launch = call_with(op.launch_id);
      queue_waits_.add(op);
    });
    queue_waits_.find_links([&](const Link& link) {
      queue_waits_.note(link);
      found_links_.add(0, bytes_of(link));
    });
  }
  if (!has_linked_ops_) return;
  links_.read([&](Link& link) {
    if (find_ends(link, rules)) queue_waits_.note(link);
  });
}

// An operation that launches another is no call of the host's.
Anchor Deferred::call_with(EventId id) {
  const Anchor anchor = anchors_.find(id);
  return anchor.kind == AnchorKind::gpu_op ? Anchor() : anchor;
}

// Where operations are kept only with their launches, either end may be left out later.
bool Deferred::find_ends(Link& link, Rules rules) {
  link.from = anchors_.find(link.from_id);
  link.to = anchors_.find(link.to_id);
  const auto is_there = [&](const Anchor& end) {
    return end.kind != AnchorKind::none && (end.kind != AnchorKind::gpu_op || !rules.needs_launch);
  };
  return is_there(link.from) && is_there(link.to);
}

void Deferred::deliver_requests(Rules rules, const Charges::PassOn& pass_on) {
  gpu_ops_.read([&](GpuOp& op) {
    op.launch = call_with(op.launch_id);
    if (!rules.needs_launch || op.launch.kind != AnchorKind::none) charges_.add(op);
  });
  charges_.deliver(rules.needs_launch, pass_on);
}

bool Deferred::resolve(GpuOp& op, Rules rules, Arena& arena) {
  op.launch = call_with(op.launch_id);
  if (op.capture_id != 0) op.capture = call_with(op.capture_id);
  if (op.launch.kind == AnchorKind::none) {
    if (rules.needs_launch) return false;
    if (is_migration(op)) return true;
    op.args = with_flag(op.args, "launch_not_recorded", arena);
    findings_.derive("launch_not_recorded", 1,
                     "GPU operations were launched by calls outside the trace, or outside the "
                     "part that was chosen; they are kept, without a launch.");
  } else if (op.start < op.launch.start) {
    findings_.derive("op_before_launch", 1,
                     "GPU operations seem to start before their launch, so the device's clock is "
                     "aligned less well than its bound says.");
  }
  return true;
}

bool Deferred::resolve(Link& link, Rules rules) {
  if (find_ends(link, rules)) return true;
  findings_.add("dangling_link", rules.is_partial ? 0 : 1,
                "A link names an event that is not in the trace, and was left out.");
  return false;
}

}  // namespace skein::timeline
