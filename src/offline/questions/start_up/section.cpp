#include "questions/sections.hpp"

namespace skein::questions {

void write_start_up(Page& page, const Report& report) {
  const Nanos duration = report.info.end - report.info.start;
  const auto is_slight = [&](const ShareRow& row) { return row.sum.time < duration / 10'000; };
  write_shares(
      page, report, page.without(report.evidence.start_up, is_slight),
      {"start_up", "Start-up and allocator calls, by self time", "name", duration, "kind"});
}

}  // namespace skein::questions
