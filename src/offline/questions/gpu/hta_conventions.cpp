#include "questions/gpu/hta_conventions.hpp"

#include "model/vocabulary.hpp"

namespace skein::questions {
namespace {

void shrink(Nanos& start, Nanos& duration) {
  const auto down = [](Nanos time) { return time - (time % 1000 + 1000) % 1000; };
  const Nanos end = down(start + duration);
  start = down(start + 999);
  duration = std::max<Nanos>(end - start, 0);
}

}  // namespace

void HtaConventions::note_steps(const Parcel& parcel) {
  for (const Zone& zone : parcel.zones) {
    const std::string_view name = parcel.sites[zone.site].name;
    if (zone.continues || !name.starts_with(training_step.substr(0, training_step.size() - 1)))
      continue;
    ++steps_;
    last_step_ = std::max(last_step_, zone.start);
  }
}

bool HtaConventions::adapt(GpuOp& op, const Catalog& catalog) const {
  if (catalog.queues.at(op.queue).properties.contains(streamless_property)) return false;
  if (steps_ > 1 && (op.launch.thread == 0 || op.launch.start >= last_step_)) return false;
  shrink(op.start, op.duration);
  shrink(op.launch.start, op.launch.duration);
  return true;
}

}  // namespace skein::questions
