// Inference requests, and the batches that serve them.
#include "model/phases.hpp"
#include "tables/declaring.hpp"

namespace skein::tables {
namespace {

// An activity of a request, or a member of a batch.
template <class Item>
struct ItemRow : Row<Item> {
  EventId whole_id;
};

template <class Whole, class Item, std::span<const Item> Whole::*Items>
std::vector<ItemRow<Item>> items(const Portion& portion, Context& context) {
  std::vector<ItemRow<Item>> rows;
  for (const Whole& whole : portion.rows<Whole>()) {
    for (const Item& item : whole.*Items)
      rows.push_back({{&item, &context.of_thread(whole.thread)}, whole.id});
  }
  return rows;
}

}  // namespace

std::vector<Table> request_tables() {
  using enum Type;
  const auto whole_id = [](const auto& row) { return row.whole_id; };
  const auto length_of = [](Phase phase) {
    return [phase](const auto& row) { return Phases(*row)[phase]; };
  };
  return {
      table(
          "requests", "One row for each request.", each<Request>,
          {column::id,
           {"parent_id", integer, "The request that made it, or NULL",
            or_null(&Request::parent_id)},
           {"model", text, "The model's name", &Request::model},
           {"version", integer, "The model's version, or -1", &Request::version},
           column::start,
           {"dur_ns", integer, "Its latency, or if it is unfinished the part that was seen",
            [](const auto& row) { return Phases(*row)[Phase::latency].value_or(row->duration); }},
           {"queue_ns", integer, "Its time in the queue, or NULL", length_of(Phase::queue)},
           {"compute_ns", integer, "Its compute phase, or NULL", length_of(Phase::compute)},
           {"gpu_ns", integer, "Its share of GPU time, with that of its children", &Request::gpu},
           column::process,
           {"number", integer, "What its process calls it, and what `skein report --request` takes",
            &Request::number},
           {"caller_id", text, "What the client calls it, or NULL",
            [](const auto& row) { return unless_empty(row->caller_id); }},
           {"unfinished", integer, "1 if part of it lies outside the trace",
            [](const auto& row) { return row->unfinished || row->clipped; }},
           {"cancelled", integer, "1 if it was cancelled", &Request::cancelled},
           column::rank,
           column::process_key,
           {"prompt_tokens", integer, "The tokens of its prompt, or NULL if it generates none",
            [](const auto& row) { return Tokens::of(*row).prompt; }},
           {"cached_tokens", integer, "Those of them that were in a cache, or NULL",
            [](const auto& row) { return Tokens::of(*row).cached; }},
           {"output_tokens", integer, "The tokens that it generated, or NULL",
            [](const auto& row) {
              const Tokens tokens = Tokens::of(*row);
              return tokens.generates() ? std::optional(tokens.output) : std::nullopt;
            }},
           {"first_token_ns", integer, "From its start to its first token, or NULL",
            length_of(Phase::first_token)},
           {"prefill_ns", integer, "Its compute phase up to the first token, or NULL",
            length_of(Phase::prefill)},
           {"decode_ns", integer, "Its compute phase after that, or NULL",
            length_of(Phase::decode)},
           {"preempted_ns", integer, "The time for which it was preempted, or NULL",
            length_of(Phase::preempted)},
           {"longest_stall_ns", integer, "The longest time between two of its tokens, or NULL",
            length_of(Phase::longest_stall)},
           {"held_up_ns", integer,
            "The part of `decode_ns` that went to the prompts of others, or NULL",
            length_of(Phase::held_up)},
           {"held_by", integer,
            "The `number` of the request with the largest part in that, or NULL",
            [](const auto& row) {
              return row->held_by.time > 0 && row->held_by.thread != 0
                         ? std::optional(row->held_by.number)
                         : std::nullopt;
            }},
           {"cpu_ns", integer, "Its share of the CPU time of its batches", &Request::cpu}}),
      table("request_activities", "The timestamps and tensors of requests.",
            items<Request, RequestActivity, &Request::activities>,
            {{"request_id", integer, "The request's `id`", whole_id},
             {"name", text, "Such as `QUEUE_START`", &RequestActivity::name},
             column::time,
             column::rank,
             column::process_key,
             {"tokens", integer, "The tokens that it counts, or NULL",
              [](const auto& row) { return tokens_in(*row); }}}),
      table("batches", "Requests that were served together.", each<RequestBatch>,
            {column::id,
             column::process,
             column::name,
             column::start,
             column::duration,
             {"members", integer, "How many requests it had",
              [](const auto& row) { return row->members.size(); }},
             {"gpu_ns", integer, "The GPU time of its work", &RequestBatch::gpu},
             {"inferred", integer,
              "1 if it was [inferred](../formats/triton.md#gpu-time-for-a-stock-server) from the "
              "times of its requests",
              &RequestBatch::inferred},
             column::rank,
             column::process_key,
             {"cpu_ns", integer, "Its CPU time; 0 if that was not measured, or it has GPU work",
              &RequestBatch::cpu}}),
      table("batch_members", "One row for each request in each batch.",
            items<RequestBatch, BatchMember, &RequestBatch::members>,
            {{"batch_id", integer, "The batch's `id`", whole_id},
             {"request_id", integer, "The request's `id`, or NULL if it was not traced",
              or_null(&BatchMember::request_id)},
             {"weight", integer, "What its share is in proportion to", &BatchMember::weight},
             {"gpu_ns", integer, "Its share of the batch's GPU time", &BatchMember::gpu},
             column::rank,
             column::process_key,
             {"cpu_ns", integer, "Its share of the batch's CPU time", &BatchMember::cpu}}),
  };
}

}  // namespace skein::tables
