#include "capture/llama/slots.hpp"

#include <algorithm>
#include <utility>

#include "recorder/source.hpp"

namespace skein::llama {

void Slots::release(int32_t sequence) {
  ++releases_;
  report_tokens();
  Slot& slot = slots_[sequence];
  if (slot.stage == Slot::Stage::prefill) slot.arrival.request.cancel();
  if (slot.stage != Slot::Stage::idle) {
    const int64_t now = now_ns();
    // Between its last token and now, the server has only written the answer.
    SKEIN_ACTIVITY_AT(slot.arrival.request, SKEIN_COMPUTE_END, slot.last_token_ns.value_or(now));
    SKEIN_ACTIVITY_AT(slot.arrival.request, SKEIN_REQUEST_END, now);
    if (--busy_ == 0) idle_since_ns_ = now;
  }
  slot = {};
}

// The server drops all past the cached part of a prompt just as it takes that prompt up. It drops
// a range when the context is full, and moves the rest down.
void Slots::forget(int32_t sequence, int32_t from, int32_t to) {
  const auto found = slots_.find(sequence);
  if (found == slots_.end() || from < 0) return;
  Slot& slot = found->second;
  if (slot.stage == Slot::Stage::idle && slot.admitted_ns == 0) slot.admitted_ns = now_ns();
  if (slot.stage == Slot::Stage::decode && to > from) slot.next_position -= to - from;
}

void Slots::fork(int32_t source, int32_t target) {
  Slot& parent = slots_[source];
  Slot& child = slots_[target];
  if (parent.stage != Slot::Stage::prompted || child.stage != Slot::Stage::idle) return;
  child.admitted_ns = parent.admitted_ns;
  child.arrival = {.received_ns = parent.arrival.received_ns,
                   .queued_ns = parent.arrival.queued_ns};
  child.arrival.report(model);
  begin_computing(child, parent.prompt_tokens);
  SKEIN_TOKENS(child.arrival.request, SKEIN_PROMPT_TOKENS, parent.prompt_tokens);
  child.stage = Slot::Stage::prompted;
  child.parent = &parent;
}

// A prompt that was not sent as one text has no arrival, and so no queue.
void Slots::admit(Slot& slot, const Run& run, const Batch& batch) {
  if (slot.admitted_ns == 0) slot.admitted_ns = now_ns();
  if (busy_ == 0) arrivals.note_idle(idle_since_ns_, slot.admitted_ns);
  std::optional<Arrival> arrival;
  if (batch.tokens != nullptr) {
    arrival = arrivals.take({batch.tokens + run.first_place, run.tokens}, run.first_position,
                            slot.admitted_ns, slots_.size());
  }
  slot.arrival = arrival ? std::move(*arrival) : Arrival{.received_ns = slot.admitted_ns};
  if (!arrival) slot.arrival.report(model);
  begin_computing(slot, std::max(run.first_position, 0));
}

void Slots::begin_computing(Slot& slot, uint32_t cached_tokens) {
  skein_source_reached(live::SourceId::llama, live::SourceStage::delivering);
  ++busy_;
  slot.stage = Slot::Stage::prefill;
  slot.prompt_tokens = cached_tokens;
  SKEIN_ACTIVITY_AT(slot.arrival.request, SKEIN_COMPUTE_START, slot.admitted_ns);
  SKEIN_TOKENS(slot.arrival.request, SKEIN_CACHED_TOKENS, cached_tokens);
}

skein_id Slots::begin_step(const Batch& batch) {
  report_tokens();
  runs_.clear();
  for (int32_t place = 0; place < batch.size; ++place) {
    if (place == 0 || batch.sequences[place][0] != batch.sequences[place - 1][0])
      runs_.push_back({&slots_[batch.sequences[place][0]], place, batch.positions[place]});
    ++runs_.back().tokens;
    runs_.back().wants_output = batch.wants_output != nullptr && batch.wants_output[place] != 0;
  }
  members_.clear();
  for (const Run& run : runs_) {
    if (run.slot->stage == Slot::Stage::idle) admit(*run.slot, run, batch);
    members_.push_back({run.slot->arrival.request.get(), run.tokens});
  }
  return unawaited_step_ = create_batch(model.c_str(), members_);
}

void Slots::end_step(bool is_computed) {
  if (!is_computed) runs_.clear();
  for (const Run& run : runs_) {
    Slot& slot = *run.slot;
    if (slot.stage == Slot::Stage::decode) continue;
    slot.prompt_tokens += run.tokens;
    // For embeddings every token wants output, so the prompt may yet go on.
    if (!run.wants_output) continue;
    slot.stage = Slot::Stage::prompted;
    if (slot.prompt_tokens != slot.arrival.tokens.size())
      SKEIN_TOKENS(slot.arrival.request, SKEIN_PROMPT_TOKENS, slot.prompt_tokens);
  }
}

skein_id Slots::take_unawaited_step() {
  return std::exchange(unawaited_step_, 0);
}

void Slots::begin_sample(int32_t place) {
  const auto after = std::ranges::upper_bound(runs_, place, {}, &Run::first_place);
  if (after == runs_.begin()) return;
  const Run& run = after[-1];
  if (run.slot != sampled_) report_tokens();
  // An output is sampled again when a guess has been taken back, and by the slots that share it.
  Slot& slot = *run.slot;
  const int32_t position = run.first_position + (place - run.first_place);
  if (slot.stage == Slot::Stage::idle || position < slot.next_position) return;
  slot.next_position = position + 1;
  sampled_ = &slot;
  ++sampled_tokens_;
  sampled_ns_ = now_ns();
}

void Slots::end_sample() {
  sampled_ns_ = now_ns();
}

void Slots::report_tokens() {
  Slot* const sampled = std::exchange(sampled_, nullptr);
  if (sampled == nullptr) return;
  const auto report = [&](Slot& slot) {
    slot.stage = Slot::Stage::decode;
    slot.last_token_ns = sampled_ns_;
    skein_request_report_tokens_at(slot.arrival.request.get(), SKEIN_OUTPUT_TOKENS, sampled_tokens_,
                                   sampled_ns_);
  };
  if (sampled->stage != Slot::Stage::decode) {
    for (auto& [sequence, slot] : slots_) {
      if (slot.parent == sampled && slot.stage == Slot::Stage::prompted) report(slot);
    }
  }
  report(*sampled);
  sampled_tokens_ = 0;
}

}  // namespace skein::llama
