#include "timeline/gap_findings.hpp"

#include "base/units.hpp"
#include "model/sums.hpp"

namespace skein::timeline {

void GapFindings::count(const Gap& gap) {
  Total& total = totals_[gap.kind];
  ++total.gaps;
  total.events += gap.events;
  skein::add_to(total.duration, gap.duration);
}

void GapFindings::add_to(Findings& findings) const {
  for (const auto& [kind, total] : totals_) {
    const std::string duration = format_duration(total.duration);
    switch (kind) {
      case GapKind::dropped:
        findings.derive("dropped_events", total.events,
                        "Events were dropped, because the collector was stopped or behind (try a "
                        "larger --buffer-size) or the file could take no more.");
        break;
      case GapKind::gpu_dropped:
        findings.derive("dropped_gpu_ops", total.events,
                        "GPU operations were dropped; their time counts as unknown, not as idle.");
        break;
      case GapKind::interrupted:
        findings.derive("dropped_in_signal_handler", total.events,
                        "Signal handlers interrupted the recording of an event, and their own "
                        "events were dropped.");
        break;
      case GapKind::stalled:
        findings.derive("stalled", total.gaps,
                        "Threads waited " + duration +
                            " in all for the collector, which lengthens their zones; try a larger "
                            "--buffer-size, or --drop.");
        break;
      case GapKind::paused:
        findings.derive("paused", total.gaps,
                        "Nothing was recorded for " + duration +
                            " in all, in pauses or between merged traces.");
        break;
      case GapKind::missing:
      case GapKind::gpu_unwatched:
        break;  // the feed has said why
    }
  }
}

}  // namespace skein::timeline
