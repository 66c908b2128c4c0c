#include "analysis/diagnosis.hpp"

#include <array>
#include <set>

#include "analysis/report.hpp"

namespace skein::analysis {
namespace {

using enum CauseKind;

constexpr double noticeable = 0.10;

double ratio(Nanos part, Nanos whole) {
  return whole <= 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

class Doctor {
 public:
  Doctor(const Report& report, const std::optional<std::string>& within)
      : report_(report),
        evidence_(report.evidence),
        duration_(report.info.end - report.info.start) {
    Nanos inside = 0;
    for (const TimeRow& row : report.zones) {
      if (within && is_called(row.name, *within)) add_to(inside, row.total);
    }
    if (inside > 0) duration_ = std::min(duration_, inside);
    for (const DeviceRow& row : report.devices) {
      devices_ += row.operations > 0 ? 1 : 0;
      add_to(span_, row.busy + row.idle);
      add_to(copies_, row.copies);
      add_to(communication_, row.communication);
    }
    add_to(span_, -sum_of(evidence_.gpu.idle, idle::start_up).time);
  }

  std::vector<Cause> causes() && {
    check_start_up();
    check_idle_time();
    check_busy_time();
    check_ranks();
    check_locks();
    check_steps();
    check_requests();
    // Whoever traces requests asks about those first. Idle time without a known reason is often the
    // effect of one of the others, and slow steps rank behind a cause of the same time that tells
    // why.
    std::ranges::stable_sort(causes_, std::greater(), [](const Cause& cause) {
      const Nanos weight = cause.kind == slow_steps ? cause.time / 2 : cause.time;
      return std::tuple(cause.kind == slow_requests, cause.kind != unexplained, weight);
    });
    causes_.resize(std::min<size_t>(causes_.size(), 4), {});
    return std::move(causes_);
  }

 private:
  // Adds up the rows of those kinds, whose time is that of so many `owners` together.
  void consider(CauseKind kind, const std::vector<ShareRow>& rows,
                const std::set<std::string_view>& kinds, Nanos whole, Nanos owners,
                double least = noticeable) {
    Sum sum;
    const ShareRow* largest = nullptr;
    for (const ShareRow& row : rows) {
      if (!kinds.contains(row.kind)) continue;
      sum += row.sum;
      if (largest == nullptr && !row.name.empty()) largest = &row;
    }
    if (ratio(sum.time, whole) < least) return;
    Cause cause = {kind,
                   sum.time / std::max<Nanos>(owners, 1),
                   ratio(sum.time, whole),
                   sum.count,
                   sum.longest_at,
                   sum.longest};
    if (largest != nullptr) cause.subject = {largest->name, ratio(largest->sum.time, sum.time)};
    causes_.push_back(cause);
  }

  void check_start_up() {
    const Nanos time = evidence_.start_up_time;
    if (ratio(time, duration_) < noticeable) return;
    consider(start_up, evidence_.start_up, {StartUp::first_call, StartUp::build}, duration_, 1, 0);
    // Several threads may start up side by side.
    causes_.back().time = std::min(time, duration_);
    causes_.back().share = ratio(causes_.back().time, duration_);
  }

  void check_idle_time() {
    const std::vector<ShareRow>& rows = evidence_.gpu.idle;
    consider(allocator, rows, {idle::allocator}, span_, devices_, noticeable / 2);
    consider(host_stall, rows, {idle::host}, span_, devices_);
    consider(launch_bound, rows, {idle::launching, idle::launch_gap}, span_, devices_,
             1.5 * noticeable);
    consider(synchronisation, rows, {idle::synchronisation}, span_, devices_);
    consider(queued, rows, {idle::queued}, span_, devices_);
    consider(unexplained, rows, {idle::unknown}, span_, devices_, 2.5 * noticeable);
    consider(host_only, evidence_.gpu.outside, {idle::host}, duration_, 1, 3 * noticeable);
  }

  [[nodiscard]] Cause of_operations(CauseKind kind, Family family, Nanos time) const {
    const Sum sum = sum_of(evidence_.gpu.families, name_of(family));
    Cause cause = {kind,
                   time / std::max<Nanos>(devices_, 1),
                   ratio(time, span_),
                   sum.count,
                   sum.longest_at,
                   sum.longest};
    for (const TimeRow& row : report_.gpu_ops) {
      if (family_of(kind_named<GpuOpKind>(row.kind).value_or(GpuOpKind::other), row.name) != family)
        continue;
      cause.subject = {row.name, ratio(row.total, sum.time)};
      break;
    }
    return cause;
  }

  void check_busy_time() {
    if (ratio(copies_, span_) >= 2.5 * noticeable)
      causes_.push_back(of_operations(copy_bound, Family::copy, copies_));

    // What is only waiting for a straggler is told as that.
    Nanos moving = communication_;
    if (!report_.ranks.stragglers.empty()) add_to(moving, -sum_of(report_.ranks.waits).time);
    if (ratio(moving, span_) >= 1.5 * noticeable)
      causes_.push_back(of_operations(communication, Family::collective, moving));

    const Sum small = sum_of(evidence_.gpu.families, name_of(Family::elementwise));
    if (small.count < 20 || ratio(small.time, span_) < 3 * noticeable) return;
    Cause cause = of_operations(elementwise, Family::elementwise, small.time);
    const std::vector<ShareRow>& sources = evidence_.gpu.elementwise_sources;
    const auto part = [&](size_t i) {
      return Cause::Part{sources[i].name, ratio(sources[i].sum.time, small.time)};
    };
    if (!sources.empty()) cause.subject = part(0);
    if (sources.size() > 1 && part(1).share >= 2 * noticeable) cause.second = part(1);
    causes_.push_back(cause);
  }

  void check_ranks() {
    const auto& [ranks, waits, stragglers] = report_.ranks;
    if (stragglers.empty()) return;
    Sum caused;
    std::string name = stragglers.size() == 1 ? "rank" : "the group of ranks";
    for (const RankRow& row : ranks) {
      if (!stragglers.contains(row.rank)) continue;
      name += (row.rank == *stragglers.begin() ? " " : ", ") + std::to_string(row.rank);
      caused += row.caused;
    }
    const Nanos time = caused.time / (std::ssize(ranks) - std::ssize(stragglers));
    causes_.push_back({straggler,
                       time,
                       ratio(time, duration_),
                       caused.count,
                       caused.longest_at,
                       caused.longest,
                       {name, ratio(caused.time, sum_of(waits).time)}});
  }

  void check_locks() {
    Nanos lifetimes = 0;
    Nanos threads = 0;
    for (const ThreadRow& row : report_.threads) {
      if (row.recorded == 0) continue;
      add_to(lifetimes, std::min(row.thread.end - row.thread.start, duration_));
      ++threads;
    }
    std::vector<ShareRow> waits;
    waits.reserve(report_.locks.size());
    for (const LockRow& row : report_.locks)
      waits.push_back({"", row.name, {row.waits.count, row.waits.total, 0, report_.info.start}});
    consider(lock, waits, {""}, lifetimes, threads);
  }

  // Users notice a spike that costs little of the whole.
  void check_steps() {
    for (const StepRow& row : evidence_.steps) {
      if (row.all.count < 5) continue;  // too few for a median to mean anything
      const double share = ratio(row.slow.time, row.all.time);
      if (row.differences.empty() || (share < noticeable && row.slow.longest / 4 < row.p50))
        continue;
      const StepRow::Difference& largest = row.differences[0];
      const auto slow = static_cast<Nanos>(row.slow.count);
      // Steps of several ranks or threads run side by side.
      const Nanos for_each_rank =
          row.slow.time / std::max<Nanos>(1, std::ssize(report_.ranks.ranks));
      causes_.push_back(
          {slow_steps,
           std::min(for_each_rank, static_cast<Nanos>(share * static_cast<double>(duration_))),
           share,
           row.slow.count,
           row.slow.longest_at,
           row.slow.longest + row.p50,
           {largest.name,
            std::min(1.0, ratio(largest.in_slow - largest.in_typical, row.slow.time / slow))}});
      return;
    }
  }

  void check_requests() {
    const ModelRow* worst = nullptr;
    const auto excess = [](const ModelRow& row) { return row[Phase::latency].difference(); };
    for (const ModelRow& row : report_.requests.models) {
      if (row.count < 100 || excess(row) <= row[Phase::latency].in_middle) continue;
      if (worst == nullptr || excess(row) > excess(*worst)) worst = &row;
    }
    if (worst == nullptr) return;
    const Phase phase = worst->tail_phase();
    Cause cause = {slow_requests,
                   static_cast<Nanos>(std::min(excess(*worst), double{time_limit})),
                   excess(*worst) / (*worst)[Phase::latency].in_slowest,
                   worst->slowest_count(),
                   report_.info.start,
                   duration_};
    cause.subject.name = name_of(phase);
    cause.subject.share = std::min(1.0, (*worst)[phase].difference() / excess(*worst));
    cause.model = worst->key.model;
    const std::vector<RequestRow>& slowest = report_.requests.slowest;
    if (const auto row = std::ranges::find(slowest, worst->key, &RequestRow::key);
        row != slowest.end()) {
      cause.at = row->start;
      cause.length = row->phases.latency();
    }
    causes_.push_back(cause);
  }

  const Report& report_;
  const Evidence& evidence_;
  Nanos duration_;
  // Of all devices together.
  Nanos devices_ = 0;
  Nanos span_ = 0;  // without start-up
  Nanos copies_ = 0;
  Nanos communication_ = 0;
  std::vector<Cause> causes_;
};

}  // namespace

std::string_view name_of(CauseKind kind) {
  constexpr std::array names = {"start_up",        "allocator",   "host_stall",   "launch_bound",
                                "synchronisation", "queued",      "copy_bound",   "communication",
                                "elementwise",     "host_only",   "straggler",    "lock",
                                "slow_steps",      "unexplained", "slow_requests"};
  return names.at(static_cast<size_t>(kind));
}

std::vector<Cause> diagnose(const Report& report, const std::optional<std::string>& within) {
  return Doctor(report, within).causes();
}

}  // namespace skein::analysis
