// Inference requests, and the batches that serve them.
#include "formats/tables/declaring.hpp"
#include "model/phases.hpp"

namespace skein::tables {
namespace {

void requests(Rows& rows, const Batch& batch) {
  for (const Request& each : batch.requests) {
    const Owner owner = rows.of_thread(each.thread);
    const Phases phases(each);
    rows.add_for(owner, each.id, unless_zero(each.parent_id), each.model, each.version, each.start,
                 phases[Phase::latency].value_or(each.duration), phases[Phase::queue],
                 phases[Phase::compute], each.gpu, owner.pid, each.number,
                 unless_empty(each.caller_id), each.unfinished || each.clipped, each.cancelled);
  }
}

void request_activities(Rows& rows, const Batch& batch) {
  for (const Request& request : batch.requests) {
    for (const RequestActivity& each : request.activities)
      rows.add_for(rows.of_thread(request.thread), request.id, each.name, each.time);
  }
}

void batches(Rows& rows, const Batch& batch) {
  for (const RequestBatch& each : batch.request_batches) {
    const Owner owner = rows.of_thread(each.thread);
    rows.add_for(owner, each.id, owner.pid, each.name, each.start, each.duration,
                 each.members.size(), each.gpu, each.inferred);
  }
}

void batch_members(Rows& rows, const Batch& batch) {
  for (const RequestBatch& whole : batch.request_batches) {
    for (const BatchMember& each : whole.members)
      rows.add_for(rows.of_thread(whole.thread), whole.id, unless_zero(each.request_id),
                   each.weight, each.gpu);
  }
}

}  // namespace

std::vector<Table> request_tables() {
  using enum Type;
  return {
      {"requests", "One row for each request.",
       owned({column::id,
              {"parent_id", integer, "The request that made it, or NULL"},
              {"model", text, "The model's name"},
              {"version", integer, "The model's version, or -1"},
              column::start,
              {"dur_ns", integer, "Its latency, or if it is unfinished the part that was seen"},
              {"queue_ns", integer, "Its time in the queue, or NULL"},
              {"compute_ns", integer, "Its compute phase, or NULL"},
              {"gpu_ns", integer, "Its share of GPU time, with that of its children"},
              column::process,
              {"number", integer,
               "What its process calls it, and what `skein report --request` takes"},
              {"caller_id", text, "What the client calls it, or NULL"},
              {"unfinished", integer, "1 if part of it lies outside the trace"},
              {"cancelled", integer, "1 if it was cancelled"}}),
       Need::all_zones, requests},
      {"request_activities", "The timestamps and tensors of requests.",
       owned({{"request_id", integer, "The request's `id`"},
              {"name", text, "Such as `QUEUE_START`"},
              column::time}),
       Need::events, request_activities},
      {"batches", "Requests that were served together.",
       owned({column::id,
              column::process,
              column::name,
              column::start,
              column::duration,
              {"members", integer, "How many requests it had"},
              {"gpu_ns", integer, "The GPU time of its work"},
              {"inferred", integer,
               "1 if it was [inferred](../formats/triton.md#gpu-time-for-a-stock-server) from the "
               "times of its requests"}}),
       Need::all_zones, batches},
      {"batch_members", "One row for each request in each batch.",
       owned({{"batch_id", integer, "The batch's `id`"},
              {"request_id", integer, "The request's `id`, or NULL if it was not traced"},
              {"weight", integer, "What its share is in proportion to"},
              {"gpu_ns", integer, "Its share of the batch's GPU time"}}),
       Need::all_zones, batch_members},
  };
}

}  // namespace skein::tables
