#include "base/units.hpp"
#include "questions/report.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind memory_growth_cause = {
    "memory_growth", "memory", "Memory keeps growing.", "", "", CauseKind::Rank::last};

}  // namespace

// It costs no time yet, but it will end a long run.
void check_memory(Diagnosis& diagnosis) {
  constexpr uint64_t least_bytes = 1 << 20;
  constexpr uint64_t least_part = 50;
  const GrowthFigures& growth = diagnosis.report.growth;
  const auto row = std::ranges::find_if(growth.rows, [&](const GrowthRow& each) {
    return each.gained >= std::max(least_bytes, each.pool_level / least_part);
  });
  if (row == growth.rows.end() || growth.may_lack_frees) return;
  Cause cause = {memory_growth_cause};
  cause.share = std::min(
      1.0, static_cast<double>(row->gained) / std::max(1.0, static_cast<double>(row->pool_level)));
  cause.at = row->from;
  cause.length = row->to - row->from;
  cause.subject = {origin_text(*row), 1};
  cause.evidence = (row->pool == heap_pool ? "The heap" : "The pool " + row->pool) + " has " +
                   rate_text(*row) + ", from " + origin_text(*row) + ", which holds " +
                   format_bytes(row->level) +
                   " by the end. If that is not meant to last, find what keeps it.";
  diagnosis.causes.push_back(cause);
}

}  // namespace skein::questions
