#include <fmt/format.h>

#include <cmath>

#include "base/units.hpp"
#include "live/gpu_counters.hpp"
#include "questions/gpu/advice.hpp"
#include "questions/report.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind allocator_cause = {
    "allocator", "idle",
    "The GPU is idle for {time}, {share} of its time, while the host allocates or frees its "
    "memory.",
    "Of that, {part} is in {subject}.", "Allocate once, or from a pool."};
constexpr CauseKind gpu_compilation_cause = {
    "compilation", "idle",
    "The GPU is idle for {time}, {share} of its time, while the host builds kernels or pipelines "
    "again and again.",
    "Of that, {part} is in {subject}.", "Build each once and keep it, or build it ahead."};
constexpr CauseKind host_stall_cause = {
    "host_stall", "idle",
    "The host stalls, and leaves the GPU idle for {time}, {share} of its time.",
    "Of that, {part} is in {subject}; the longest stall is at {at}.",
    "Make that faster, or do it ahead on another thread."};
constexpr CauseKind launch_bound_cause = {
    "launch_bound", "idle",
    "It is launch-bound: the GPU finishes work faster than the host sends it, and is idle for "
    "{time}, {share} of its time.",
    "", "Launch fewer and larger operations."};
constexpr CauseKind synchronisation_cause = {
    "synchronisation", "idle",
    "The host waits for the GPU and only then prepares more work, which leaves the GPU idle for "
    "{time}, {share} of its time.",
    "Of that, {part} follows {subject}.", "Wait later, or less often."};
constexpr CauseKind queued_cause = {
    "queued", "idle",
    "For {time}, {share} of the GPU's time, work has been launched and the trace shows none "
    "running; the longest delay is at {at}.",
    "",
    "It may wait for another device or process, or for operations that the trace lacks. Record "
    "all that uses the GPU, with skein record -- PROGRAM."};
constexpr CauseKind other_gpu_cause = {
    "other_gpu", "queue-waits",
    "The GPU is idle for {time}, {share} of its time, while its work waits for another GPU's; the "
    "longest wait is at {at}.",
    "", "Give it independent work meanwhile, such as the next part of a batch."};
constexpr CauseKind page_faults_cause = {
    "page_faults", "kernels",
    "Kernels wait for pages of unified memory for {time}, {share} of the GPU's time, in {count} "
    "faults.",
    "", "Move the data ahead with cudaMemPrefetchAsync, or keep it in memory from cudaMalloc."};
constexpr CauseKind power_limit_cause = {
    "throttled",
    "counters",
    "The GPU's power limit holds its clock down, which costs up to {time}, {share} of its time.",
    "",
    "Compare the limit with its default in nvidia-smi -q -d POWER. Dense arithmetic reaches the "
    "default too.",
    CauseKind::Rank::last};
constexpr CauseKind heat_cause = {
    "throttled", "counters",
    "Heat holds the GPU's clock down, which costs up to {time}, {share} of its time.", "",
    "Check its cooling."};
constexpr CauseKind unexplained_cause = {
    "unexplained",
    "idle",
    "The GPU is idle for {time}, {share} of its time, before work whose launch is not in the "
    "trace; the longest gap is at {at}.",
    "",
    "To see what the host does then, record the launches too, with skein record -- PROGRAM.",
    CauseKind::Rank::last};
constexpr CauseKind host_only_cause = {
    "host_only", "critical-path",
    "The host works for {time}, {share} of the trace, before the GPU's first operation or after "
    "its last.",
    "Of that, {part} is in {subject}.", ""};
constexpr CauseKind copy_bound_cause = {
    "copy_bound", "copies",
    "It is copy-bound: for {time}, {share} of its time, the GPU only copies.",
    "Of the copying, {part} is {subject}.", ""};
constexpr CauseKind communication_cause = {
    "communication", "gpu",
    "For {time}, {share} of its time, the GPU communicates and computes nothing.",
    "Of the communication, {part} is {subject}.", "Overlap it with compute, or send less."};
constexpr CauseKind elementwise_cause = {
    "elementwise", "families",
    "The GPU is busy with {count} unfused element-wise kernels for {time}, {share} of its time.",
    "The largest source is {subject}, with {part} of that.", "Fuse them into fewer kernels."};
