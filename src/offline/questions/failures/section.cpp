#include "questions/sections.hpp"

namespace skein::questions {

void write_failures(Page& page, const Report& report) {
  page.list("failed_calls", "Calls that failed", report.evidence.failures,
            [&](Fields& row, const FailureRow& failure) {
              row.name("name", "call", failure.call)
                  .name("error", "error", failure.error)
                  .count("count", "count", failure.count)
                  .time("first_at_ns", {"first at", 1}, failure.first_at - report.info.start)
                  .name("first_in", {"in", 2}, failure.first_in)
                  .leads_to(lead_to(failure.first_at, failure.first_length,
                                    static_cast<double>(failure.count)));
            });
}

}  // namespace skein::questions
