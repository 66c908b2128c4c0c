#include "questions/report.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind lock_cause = {
    "lock", "locks", "Threads wait for locks for {share} of their time.",
    "Of that, {part} is for {subject}.", "Hold it for less time, or divide it."};

}  // namespace

void check_locks(Diagnosis& diagnosis) {
  const Report& report = diagnosis.report;
  Nanos lifetimes = 0;
  Nanos threads = 0;
  for (const ThreadRow& row : report.threads) {
    if (row.recorded == 0) continue;
    add_to(lifetimes, std::min(row.thread.end - row.thread.start, diagnosis.duration));
    ++threads;
  }
  std::vector<ShareRow> waits;
  waits.reserve(report.locks.size());
  for (const LockRow& row : report.locks)
    waits.push_back({"", row.name, {row.waits.count, row.waits.total, 0, report.info.start}});
  // Locks of one name mostly guard objects of one class, and have one remedy.
  merge_and_sort(waits);
  if (!diagnosis.consider(lock_cause, waits, {""}, lifetimes, threads)) return;
  Cause& cause = diagnosis.causes.back();
  cause.event = std::string(lock_wait_prefix) + cause.subject.name;
}

}  // namespace skein::questions