constexpr CauseKind unfused_attention_cause = {
    "unfused_attention", "efficiency",
    "Attention is not fused: the softmax and the other kernels between its two products take "
    "{time}, {share} of the GPU's time.",
    "Of that, {part} is in {subject}.",
    "Use torch.nn.functional.scaled_dot_product_attention, with inputs that a fused kernel takes."};
constexpr CauseKind outliers_cause = {
    "outliers", "outliers",
    "Rare operations, {count} in all, overrun their usual length by {time}, {share} of the GPU's "
    "time; the longest is at {at}.",
    "Of that, {part} is in {subject}.", "Find out how their inputs differ from the usual ones."};

class GpuRules {
 public:
  explicit GpuRules(Diagnosis& diagnosis)
      : diagnosis_(diagnosis),
        report_(diagnosis.report),
        gpu_(report_.evidence.gpu),
        advice_(report_),
        is_sampled_(report_.samples.all.samples > 0) {
    for (const DeviceRow& row : report_.devices) {
      devices_ += row.operations > 0 ? 1 : 0;
      add_to(span_, row.busy + row.idle);
      add_to(busy_, row.busy);
      add_to(copies_, row.copies);
      add_to(communication_, row.communication);
    }
    add_to(span_, -sum_of(gpu_.idle, idle::start_up).time);
    devices_ = std::max<Nanos>(devices_, 1);
    run_ = diagnosis.duration - std::min(report_.evidence.start_up_time, diagnosis.duration);
    display_ = sum_of(gpu_.idle, idle::display).time;
  }

  void check_idle_time() {
    if (Cause* cause = of_idle(allocator_cause, {idle::allocator}, noticeable / 2))
      cause->advice = advice_.on_allocations();
    if (Cause* cause = of_idle(gpu_compilation_cause, {idle::compilation})) {
      cause->count = sum_of(report_.evidence.start_up, StartUp::rebuild).count;
      cause->advice = advice_.on_builds();
    }
    if (Cause* cause =
            of_idle(launch_bound_cause, {idle::launching, idle::launch_gap}, 1.5 * noticeable))
      cause->advice = advice_.on_launches();
    if (Cause* cause = of_idle(synchronisation_cause, {idle::synchronisation}))
      cause->advice = GpuAdvice::on_waits(cause->subject.name);
    of_idle(other_gpu_cause, {idle::other_gpu});
    // Its work then waits for a processor like any thread's, which the host's own causes tell.
    if (!gpu_.runs_on_cpus) of_idle(queued_cause, {idle::queued});

    // Samples tell better what a program does that hardly uses its GPU.
    if (is_sampled_ && ratio(busy_, span_) < noticeable / 2) return;
    // A thread that lacks a processor stalls wherever it happens to be.
    if (is_large(gpu_.certain_stalls, noticeable))
      of_lack_of_work(host_stall_cause, idle::host, noticeable);
    // A trace of nothing but collectives has left out the work between them.
    if (communication_ < busy_) of_lack_of_work(unexplained_cause, idle::unknown, 2.5 * noticeable);
    constexpr Nanos least_outside = 1'000'000;
    if (!is_sampled_ && sum_of(gpu_.outside).time >= least_outside) {
      diagnosis_.consider(host_only_cause, gpu_.outside, {idle::host}, diagnosis_.duration, 1,
                          3 * noticeable);
    }
  }

  void check_copies() {
    if (!matters(copies_, 2.5 * noticeable)) return;
    Cause& cause = of_family(copy_bound_cause, Family::copy, copies_);
    cause.advice = advice_.on_copies(cause.subject.name);
    for (const RateRow& row : report_.evidence.efficiency.rates) {
      if (row.is_transfer() && row.name == cause.subject.name)
        cause.evidence = "That runs at " + row.rate_text() + ".";
    }
  }

  void check_faults() {
    Sum all;
    for (const TimeRow& row : report_.gpu_ranges) {
      if (row.kind == name_of(GpuRangeKind::fault)) all += {row.count, row.total};
    }
    if (matters(all.time, noticeable))
      add(page_faults_cause, all, all.time, "").event = "page fault";
  }

