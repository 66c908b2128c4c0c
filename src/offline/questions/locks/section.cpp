#include <fmt/core.h>

#include "questions/sections.hpp"

namespace skein::questions {

void write_locks(Page& page, const Report& report) {
  page.list("locks", "Locks", report.locks, [&](Fields& row, const LockRow& lock) {
    const bool has_namesake =
        page.is_for_people() && std::ranges::count(report.locks, lock.name, &LockRow::name) > 1;
    row.name("name", "lock", lock.name)
        .field("pid", lock.pid)
        .cell({"pid", 4}, has_namesake ? std::to_string(lock.pid) : "")
        .field("address", lock.address)
        .cell({"address", 5},
              has_namesake && lock.address != 0 ? fmt::format("{:#x}", lock.address) : "")
        .count("count", "taken", lock.holds.count)
        .time("wait_ns", "waited", lock.waits.total)
        .time("p99_wait_ns", {"p99 wait", 2}, lock.waits.p99)
        .time("max_wait_ns", {"max wait", 1}, lock.waits.max)
        .time("hold_ns", "held", lock.holds.total)
        .time("max_hold_ns", {"max hold", 3}, lock.holds.max)
        .leads_to(lead_to(lock.longest_wait_at, lock.waits.max).of(Lead::Kind::zones, lock.pid));
  });
}

}  // namespace skein::questions
