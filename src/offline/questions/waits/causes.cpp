#include <fmt/core.h>

#include "questions/report.hpp"
#include "questions/waits/wording.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind contention_cause = {
    "lock", "waits", "Threads wait for locks for {share} of the time that they have work.",
    "Of that, {part} is for {subject}.", "Hold it for less time, or divide it."};

constexpr CauseKind gil_cause = {
    "gil", "waits", "Threads wait for Python's GIL for {share} of the time that they have work.",
    "",
    "Only one thread at a time runs Python: move that work to processes, or to a library that "
    "releases the GIL."};

constexpr CauseKind limit_cause = {"cpu_limit", "waits",
                                   "The cgroup's CPU limit keeps threads from running for {share} "
                                   "of the time that they have work.",
                                   "", "Raise the container's CPU limit, or use fewer threads."};

// A shorter time may come from a few looks that were unlucky.
constexpr Nanos least_waited = 50'000'000;

void check_contention(Diagnosis& diagnosis, const CauseKind& kind, WaitReason reason) {
  const WaitFigures& waits = diagnosis.report.waits;
  const auto is_meant = [&](const Contention& lock) { return lock.waiters[0].reason == reason; };
  const auto worst = std::ranges::find_if(waits.locks, is_meant);
  if (worst == waits.locks.end() || worst->time < least_waited) return;
  std::vector<ShareRow> rows;
  for (const Contention& lock : waits.locks) {
    if (is_meant(lock))
      rows.push_back({"", lock.lock, {lock.count, lock.time, 0, diagnosis.report.info.start}});
  }
  if (!diagnosis.consider(kind, rows, {""}, waits.at_work,
                          static_cast<Nanos>(waits.working_threads)))
    return;
  const Doing& waiter = worst->waiters[0];
  std::string& evidence = diagnosis.causes.back().evidence;
  if (!waiter.function.empty())
    evidence =
        "It is mostly awaited in " + place_text(waiter.function, waiter.file, waiter.line) + ".";
  if (!worst->holders.empty() && worst->holders[0].time >= worst->time / 4) {
    evidence += fmt::format(" Meanwhile {:.0f}% of its holder's time goes to {}.",
                            100 * std::min(ratio(worst->holders[0].time, worst->time), 1.0),
                            words_for(worst->holders[0]));
  }
}

}  // namespace

void check_waits(Diagnosis& diagnosis) {
  const Report& report = diagnosis.report;
  const WaitFigures& waits = report.waits;
  const auto threads = static_cast<Nanos>(waits.working_threads);
  if (waits.limited >= least_waited) {
    diagnosis.consider(limit_cause, {{"", "", {0, waits.limited, 0, report.info.start}}}, {""},
                       waits.at_work, threads);
  }

  check_contention(diagnosis, gil_cause, WaitReason::gil);
  // Locks that the program reports itself have exact figures, and a rule of their own.
  if (std::ranges::none_of(diagnosis.causes,
                           [](const Cause& cause) { return cause.kind.name == "lock"; }))
    check_contention(diagnosis, contention_cause, WaitReason::lock);
}

}  // namespace skein::questions
