#include "timeline/requests/service.hpp"

#include <algorithm>

#include "timeline/requests/shares.hpp"

namespace skein::timeline {
namespace {

constexpr size_t prompts_remembered = 1024;
constexpr size_t most_open = 65'536;

bool is_prefill(const BatchMember& member) {
  return member.work == BatchMember::Work::prefill;
}

bool is_decode(const BatchMember& member) {
  return member.work == BatchMember::Work::decode;
}

}  // namespace

// A step with both kinds of work would have taken its usual time without the prompts, so they cost
// only the rest. Shares by weight would blame a short prompt for a step that was no slower.
void Services::Engine::add(const RequestBatch& step, std::span<const Roster::Entry> requests) {
  const Nanos length = std::max<Nanos>(step.end() - std::max(step.start, busy_until), 0);
  busy_until = std::max(busy_until, step.end());
  double all = 0;
  double of_prompts = 0;
  for (const BatchMember& member : step.members) {
    all += static_cast<double>(member.weight);
    of_prompts += is_prefill(member) ? static_cast<double>(member.weight) : 0;
  }
  if (of_prompts == 0) {
    decode_step = decode_step.value_or(length) + (length - decode_step.value_or(length)) / 4;
    return;
  }
  auto cost = static_cast<double>(length) * of_prompts / all;
  if (decode_step && std::ranges::any_of(step.members, is_decode))
    cost = static_cast<double>(std::max<Nanos>(length - *decode_step, 0));
  for (size_t i = 0; i < requests.size(); ++i) {
    if (!is_prefill(step.members[i])) continue;
    const double part = cost * static_cast<double>(step.members[i].weight) / of_prompts;
    const Roster::Entry& request = requests[i];
    prompts.push_back({request.thread, request.number, request.prompt_tokens,
                       static_cast<Nanos>(std::min(part, double{time_limit} / 2))});
    ++prompt_count;
    add_saturating(prompt_time, prompts.back().time);
    if (prompts.size() > prompts_remembered) prompts.pop_front();
  }
}

void Services::Open::charge_prompts(const Engine& from) {
  add_saturating(service.held_up, from.prompt_time - prompt_time_seen);
  const size_t unseen = std::min<uint64_t>(from.prompt_count - prompts_seen, from.prompts.size());
  for (size_t i = from.prompts.size() - unseen; i < from.prompts.size(); ++i) {
    const Holder& prompt = from.prompts[i];
    auto* known = std::ranges::find_if(holders, [&](const Holder& each) {
      return each.thread == prompt.thread && each.number == prompt.number;
    });
    if (known != holders.end()) {
      add_saturating(known->time, prompt.time);
    } else {
      *std::ranges::min_element(holders, {}, &Holder::time) = prompt;
    }
  }
}

void Services::add(const RequestBatch& batch, std::span<const Roster::Entry> requests) {
  if (open_.size() >= tidy_at_) close_old(batch.start);
  const bool has_only_untraced =
      std::ranges::count(requests, 0U, &Roster::Entry::id) == std::ssize(requests);
  const bool is_step =
      !batch.inferred && (std::ranges::any_of(requests, &Roster::Entry::generates) ||
                          (has_only_untraced && engines_.contains(batch.thread)));
  Engine* const engine = is_step ? &engines_[batch.thread] : nullptr;
  const auto [count_before, time_before] =
      is_step ? std::pair(engine->prompt_count, engine->prompt_time) : std::pair<uint64_t, Nanos>();
  if (is_step) engine->add(batch, requests);

  for (size_t i = 0; i < requests.size(); ++i) {
    const Roster::Entry& request = requests[i];
    if (request.id == 0) continue;
    Open& open = open_[request.id];
    open.service.request = request.id;
    open.request_end = request.end;
    ++open.service.batches;
    add_saturating(open.service.gpu, batch.members[i].gpu);
    add_saturating(open.service.cpu, batch.members[i].cpu);
    if (!is_step || (open.engine != 0 && open.engine != batch.thread)) continue;

    // What ran before its first step, or while it was preempted, did not hold its decoding up.
    const bool was_preempted =
        open.served_until < request.preempted.end && batch.start > request.preempted.start;
    if (open.engine == 0 || was_preempted) {
      open.prompts_seen = count_before;
      open.prompt_time_seen = time_before;
    }
    if (is_decode(batch.members[i]) && batch.end() > request.first_token)
      open.charge_prompts(*engine);
    open.engine = batch.thread;
    open.served_until = batch.end();
    open.prompts_seen = engine->prompt_count;
    open.prompt_time_seen = engine->prompt_time;
  }
}

uint64_t Services::batches_of(EventId request) const {
  const auto found = open_.find(request);
  return found == open_.end() ? 0 : found->second.service.batches;
}

void Services::close(Open& open) {
  open.service.held_by = std::ranges::max(open.holders, {}, &Holder::time);
  closed_.add(0, 0, open.service);
}

void Services::close_old(Nanos now) {
  const bool is_full = open_.size() >= most_open;
  for (auto each = open_.begin(); each != open_.end();) {
    const bool is_closed = is_full || each->second.request_end < now;
    if (is_closed) close(each->second);
    each = is_closed ? open_.erase(each) : std::next(each);
  }
  tidy_at_ = std::clamp<size_t>(2 * open_.size(), 1024, most_open);
}

void Services::drain(const std::function<void(const Service&)>& receive) {
  close_old(time_limit);
  closed_.take_all(receive);
}

}  // namespace skein::timeline
