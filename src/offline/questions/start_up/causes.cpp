#include "questions/report.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind start_up_cause = {
    "start_up", "start-up", "One-time start-up takes {time}, {share} of the trace.",
    "Of that, {part} is in {subject}.",
    "Warm up before you measure, or leave it out with --from or --within."};

}  // namespace

void check_start_up(Diagnosis& diagnosis) {
  const Nanos time = diagnosis.report.evidence.start_up_time;
  if (ratio(time, diagnosis.duration) < noticeable) return;
  // With all else cut away, work that is done again and again looks like a beginning.
  if (diagnosis.is_cut && diagnosis.report.totals.gpu_ops == 0 &&
      ratio(time, diagnosis.duration) >= 0.9)
    return;
  diagnosis.consider(start_up_cause, diagnosis.report.evidence.start_up,
                     {StartUp::first_call, StartUp::build}, diagnosis.duration, 1, 0);
  if (diagnosis.is_cut) diagnosis.causes.back().advice = "Warm up before you measure.";
  // Several threads may start up side by side.
  diagnosis.causes.back().time = std::min(time, diagnosis.duration);
  diagnosis.causes.back().share = ratio(diagnosis.causes.back().time, diagnosis.duration);
}

}  // namespace skein::questions
