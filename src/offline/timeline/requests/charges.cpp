#include "timeline/requests/charges.hpp"

#include "timeline/requests/adoption.hpp"
#include "timeline/requests/packed.hpp"

namespace skein::timeline {
namespace {

// A model may run a thousand kernels for each of a hundred members.
constexpr uint64_t arrows_from_a_batch = 8;
constexpr size_t max_members = 1'000'000;

// Sums saturate, since the devices of a nonsensical trace can be busy for centuries.
void add_saturating(Nanos& sum, Nanos more) {
  sum = std::min(sum + more, time_limit - 1);
}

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
  for (const BatchMember& member : parcel.batch_members)
    members_.add(member.batch_id, 0, {member.batch_id, member});
  for (const BatchScope& scope : parcel.batch_scopes) scopes_.add(scope.zone_id, 0, scope);
  parcel.request_batches.clear();
  parcel.batch_members.clear();
  parcel.batch_scopes.clear();
}

void Charges::add_batch(const RequestBatch& batch) {
  RequestBatch alone = batch;
  alone.members = {};
  batches_.add(static_cast<int64_t>(batch.id), pack(row_, alone));
  for (const BatchMember& member : batch.members) members_.add(batch.id, 0, {batch.id, member});
}

void Charges::end_feed(Window window, bool is_partial) {
  const auto accept = [&](const Request& request) {
    requests_.add(static_cast<int64_t>(request.id), pack(row_, request));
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
  join_members(only_served);

  TraceIds trace_ids;
  requests_.drain([&](int64_t /*start*/, std::string_view record) {
    Request& request = out.requests.emplace_back(unpack<Request>(record, out.arena));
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
    const RequestBatch& batch =
        out.request_batches.emplace_back(unpack<RequestBatch>(record, out.arena));
    out.batch_members.insert(out.batch_members.end(), batch.members.begin(), batch.members.end());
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
    extents_.add(scope.batch_id, 0, {scope.batch_id, zone.start, end});
    out.batch_scopes.push_back(scope);
    pass_on_if(out.is_full(), out, pass_on);
  });
}

void Charges::charge_batches(Sorted<Work>& by_batch) {
  const auto leave_unowned = [&](const Work& work) {
    verdicts_.add(work.place, 0, {work.place, 0, work.charged, false});
  };
  std::exchange(batches_, SpillSort()).drain([&](int64_t id, std::string_view record) {
    if (id <= 0) return;
    by_batch.take_while([&](const Work& work) { return static_cast<int64_t>(work.batch_id) < id; },
                        leave_unowned);
    arena_.clear();
    charge(unpack<RequestBatch>(record, arena_), by_batch);
  });
  by_batch.take_all(leave_unowned);
}

void Charges::charge(RequestBatch batch, Sorted<Work>& by_batch) {
  std::vector<BatchMember> members;
  members_.take_equal(&Member::batch, batch.id, [&](const Member& row) {
    if (members.size() < max_members) members.push_back(row.member);
  });
  TimeRange extent;
  extents_.take_equal(&Extent::batch, batch.id, [&](const Extent& scope) {
    extent.include({scope.start, scope.end});
  });
  if (batch.inferred) extent.include({batch.start, batch.end()});

  by_batch.take_equal(&Work::batch_id, batch.id, [&](const Work& work) {
    const bool has_arrows = batch.operations++ < arrows_from_a_batch;
    verdicts_.add(work.place, 0, {work.place, batch.id, work.charged, has_arrows});
    add_saturating(batch.gpu, work.charged);
    extent.include({work.start, work.end});
    for (const BatchMember& member : std::span(members).first(has_arrows ? members.size() : 0)) {
      if (member.request_id == 0) continue;
      arrows_.add(member.request_id, 0,
                  {member.request_id, work.id, work.start, work.end - work.start});
    }
  });
  if (extent.empty()) {
    if (batch.start < catalog_.info.start || batch.start > catalog_.info.end) return;
    extent.include(batch.start);
  }
  batch.start = extent.start;
  batch.duration = extent.end - extent.start;
  batches_.add(static_cast<int64_t>(batch.id), pack(row_, batch));

  apportion(batch.gpu, members);
  for (size_t i = 0; i < members.size(); ++i) {
    shares_.add(members[i].request_id, 0, {members[i].request_id, i, members[i]});
    if (members[i].request_id != 0) families_.add_share(members[i].request_id, members[i].gpu);
  }
}

void Charges::charge_requests(bool only_served) {
  members_ = {};
  const auto return_to_batch = [&](const Share& share) {
    members_.add(share.member.batch_id, static_cast<int64_t>(share.place),
                 {share.member.batch_id, share.member});
  };
  Sorted<Families::Amount> from_children = families_.roll_up();
  std::exchange(requests_, SpillSort()).drain([&](int64_t /*id*/, std::string_view record) {
    arena_.clear();
    auto request = unpack<Request>(record, arena_);
    const auto take_share = [&](Share share) {
      add_saturating(request.own_gpu, share.member.gpu);
      ++request.batches;
      share.member.number = request.number;
      return_to_batch(share);
    };
    shares_.take_equal(&Share::request, request.id, take_share, return_to_batch);
    request.gpu = request.own_gpu;
    from_children.take_equal(&Families::Amount::request, request.id,
                             [&](const Families::Amount& amount) {
                               add_saturating(request.gpu, amount.gpu);
                               add_saturating(request.in_children, amount.in_children);
                             });
    if (only_served && request.gpu == 0) return;
    arrows_.take_equal(&Arrow::request, request.id, [&](const Arrow& arrow) {
      links_.add(0, arrow.start,
                 {request.id,
                  arrow.op,
                  {AnchorKind::request, request.thread, request.start, request.duration},
                  {AnchorKind::gpu_op, 0, arrow.start, arrow.duration}});
    });
    // A parent is older than its child, even if they start together.
    requests_.add({request.start, static_cast<int64_t>(request.number)}, pack(row_, request));
  });
  shares_.take_all(return_to_batch);
}

void Charges::join_members(bool only_served) {
  std::vector<BatchMember> members;
  std::exchange(batches_, SpillSort()).drain([&](int64_t /*id*/, std::string_view record) {
    arena_.clear();
    auto batch = unpack<RequestBatch>(record, arena_);
    members.clear();
    members_.take_equal(&Member::batch, batch.id,
                        [&](const Member& row) { members.push_back(row.member); });
    batch.members = members;
    if (!only_served || batch.operations > 0) batches_.add(batch.start, pack(row_, batch));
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
