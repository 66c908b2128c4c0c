#include <fmt/format.h>

#include "base/units.hpp"
#include "questions/requests/wording.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind slow_requests_cause = {
    "slow_requests",
    "requests",
    "The slowest 1% of the requests to {model} take {time} longer than the median, which is "
    "{share} of their latency.",
    "Of that, {part} is in the phase {subject}.",
    "Explain one of the slowest with --request ID.",
    CauseKind::Rank::first};

constexpr CauseKind prefill_stall_cause = {
    "prefill_stall",
    "requests",
    "A request to {model} was held up for {time} while it was decoding.",
    "",
    "Let the server compute fewer tokens of a prompt in one step, or send long prompts to a server "
    "of their own.",
    CauseKind::Rank::first};

constexpr CauseKind queueing_cause = {
    "queueing",
    "requests",
    "Requests to {model} wait for {time} on average before the server takes them up, which is "
    "{share} of their latency.",
    "",
    "Let the server take more requests at once, or add servers.",
    CauseKind::Rank::first};

constexpr CauseKind preemption_cause = {
    "preemption",
    "requests",
    "The server preempted {count} of the requests to {model}, each for {time} on average, which is "
    "{share} of the mean latency.",
    "",
    "A server does that when its cache of keys and values is full. Give that more memory, or take "
    "fewer requests at once.",
    CauseKind::Rank::first};

void check_prefill_stall(Diagnosis& diagnosis) {
  const RequestFigures& figures = diagnosis.report.requests;
  if (figures.held_most.empty()) return;
  const RequestRow& request = figures.held_most[0];
  const auto model = std::ranges::find(figures.models, request.key, &ModelRow::key);
  const Nanos time = request.held_by.time;
  if (model == figures.models.end() || time < noticeable_delay) return;
  const Generation& generation = model->generation;
  if (time / 10 < generation.between_tokens.p50) return;
  const TimeRange stall = request.phases.tokens.longest_gap;
  Cause cause = {prefill_stall_cause,
                 time,
                 std::min(ratio(time, request.phases.latency()), 1.0),
                 generation.stalled,
                 stall.empty() ? request.start : stall.start,
                 stall.empty() ? request.phases.latency() : stall.end - stall.start};
  cause.model = request.key.model;
  if (request.held_by.thread != 0)
    cause.subject = {fmt::format("request {}", request.held_by.number), 1};
  cause.evidence = fmt::format("That is request {}, which waited for {}; a token usually takes {}.",
                               request.number, holder_text(request),
                               format_duration(generation.between_tokens.p50));
  if (generation.stalled > 1) {
    cause.evidence +=
        fmt::format(" In all, a prompt cost {} over {} each.",
                    format_count(generation.stalled, "request"), format_duration(noticeable_delay));
  }
  diagnosis.causes.push_back(cause);
}

// Of the model in which that phase is longest.
void check_delay(Diagnosis& diagnosis, const CauseKind& kind, Phase phase) {
  const Report& report = diagnosis.report;
  std::optional<Cause> worst;
  for (const ModelRow& model : report.requests.models) {
    const Spread& delay = model[phase].spread;
    const auto time = static_cast<Nanos>(delay.mean);
    const double share = ratio(time, static_cast<Nanos>(model[Phase::latency].spread.mean));
    // With a quick model, a shorter delay may be most of the latency.
    const Nanos least = share >= 0.5 ? noticeable_delay / 10 : noticeable_delay;
    if (!model.generates() || time < least || share < noticeable) continue;
    if (worst && worst->time >= time) continue;
    worst = Cause{kind, time, share, delay.count, report.info.start, diagnosis.duration};
    worst->model = model.key.model;
  }
  if (worst) diagnosis.causes.push_back(*worst);
}

// The slowest of those that generate are mostly those that were asked for the most tokens.
void check_tail(Diagnosis& diagnosis) {
  const Report& report = diagnosis.report;
  const ModelRow* worst = nullptr;
  const auto excess = [](const ModelRow& row) { return row[Phase::latency].difference(); };
  for (const ModelRow& row : report.requests.models) {
    if (row.generates() || row.count < 100 || excess(row) <= row[Phase::latency].in_middle)
      continue;
    if (worst == nullptr || excess(row) > excess(*worst)) worst = &row;
  }
  if (worst == nullptr) return;
  const Phase phase = worst->tail_phase();
  Cause cause = {slow_requests_cause,
                 static_cast<Nanos>(std::min(excess(*worst), double{time_limit})),
                 excess(*worst) / (*worst)[Phase::latency].in_slowest,
                 worst->slowest_count(),
                 report.info.start,
                 diagnosis.duration};
  cause.subject.name = name_of(phase);
  cause.subject.share = std::min(1.0, (*worst)[phase].difference() / excess(*worst));
  cause.model = worst->key.model;
  const std::vector<RequestRow>& slowest = report.requests.slowest;
  if (const auto row = std::ranges::find(slowest, worst->key, &RequestRow::key);
      row != slowest.end()) {
    cause.at = row->start;
    cause.length = row->phases.latency();
  }
  if (const std::optional<BudgetChange>& change = report.host.in_slow_requests;
      change && report.requests.slowest[0].key == worst->key &&
      change->growth() >= cause.time / 2 && change->part.spending != Spending::idle) {
    cause.place = change->part.place;
    cause.evidence = "While one of them lasts, the program spends " +
                     format_duration(change->growth()) + " more on " + words_for(change->part) +
                     " than it does just before.";
  }
  diagnosis.causes.push_back(cause);
}

}  // namespace

void check_requests(Diagnosis& diagnosis) {
  check_tail(diagnosis);
  check_prefill_stall(diagnosis);
  check_delay(diagnosis, queueing_cause, Phase::queue);
  check_delay(diagnosis, preemption_cause, Phase::preempted);
}

}  // namespace skein::questions
