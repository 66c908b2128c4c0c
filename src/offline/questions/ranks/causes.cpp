#include "questions/report.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind straggler_cause = {
    "straggler", "ranks",
    "The straggler is {subject}: it was the last at {count} collectives, and kept each other rank "
    "waiting for {time}, {share} of the trace.",
    "It causes {part} of all waiting.", "See what it does with --rank."};
constexpr CauseKind late_process_cause = {
    "straggler", "ranks",
    "The straggler is {subject}: the other ranks wait for it in MPI for {time}, {share} of the "
    "trace, while it has more to do than they.",
    "", "Share that work among the ranks, or make it faster."};

void check_imbalance(Diagnosis& diagnosis) {
  const Imbalance& imbalance = diagnosis.report.ranks.imbalance;
  const Nanos time = std::min(imbalance.lead, diagnosis.duration);
  if (ratio(time, diagnosis.duration) < noticeable) return;
  const MpiProcessRow& late = imbalance.processes[0];
  Cause cause = {late_process_cause, time, ratio(time, diagnosis.duration), 1,
                 diagnosis.report.info.start};
  cause.subject = {
      late.rank ? "rank " + std::to_string(*late.rank) : "process " + std::to_string(late.pid), 1};
  cause.place = imbalance.place;
  diagnosis.causes.push_back(cause);
}

}  // namespace

void check_ranks(Diagnosis& diagnosis) {
  const auto& [ranks, waits, stragglers, imbalance] = diagnosis.report.ranks;
  // Ranks may also wait for messages, which only the samples add up.
  if (stragglers.empty()) return check_imbalance(diagnosis);
  Sum caused;
  std::string name = stragglers.size() == 1 ? "rank" : "the group of ranks";
  for (const RankRow& row : ranks) {
    if (!stragglers.contains(row.rank)) continue;
    name += (row.rank == *stragglers.begin() ? " " : ", ") + std::to_string(row.rank);
    caused += row.caused;
  }
  const Nanos time = caused.time / (std::ssize(ranks) - std::ssize(stragglers));
  diagnosis.causes.push_back({straggler_cause,
                              time,
                              ratio(time, diagnosis.duration),
                              caused.count,
                              caused.longest_at,
                              caused.longest,
                              {name, ratio(caused.time, sum_of(waits).time)}});
  if (!imbalance.processes.empty() && stragglers.contains(imbalance.processes[0].rank.value_or(-1)))
    diagnosis.causes.back().place = imbalance.place;
}

}  // namespace skein::questions
