#include "questions/report.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind allocator_cause = {
    "allocator", "idle",
    "The GPU is idle for {time}, {share} of its time, while the host allocates or frees its "
    "memory.",
    "Of that, {part} is in {subject}.", "Allocate once, or from a pool."};
constexpr CauseKind host_stall_cause = {
    "host_stall", "idle",
    "The host stalls, and leaves the GPU idle for {time}, {share} of its time.",
    "Of that, {part} is in {subject}; the longest stall is at {at}.",
    "Make that faster, or do it ahead on another thread."};
constexpr CauseKind launch_bound_cause = {
    "launch_bound", "idle",
    "It is launch-bound: the GPU finishes work faster than the host sends it, and is idle for "
    "{time}, {share} of its time.",
    "", "Launch fewer and larger operations, or replay them as a graph."};
constexpr CauseKind synchronisation_cause = {
    "synchronisation", "idle",
    "The host waits for the GPU and only then prepares more work, which leaves the GPU idle for "
    "{time}, {share} of its time.",
    "Of that, {part} follows {subject}.", "Wait later, or less often."};
constexpr CauseKind queued_cause = {
    "queued", "idle",
    "Work that has been launched does not start for {time}, {share} of the GPU's time; the "
    "longest delay is at {at}.",
    "", "It may wait for another queue, device or process."};
constexpr CauseKind unexplained_cause = {
    "unexplained",
    "idle",
    "The GPU is idle for {time}, {share} of its time, before work whose launch is not in the "
    "trace; the longest gap is at {at}.",
    "",
    "Look at what the host does then.",
    CauseKind::Rank::last};
constexpr CauseKind host_only_cause = {
    "host_only", "critical-path",
    "The host works for {time}, {share} of the trace, before the GPU's first operation or after "
    "its last.",
    "Of that, {part} is in {subject}.", ""};
constexpr CauseKind copy_bound_cause = {
    "copy_bound", "copies",
    "It is copy-bound: for {time}, {share} of its time, the GPU only copies.",
    "Of the copying, {part} is {subject}.",
    "Keep data on the device, or copy on another queue, from pinned memory."};
constexpr CauseKind communication_cause = {
    "communication", "gpu",
    "For {time}, {share} of its time, the GPU communicates and computes nothing.",
    "Of the communication, {part} is {subject}.", "Overlap it with compute, or send less."};
constexpr CauseKind elementwise_cause = {
    "elementwise", "families",
    "The GPU is busy with {count} unfused element-wise kernels for {time}, {share} of its time.",
    "The largest source is {subject}, with {part} of that.",
    "Fuse them, as a compiler such as torch.compile does."};

class GpuRules {
 public:
  explicit GpuRules(Diagnosis& diagnosis)
      : diagnosis_(diagnosis), gpu_(diagnosis.report.evidence.gpu) {
    for (const DeviceRow& row : diagnosis.report.devices) {
      devices_ += row.operations > 0 ? 1 : 0;
      add_to(span_, row.busy + row.idle);
      add_to(copies_, row.copies);
      add_to(communication_, row.communication);
    }
    add_to(span_, -sum_of(gpu_.idle, idle::start_up).time);
  }

  void check_idle_time() {
    const std::vector<ShareRow>& rows = gpu_.idle;
    diagnosis_.consider(allocator_cause, rows, {idle::allocator}, span_, devices_, noticeable / 2);
    diagnosis_.consider(host_stall_cause, rows, {idle::host}, span_, devices_);
    diagnosis_.consider(launch_bound_cause, rows, {idle::launching, idle::launch_gap}, span_,
                        devices_, 1.5 * noticeable);
    diagnosis_.consider(synchronisation_cause, rows, {idle::synchronisation}, span_, devices_);
    diagnosis_.consider(queued_cause, rows, {idle::queued}, span_, devices_);
    diagnosis_.consider(unexplained_cause, rows, {idle::unknown}, span_, devices_,
                        2.5 * noticeable);
    diagnosis_.consider(host_only_cause, gpu_.outside, {idle::host}, diagnosis_.duration, 1,
                        3 * noticeable);
  }

  [[nodiscard]] Cause of_operations(const CauseKind& kind, Family family, Nanos time) const {
    const Sum sum = sum_of(gpu_.families, name_of(family));
    Cause cause = {kind,
                   time / std::max<Nanos>(devices_, 1),
                   ratio(time, span_),
                   sum.count,
                   sum.longest_at,
                   sum.longest};
    for (const TimeRow& row : diagnosis_.report.gpu_ops) {
      if (family_of(kind_named<GpuOpKind>(row.kind).value_or(GpuOpKind::other), row.name) != family)
        continue;
      cause.subject = {row.name, ratio(row.total, sum.time)};
      break;
    }
    return cause;
  }

  void check_busy_time() {
    if (ratio(copies_, span_) >= 2.5 * noticeable)
      diagnosis_.causes.push_back(of_operations(copy_bound_cause, Family::copy, copies_));

    // What is only waiting for a straggler is told as that.
    Nanos moving = communication_;
    if (!diagnosis_.report.ranks.stragglers.empty())
      add_to(moving, -sum_of(diagnosis_.report.ranks.waits).time);
    if (ratio(moving, span_) >= 1.5 * noticeable)
      diagnosis_.causes.push_back(of_operations(communication_cause, Family::collective, moving));

    const Sum small = sum_of(gpu_.families, name_of(Family::elementwise));
    if (small.count < 20 || ratio(small.time, span_) < 3 * noticeable) return;
    Cause cause = of_operations(elementwise_cause, Family::elementwise, small.time);
    const std::vector<ShareRow>& sources = gpu_.elementwise_sources;
    const auto part = [&](size_t i) {
      return Cause::Part{sources[i].name, ratio(sources[i].sum.time, small.time)};
    };
    if (!sources.empty()) cause.subject = part(0);
    if (sources.size() > 1 && part(1).share >= 2 * noticeable) cause.second = part(1);
    diagnosis_.causes.push_back(cause);
  }

 private:
  Diagnosis& diagnosis_;
  const GpuFigures& gpu_;
  // Of all devices together.
  Nanos devices_ = 0;
  Nanos span_ = 0;  // without start-up
  Nanos copies_ = 0;
  Nanos communication_ = 0;
};

}  // namespace

void check_gpu(Diagnosis& diagnosis) {
  GpuRules rules(diagnosis);
  rules.check_idle_time();
  rules.check_busy_time();
}

}  // namespace skein::questions
