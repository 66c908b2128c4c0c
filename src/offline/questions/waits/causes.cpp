#include <fmt/core.h>

#include "questions/report.hpp"
#include "questions/waits/wording.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind contention_cause = {
    "lock", "waits", "Threads wait for locks for {share} of the time that they have work.",
    "Of that, {part} is for {subject}.", "Hold it for less time, or divide it."};

constexpr CauseKind limit_cause = {"cpu_limit", "waits",
                                   "The cgroup's CPU limit keeps threads from running for {share} "
                                   "of the time that they have work.",
                                   "", "Raise the container's CPU limit, or use fewer threads."};

}  // namespace

void check_waits(Diagnosis& diagnosis) {
  const Report& report = diagnosis.report;
  const WaitFigures& waits = report.waits;
  const auto threads = static_cast<Nanos>(waits.working_threads);
  // A shorter time may come from a few looks that were unlucky.
  constexpr Nanos least = 50'000'000;
  if (waits.limited >= least) {
    diagnosis.consider(limit_cause, {{"", "", {0, waits.limited, 0, report.info.start}}}, {""},
                       waits.at_work, threads);
  }

  // Locks that the program reports itself have exact figures, and a rule of their own.
  if (waits.locks.empty() || waits.locks[0].time < least ||
      std::ranges::any_of(diagnosis.causes,
                          [](const Cause& cause) { return cause.kind.name == "lock"; }))
    return;
  std::vector<ShareRow> rows;
  rows.reserve(waits.locks.size());
  for (const Contention& lock : waits.locks)
    rows.push_back({"", lock.lock, {lock.count, lock.time, 0, report.info.start}});
  if (!diagnosis.consider(contention_cause, rows, {""}, waits.at_work, threads)) return;
  const Contention& worst = waits.locks[0];
  const Doing& waiter = worst.waiters[0];
  std::string& evidence = diagnosis.causes.back().evidence;
  if (!waiter.function.empty())
    evidence =
        "It is mostly awaited in " + place_text(waiter.function, waiter.file, waiter.line) + ".";
  if (!worst.holders.empty() && worst.holders[0].time >= worst.time / 4) {
    evidence += fmt::format(" Meanwhile {:.0f}% of its holder's time goes to {}.",
                            100 * std::min(ratio(worst.holders[0].time, worst.time), 1.0),
                            words_for(worst.holders[0]));
  }
}

}  // namespace skein::questions
