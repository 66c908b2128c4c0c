#include "timeline/requests/packed.hpp"

#include <utility>

namespace skein::timeline {
namespace {

auto derived_of(Request& request) {
  Holder& holder = request.held_by;
  return std::tie(request.own_gpu, request.gpu, request.in_children, request.batches, request.cpu,
                  request.held_up, holder.thread, holder.number, holder.prompt_tokens, holder.time);
}

auto derived_of(RequestBatch& batch) {
  return std::tie(batch.inferred, batch.gpu, batch.operations, batch.cpu);
}

void put_whole(RowWriter& writer, auto& whole) {
  writer.clear();
  writer.event(whole);
  for_each(derived_of(whole), [&](const auto& field) { put_field(writer, field); });
}

template <class Whole>
Whole get_whole(RowReader& reader, Arena& arena) {
  auto whole = reader.event<Whole>(arena);
  for_each(derived_of(whole), [&](auto& field) { get_field(reader, arena, field); });
  return whole;
}

}  // namespace

// One that only repeats the one before is a single number, which is never zero.
void put_rows(RowWriter& writer, std::span<const RequestActivity> activities) {
  writer.small(activities.size());
  const RequestActivity* before = nullptr;
  for (RequestActivity activity : activities) {
    const bool repeats = before != nullptr && activity.args.empty() &&
                         activity.kind == before->kind && activity.name == before->name &&
                         activity.time >= before->time;
    writer.small(repeats ? static_cast<uint64_t>(activity.time) - before->time + 1 : 0);
    activity.request_id = 0;
    if (!repeats) writer.event(activity);
    before = before == nullptr ? activities.data() : before + 1;
  }
}

std::span<RequestActivity> get_activities(RowReader& reader, Arena& arena, EventId request) {
  const std::span<RequestActivity> activities = arena.make<RequestActivity>(reader.small());
  for (size_t i = 0; i < activities.size(); ++i) {
    if (const uint64_t delay = reader.small(); delay == 0) {
      activities[i] = reader.event<RequestActivity>(arena);
    } else {
      const RequestActivity& before = activities[i - 1];
      activities[i] = {0, before.kind, before.name, static_cast<Nanos>(before.time + delay - 1)};
    }
    activities[i].request_id = request;
  }
  return activities;
}

void put_rows(RowWriter& writer, std::span<const BatchMember> members) {
  writer.small(members.size());
  EventId before = 0;
  for (const BatchMember& member : members) {
    writer.small(zigzag(member.request_id - std::exchange(before, member.request_id)));
    writer.small(member.weight);
    writer.small(member.caller);
  }
}

std::span<BatchMember> get_members(RowReader& reader, Arena& arena, EventId batch) {
  const std::span<BatchMember> members = arena.make<BatchMember>(reader.small());
  EventId request = 0;
  for (BatchMember& member : members) {
    request += unzigzag(reader.small());
    member = {batch, request, reader.small(), reader.small()};
  }
  return members;
}

std::string_view pack(RowWriter& writer, Request request) {
  put_whole(writer, request);
  put_rows(writer, request.activities);
  return writer.bytes();
}

std::string_view pack(RowWriter& writer, RequestBatch batch) {
  put_whole(writer, batch);
  put_rows(writer, batch.members);
  return writer.bytes();
}

Request unpack_request(std::string_view record, Arena& arena) {
  RowReader reader(arena.copy(record));
  auto request = get_whole<Request>(reader, arena);
  request.activities = get_activities(reader, arena, request.id);
  return request;
}

std::pair<RequestBatch, std::span<BatchMember>> unpack_batch(std::string_view record,
                                                             Arena& arena) {
  RowReader reader(arena.copy(record));
  auto batch = get_whole<RequestBatch>(reader, arena);
  const std::span<BatchMember> members = get_members(reader, arena, batch.id);
  batch.members = members;
  return {batch, members};
}

}  // namespace skein::timeline
