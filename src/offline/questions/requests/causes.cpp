#include "base/units.hpp"
#include "questions/report.hpp"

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

}  // namespace

void check_requests(Diagnosis& diagnosis) {
  const Report& report = diagnosis.report;
  const ModelRow* worst = nullptr;
  const auto excess = [](const ModelRow& row) { return row[Phase::latency].difference(); };
  for (const ModelRow& row : report.requests.models) {
    if (row.count < 100 || excess(row) <= row[Phase::latency].in_middle) continue;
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

}  // namespace skein::questions
