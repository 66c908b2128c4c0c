#include "questions/report.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind straggler_cause = {
    "straggler", "ranks",
    "The straggler is {subject}: it was the last at {count} collectives, and kept each other rank "
    "waiting for {time}, {share} of the trace.",
    "It causes {part} of all waiting.", "See what it does with --rank."};

}  // namespace

void check_ranks(Diagnosis& diagnosis) {
  const auto& [ranks, waits, stragglers] = diagnosis.report.ranks;
  if (stragglers.empty()) return;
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
}

}  // namespace skein::questions