  void check_clocks(const CauseKind& kind, std::string_view counter) {
    double lost = 0;
    for (const CounterRow& row : report_.counters) {
      if (!row.name.ends_with(counter) || row.samples < 2) continue;
      lost += row.sum / static_cast<double>(row.samples) / 100 *
              static_cast<double>(row.last_time - row.first_time);
    }
    // An idle GPU loses nothing by it.
    const double busy_share = std::min(ratio(busy_, span_), 1.0);
    const auto time =
        static_cast<Nanos>(std::fmin(std::fmax(lost, 0) * busy_share, static_cast<double>(busy_)));
    if (matters(time, noticeable)) add(kind, {.longest_at = report_.info.start}, time, "");
  }

  void check_communication() {
    // What is only waiting for a straggler is told as that.
    Nanos moving = communication_;
    if (!report_.ranks.stragglers.empty()) add_to(moving, -sum_of(report_.ranks.waits).time);
    if (!matters(moving, 1.5 * noticeable)) return;
    Cause& cause = of_family(communication_cause, Family::collective, moving);
    cause.advice = advice_.on_communication();
    std::vector<std::string> rates;
    for (const RateRow& row : report_.evidence.efficiency.rates) {
      if (row.size == 0 || rates.size() == 2 || ratio(row.sum.time, moving) < noticeable) continue;
      rates.push_back(
          fmt::format("{} of {} runs at {}", row.name, format_bytes(row.size), row.rate_text()));
    }
    std::vector<std::string> sentences;
    if (!rates.empty()) sentences.push_back(fmt::format("Its {}.", fmt::join(rates, ", and ")));
    if (!cause.evidence.empty()) sentences.push_back(cause.evidence);
    if (devices_ == 1) {
      sentences.emplace_back(
          "One rank cannot tell a slow link from a late peer: record all, and give their files to "
          "skein report together.");
    }
    cause.evidence = fmt::to_string(fmt::join(sentences, " "));
  }

  void check_fusion() {
    Sum small = sum_of(gpu_.families, name_of(Family::elementwise));
    const Nanos all_small = small.time;
    const EfficiencyFigures& efficiency = report_.evidence.efficiency;
    if (matters(sum_of(efficiency.unfused_attention).time, noticeable)) {
      diagnosis_.consider(unfused_attention_cause, efficiency.unfused_attention, {"attention"},
                          std::max(span_, sum_of(gpu_.families).time), devices_, 0);
      diagnosis_.causes.back().place = efficiency.attention_line;
      // They are a cause of their own only if enough of them lie elsewhere.
      small.time -= efficiency.elementwise_in_attention;
    }
    if (small.count < 20 || !matters(small.time, 3 * noticeable)) return;
    Cause& cause = of_family(elementwise_cause, Family::elementwise, all_small);
    cause.advice = advice_.on_fusion();
    const std::vector<ShareRow>& sources = gpu_.elementwise_sources;
    const auto part = [&](size_t i) {
      return Cause::Part{sources[i].name, ratio(sources[i].sum.time, all_small)};
    };
    if (!sources.empty()) cause.subject = part(0);
    if (sources.size() > 1 && part(1).share >= 2 * noticeable) cause.second = part(1);
  }

  void check_outliers() {
    Sum all;
    uint64_t first_runs = 0;
    for (const OutlierRow& row : gpu_.outliers) {
      all += row.excess;
      first_runs += row.has_first ? 1 : 0;
    }
    // They are hitches even where the display sets the pace.
    if (!is_large(all.time, noticeable)) return;
    const OutlierRow& largest = gpu_.outliers[0];
    Cause& cause = add(outliers_cause, all, all.time, outliers_cause.name);
    cause.subject = {largest.name, ratio(largest.excess.time, all.time)};
    cause.evidence =
        fmt::format("That usually takes {}, and at worst {}.", format_duration(largest.usual),
                    format_duration(largest.excess.longest));
    if (first_runs * 2 > all.count) {
      cause.advice =
          "Most are the first of their name, for which a driver may compile or load code: run each "
          "once ahead.";
    } else if (gpu_.outliers.size() >= 4) {
      cause.advice =
          "They are of many names, as when another process takes turns on the GPU: see whether one "
          "does.";
    }
  }

 private:
  // Whether that time of all devices is this share of theirs, and worth telling for the whole run.
  [[nodiscard]] bool is_large(Nanos time, double least) const {
    // Another profiler's trace may be padded with its own start and end.
    const double of_run = is_sampled_ ? std::min(least, noticeable) : noticeable / 2;
    return ratio(time, span_) >= least && ratio(time / devices_, run_) >= of_run;
  }

