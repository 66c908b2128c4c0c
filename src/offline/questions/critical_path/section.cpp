#include "questions/sections.hpp"

namespace skein::questions {

void write_critical_path(Page& page, const Report& report) {
  const std::vector<ShareRow>& path = report.evidence.critical_path;
  write_shares(page, report, path,
               {"critical_path", "Critical path", "name", sum_of(path).time, "on"});
}

}  // namespace skein::questions
