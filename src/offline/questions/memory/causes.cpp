#include "base/units.hpp"
#include "questions/report.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind memory_growth_cause = {
    "memory_growth", "memory", "Memory keeps growing.", "", "", CauseKind::Rank::last};

constexpr CauseKind out_of_memory_cause = {
    "out_of_memory", "memory", "Memory ran out.", "", "", CauseKind::Rank::first};

void check_shortages(Diagnosis& diagnosis) {
  const MemoryFigures& memory = diagnosis.report.memory;
  if (memory.failures.empty()) return;
  const ShortageRow& failure = *std::ranges::min_element(memory.failures, {}, &ShortageRow::time);
  Cause cause = {out_of_memory_cause};
  cause.count = failure.count;
  cause.at = failure.time;
  cause.place = failure.place;
  cause.evidence = failure.pool + " could not give " + format_bytes(failure.wanted) +
                   (cause.place.function.empty() ? "" : " to " + place_text(cause.place)) +
                   ", with " + format_bytes(failure.live) + " live of " +
                   format_bytes(failure.reserved) + " reserved.";
  const auto held = [&](const MemoryRow& row) {
    return row.pool == failure.pool ? row.use.at_failure : 0;
  };
  const auto most = std::ranges::max_element(memory.functions, {}, held);
  if (most != memory.functions.end() && held(*most) > 0) {
    cause.subject = {most->name, static_cast<double>(held(*most)) /
                                     static_cast<double>(std::max(failure.live, held(*most)))};
    cause.evidence += " " + brief_function(most->name) + " held " + format_bytes(held(*most)) + ".";
  }
  const bool is_fragmented =
      failure.reserved > failure.live && failure.reserved - failure.live >= failure.wanted;
  cause.advice = is_fragmented
                     ? "Enough was reserved and unused, but not in one piece. With PyTorch, "
                       "try PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."
                     : "Keep less alive at once, or ask for less.";
  diagnosis.causes.push_back(cause);
}

// Without allocations the trace has only the sizes of its processes.
void check_resident_memory(Diagnosis& diagnosis) {
  const Report& report = diagnosis.report;
  const ResidentGrowth& growth = report.resident_growth;
  const Budget& budget = report.host.budget;
  // Code that is being loaded or compiled takes memory, and so do the objects that keep a collector
  // busy.
  const Nanos explained = budget.time_of(Spending::start_up) + budget.time_of(Spending::compiling) +
                          budget.time_of(Spending::garbage);
  if (growth.gained == 0 || ratio(explained, budget.time) >= 0.3) return;
  // A compiler or an archiver that a script runs grows until its job is done, and is not the
  // user's.
  if (const BudgetPart* most = budget.largest({Spending::computing, Spending::serial});
      growth.is_child && (most == nullptr || most->place.line == 0))
    return;
  Cause cause = {memory_growth_cause};
  cause.kind.section = "counters";
  cause.share = static_cast<double>(growth.gained) / static_cast<double>(growth.level);
  cause.at = growth.from;
  cause.length = growth.to - growth.from;
  cause.subject = {growth.process, 1};
  cause.place = report.host.new_memory.place;
  cause.evidence = growth.process + " steadily gains " + format_bytes(growth.gained) + " in " +
                   format_duration(cause.length) + ", and then has " + format_bytes(growth.level) +
                   ".";
  if (!cause.place.function.empty())
    cause.evidence += " Most new pages are first used in " + place_text(cause.place) + ".";
  cause.advice = "If that is not meant to last, find what keeps it.";
  // A function that seems hot may only be taking the kernel's time for those pages.
  const BudgetPart& touching = report.host.new_memory;
  if (std::erase_if(diagnosis.causes, [&](const Cause& other) {
        return other.kind.name == "hot_function" && other.place.function == cause.place.function &&
               touching.time >= other.time / 2;
      }) > 0) {
    cause.time = std::min(touching.time, budget.time);
    cause.kind.rank = CauseKind::Rank::by_time;
    cause.evidence += " That takes " + format_duration(cause.time) + ".";
  }
  diagnosis.causes.push_back(cause);
}

}  // namespace

// It costs no time yet, but it will end a long run.
void check_memory(Diagnosis& diagnosis) {
  constexpr uint64_t least_bytes = 1 << 20;
  constexpr uint64_t least_part = 50;
  check_shortages(diagnosis);
  const GrowthFigures& growth = diagnosis.report.growth;
  const auto row = std::ranges::find_if(growth.rows, [&](const GrowthRow& each) {
    return each.gained >= std::max(least_bytes, each.pool_level / least_part);
  });
  if (!growth.was_judged) check_resident_memory(diagnosis);
  if (row == growth.rows.end() || growth.may_lack_frees) return;
  Cause cause = {memory_growth_cause};
  cause.share = std::min(
      1.0, static_cast<double>(row->gained) / std::max(1.0, static_cast<double>(row->pool_level)));
  cause.at = row->from;
  cause.length = row->to - row->from;
  cause.subject = {origin_text(*row), 1};
  cause.place = {row->function, row->file, row->line};
  cause.evidence = (row->pool == heap_pool ? "The heap" : "The pool " + row->pool) + " has " +
                   rate_text(*row) + ", from " + origin_text(*row) + ", which holds " +
                   format_bytes(row->level) +
                   " by the end. If that is not meant to last, find what keeps it.";
  diagnosis.causes.push_back(cause);
}

}  // namespace skein::questions
