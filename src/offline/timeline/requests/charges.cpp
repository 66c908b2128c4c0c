#include "timeline/requests/charges.hpp"

#include "timeline/requests/adoption.hpp"
#include "timeline/requests/packed.hpp"

namespace skein::timeline {
namespace {

// A model may run a thousand kernels for each of a hundred members.
constexpr uint64_t arrows_from_a_batch = 8;
constexpr size_t max_members = 1'000'000;
constexpr int64_t members_place = 1;  // after their batch

void pass_on_if(bool is_due, Parcel& out, const Charges::PassOn& pass_on) {
  if (!is_due) return;
  if (out.row_count() > 0) pass_on(out);
  out.clear();
}

}  // namespace

Charges::Charges(const Catalog& catalog, AnchorIndex& anchors, Findings& findings)
    : catalog_(catalog),
      anchors_(anchors),
      findings_(findings),
      assembly_(catalog, findings),
      busy_time_([this](const Work& work) { ownership_.add(work); }) {}

void Charges::take_from(Parcel& parcel) {
  assembly_.take_from(parcel);
  for (const RequestBatch& each : parcel.request_batches) add_batch(each);
  for (std::span<const BatchMember> rest = parcel.batch_members; !rest.empty();) {
    const EventId batch = rest[0].batch_id;
    const size_t count =
        std::ranges::find_if(rest, [&](const auto& each) { return each.batch_id != batch; }) -
        rest.begin();
    add_members(batch, rest.first(count));
    rest = rest.subspan(count);
  }
  for (const BatchScope& scope : parcel.batch_scopes) scopes_.add(scope.zone_id, 0, scope);
  parcel.request_batches.clear();
  parcel.batch_members.clear();
  parcel.batch_scopes.clear();
}

void Charges::add_batch(const RequestBatch& batch) {
  batches_.add(static_cast<int64_t>(batch.id), pack(row_, batch));
}

void Charges::add_members(EventId batch, std::span<const BatchMember> members) {
  row_.clear();
  put_rows(row_, members);
  batches_.add({static_cast<int64_t>(batch), members_place}, row_.bytes());
}

void Charges::end_feed(Window window, bool is_partial) {
  const auto accept = [&](const Request& request) {
    requests_.add(static_cast<int64_t>(request.id), pack(row_, request));
    roster_.add(request);
    families_.add(request);
    inference_.add(request);
  };
  Adoption adoption;
  assembly_.drain(window, is_partial, [&](const Request& request) {
    if (!adoption.holds_back(catalog_.process_of(request.thread).key, request)) accept(request);
  });
  adoption.drain(accept);
}

void Charges::add(const GpuOp& op) {
  const bool has_launch = op.launch.kind == AnchorKind::zone;
  busy_time_.add(catalog_.queues.at(op.queue).device,
                 {operations_++, op.id, op.start, op.end(), has_launch ? op.launch.thread : 0,
                  op.launch.start, op.launch_id});
}

void Charges::deliver(bool only_served, const PassOn& pass_on) {
  Parcel out;
  place_scopes(out, pass_on);
  inference_.drain([&](const RequestBatch& batch) {
    add_batch(batch);
    ownership_.add_window(batch);
  });
  inference_.drain_calls([&](auto caller, auto callee) { ownership_.add_call(caller, callee); });
  busy_time_.finish();
  Sorted<Work> by_batch;
  ownership_.drain(findings_, [&](const Work& work) {
    by_batch.add(work.batch_id, static_cast<int64_t>(work.place), work);
  });
  charge_batches(by_batch);
  charge_requests(only_served);

  TraceIds trace_ids;
  requests_.drain([&](int64_t /*start*/, std::string_view record) {
    Request& request = out.requests.emplace_back(unpack_request(record, out.arena));
    trace_ids.complete(request);
    out.request_activities.insert(out.request_activities.end(), request.activities.begin(),
                                  request.activities.end());
    findings_.derive("unfinished_requests", request.unfinished ? 1 : 0,
                     "Requests were still in flight when the trace ended, or lack their start, and "
                     "are not in the figures of latency.");
    pass_on_if(out.is_full(), out, pass_on);
  });
  pass_on_if(true, out, pass_on);
  batches_.drain([&](int64_t /*start*/, std::string_view record) {
    const RequestBatch batch = with_members(record, out.arena);
    if (!only_served || batch.operations > 0) {
      out.request_batches.push_back(batch);
      out.batch_members.insert(out.batch_members.end(), batch.members.begin(), batch.members.end());
    }
    pass_on_if(out.is_full(), out, pass_on);
  });
  pass_on_if(true, out, pass_on);
  operations_ = 0;
}

void Charges::place_scopes(Parcel& out, const PassOn& pass_on) {
  scopes_.take_all([&](const BatchScope& scope) {
    const Anchor zone = anchors_.find(scope.zone_id);
    if (zone.kind != AnchorKind::zone) return;
    const Nanos end = zone.start + zone.duration;
    ownership_.add_scope(zone.thread, zone.start, end, scope.zone_id, scope.batch_id);
    extents_.add(
        scope.batch_id, 0,
        {scope.batch_id, zone.start, end, std::clamp<Nanos>(scope.cpu, 0, time_limit - 1)});
    out.batch_scopes.push_back(scope);
    pass_on_if(out.is_full(), out, pass_on);
  });
}

void Charges::charge_batches(Sorted<Work>& by_batch) {
  const auto leave_unowned = [&](const Work& work) {
    verdicts_.add(work.place, 0, {work.place, 0, work.charged, false});
  };
  std::optional<RequestBatch> batch;
  std::vector<BatchMember> members;
  const auto end_batch = [&] {
    if (batch) {
      const auto id = static_cast<int64_t>(batch->id);
      by_batch.take_while(
          [&](const Work& work) { return static_cast<int64_t>(work.batch_id) < id; },
          leave_unowned);
      members.resize(std::min(members.size(), max_members));
      batch->members = members;
      charge(*std::exchange(batch, std::nullopt), by_batch);
    }
    members.clear();
    arena_.clear();
  };
  std::exchange(batches_, SpillSort()).read([&](SortKey key, std::string_view record) {
    if (key.second != members_place) {
      end_batch();
      if (key.first <= 0) return;
      batch = unpack_batch(record, arena_).first;
      members.assign(batch->members.begin(), batch->members.end());
    } else if (batch && static_cast<int64_t>(batch->id) == key.first &&
               members.size() < max_members) {
      RowReader reader(record);
      std::ranges::copy(get_members(reader, arena_, batch->id), std::back_inserter(members));
    }
  });
  end_batch();
  by_batch.take_all(leave_unowned);
}

void Charges::charge(RequestBatch batch, Sorted<Work>& by_batch) {
  TimeRange extent;
  extents_.take_equal(&Extent::batch, batch.id, [&](const Extent& scope) {
    extent.include({scope.start, scope.end});
    add_saturating(batch.cpu, scope.cpu);
  });
  if (batch.inferred) extent.include({batch.start, batch.end()});

  std::vector<Arrow> arrows;
  by_batch.take_equal(&Work::batch_id, batch.id, [&](const Work& work) {
    const bool has_arrows = batch.operations++ < arrows_from_a_batch;
    verdicts_.add(work.place, 0, {work.place, batch.id, work.charged, has_arrows});
    add_saturating(batch.gpu, work.charged);
    extent.include({work.start, work.end});
    if (has_arrows) arrows.push_back({batch.id, work.id, work.start, work.end - work.start});
  });
  if (extent.empty()) {
    if (batch.start < catalog_.info.start || batch.start > catalog_.info.end) return;
    extent.include(batch.start);
  }
  // The process did little but drive the GPU, and may have spun while it waited.
  if (batch.operations > 0) batch.cpu = 0;
  batch.start = extent.start;
  batch.duration = extent.end - extent.start;
  const auto id = static_cast<int64_t>(batch.id);
  batches_.add({batch.start, id}, pack(row_, batch));
  for (const Arrow& arrow : arrows) first_operations_.add(batch.start, id, arrow);
}

// Working the shares out twice costs less than storing them.
RequestBatch Charges::with_members(std::string_view record, Arena& arena) {
  const auto [batch, members] = unpack_batch(record, arena);
  entries_.clear();
  for (BatchMember& member : members) entries_.push_back(roster_.identify(member, batch.start));
  apportion(batch.gpu, members, &BatchMember::gpu);
  apportion(batch.cpu, members, &BatchMember::cpu);
  return batch;
}

Sorted<Service> Charges::serve_members() {
  Services services;
  batches_.read([&](SortKey /*start*/, std::string_view record) {
    arena_.clear();
    const RequestBatch batch = with_members(record, arena_);
    services.add(batch, entries_);
    // With arrows to every step of every request, a timeline would show nothing else.
    std::vector<EventId> origins;
    for (const Roster::Entry& request :
         std::span(entries_).first(batch.operations > 0 ? entries_.size() : 0)) {
      if (request.id != 0 && (!request.generates || services.batches_of(request.id) == 1))
        origins.push_back(request.id);
    }
    first_operations_.take_while([&](const Arrow& arrow) { return arrow.from == batch.id; },
                                 [&](Arrow arrow) {
                                   for (const EventId origin : origins) {
                                     arrow.from = origin;
                                     arrows_.add(origin, 0, arrow);
                                   }
                                 });
  });
  Sorted<Service> by_request;
  services.drain([&](const Service& service) {
    by_request.add(service.request, 0, service);
    if (service.gpu > 0) families_.add_share(service.request, service.gpu);
  });
  return by_request;
}

void Charges::charge_requests(bool only_served) {
  Sorted<Service> services = serve_members();
  Sorted<Families::Amount> from_children = families_.roll_up();
  std::exchange(requests_, SpillSort()).drain([&](int64_t /*id*/, std::string_view record) {
    arena_.clear();
    Request request = unpack_request(record, arena_);
    services.take_equal(&Service::request, request.id, [&](const Service& service) {
      request.batches += service.batches;
      add_saturating(request.own_gpu, service.gpu);
      add_saturating(request.cpu, service.cpu);
      add_saturating(request.held_up, service.held_up);
      if (service.held_by.time > request.held_by.time) request.held_by = service.held_by;
    });
    request.gpu = request.own_gpu;
    from_children.take_equal(&Families::Amount::request, request.id,
                             [&](const Families::Amount& amount) {
                               add_saturating(request.gpu, amount.gpu);
                               add_saturating(request.in_children, amount.in_children);
                             });
    if (only_served && request.gpu == 0) return;
    arrows_.take_equal(&Arrow::from, request.id, [&](const Arrow& arrow) {
      links_.add(0, arrow.start,
                 {request.id,
                  arrow.op,
                  {AnchorKind::request, request.thread, request.start, request.duration},
                  {AnchorKind::gpu_op, 0, arrow.start, arrow.duration}});
    });
    // A parent is older than its child, even if they start together.
    requests_.add({request.start, static_cast<int64_t>(request.number)}, pack(row_, request));
  });
}

void Charges::complete(GpuOp& op) {
  verdicts_.take_equal(&Verdict::place, operations_++, [&](const Verdict& verdict) {
    op.batch_id = verdict.batch;
    op.charged = verdict.charged;
    op.referenced = verdict.has_arrows;
  });
}

void Charges::deliver_arrows(const PassOn& pass_on) {
  constexpr size_t arrows_in_a_batch = 16'000;
  Parcel out;
  const auto flush = [&] {
    if (!out.request_arrows.empty()) pass_on(out);
    out.clear();
  };
  links_.take_all([&](const Link& link) {
    out.request_arrows.push_back(link);
    if (out.request_arrows.size() == arrows_in_a_batch) flush();
  });
  flush();
}

}  // namespace skein::timeline