  // A program that waits longer than that for its display would only wait longer still without it.
  [[nodiscard]] bool matters(Nanos time, double least) const {
    return is_large(time, least) && time > display_;
  }

  [[nodiscard]] CodeLine line_of(std::string_view kind) const {
    const auto found = std::ranges::find(gpu_.lines, kind, &GpuFigures::Line::kind);
    return found == gpu_.lines.end() ? CodeLine() : found->place;
  }

  // Null if it is no cause.
  Cause* of_idle(const CauseKind& kind, std::initializer_list<std::string_view> kinds,
                 double least = noticeable) {
    Nanos time = 0;
    for (const std::string_view each : kinds) add_to(time, sum_of(gpu_.idle, each).time);
    if (!matters(time, least)) return nullptr;
    diagnosis_.consider(kind, gpu_.idle, kinds, span_, devices_, 0);
    diagnosis_.causes.back().place = line_of(*kinds.begin());
    return &diagnosis_.causes.back();
  }

  // While a server has no request, its GPU is idle through no fault of the server's.
  void of_lack_of_work(const CauseKind& kind, std::string_view idle_kind, double least) {
    const Nanos all = sum_of(gpu_.idle, idle_kind).time;
    const Nanos served = report_.requests.in_flight.time;
    const Nanos unasked =
        served > 0 ? std::clamp<Nanos>(span_ / devices_ - served, 0, all / devices_) : 0;
    const Nanos rest = all - unasked * devices_;
    if (!matters(rest, least)) return;
    Cause* const cause = of_idle(kind, {idle_kind}, least);
    if (cause == nullptr || rest > all - all / 10) return;
    cause->time = rest / devices_;
    cause->share = ratio(rest, span_);
    cause->subject = {};
    cause->evidence = "That leaves out " + format_duration(unasked) + " without any request.";
  }

  // Operations on several queues may overlap, so their sum can exceed the time that passed.
  Cause& add(const CauseKind& kind, const Sum& sum, Nanos time, std::string_view line) {
    time = std::min(time, busy_);
    diagnosis_.causes.push_back(
        {kind, time / devices_, ratio(time, span_), sum.count, sum.longest_at, sum.longest});
    diagnosis_.causes.back().place = line_of(line);
    return diagnosis_.causes.back();
  }

  Cause& of_family(const CauseKind& kind, Family family, Nanos time) {
    const Sum sum = sum_of(gpu_.families, name_of(family));
    Cause& cause = add(kind, sum, time, name_of(family));
    for (const TimeRow& row : report_.gpu_ops) {
      if (family_of(kind_named<GpuOpKind>(row.kind).value_or(GpuOpKind::other), row.name) != family)
        continue;
      cause.subject = {row.name, ratio(row.total, sum.time)};
      break;
    }
    for (const StepRow& row : report_.evidence.steps) {
      if (!row.is_paced_by_gpu || std::exchange(has_told_pace_, true)) continue;
      cause.evidence = fmt::format("A step takes {} on the GPU, though the host sends it in {}.",
                                   format_duration(row.gpu_p50), format_duration(row.p50));
    }
    return cause;
  }

  Diagnosis& diagnosis_;
  const Report& report_;
  const GpuFigures& gpu_;
  GpuAdvice advice_;
  bool is_sampled_;
  Nanos run_ = 0;  // without start-up
  bool has_told_pace_ = false;
  // Of all devices together.
  Nanos devices_ = 0;
  Nanos span_ = 0;  // without start-up
  Nanos busy_ = 0;
  Nanos copies_ = 0;
  Nanos communication_ = 0;
  Nanos display_ = 0;
};

}  // namespace

void check_gpu(Diagnosis& diagnosis) {
  GpuRules rules(diagnosis);
  rules.check_idle_time();
  rules.check_communication();
  rules.check_copies();
  rules.check_faults();
  rules.check_clocks(heat_cause, live::clock_lost_to_heat);
  rules.check_clocks(power_limit_cause, live::clock_lost_to_power);
  rules.check_fusion();
  rules.check_outliers();
}

}  // namespace skein::questions
