#include "questions/gpu/figures.hpp"

namespace skein::questions {
namespace {

constexpr Nanos short_gap = 30'000;    // Holistic Trace Analysis has the same
constexpr Nanos long_gap = 1'000'000;  // no launch takes that long
constexpr Nanos long_stay = 200'000;

Nanos end_of_launch(const GpuOp& op) {
  return op.launch.start + op.launch.duration;
}

}  // namespace

Nanos GpuFiguresBuilder::add(const GpuOp& op, DeviceUse::Pause before) {
  const bool is_kernel = op.kind != GpuOpKind::copy && op.kind != GpuOpKind::fill;
  std::optional<Family>& known = kernel_families_[op.name];
  if (!known || kernel_families_.has_overflowed()) known = family_of(GpuOpKind::kernel, op.name);
  const Family family = is_kernel ? *known : Family::copy;
  families_[family].add(op.start, op.duration);
  span_.include({op.start, op.end()});
  add_to_queue(op);
  const Nanos cut_away = before.idle > 0 ? explain(op, before) : 0;
  if (op.launch.thread == 0) return cut_away;

  if (first_launcher_ == 0) first_launcher_ = op.launch.thread;
  Launched& launched = by_place_[history_.at(op.launch.thread, op.launch.start).place];
  launched.all.add(op.start, op.duration);
  if (family == Family::elementwise) launched.elementwise.add(op.start, op.duration);
  const Nanos delay = std::max<Nanos>(op.start - end_of_launch(op), 0);
  delay_.add(delay, spare_values_);
  if (before.idle > cut_away && op.launch.start >= before.start) latency_.add(delay, spare_values_);
  return cut_away;
}

void GpuFiguresBuilder::add_to_queue(const GpuOp& op) {
  auto& [row, busy_until] = queues_[op.queue];
  if (row.operations++ == 0) busy_until = op.start;
  const Nanos gap = std::max<Nanos>(op.start - busy_until, 0);
  if (op.launch.thread != 0 && op.launch.start > busy_until) {
    row.host_wait += gap;
  } else {
    (gap < short_gap ? row.kernel_wait : row.other_wait) += gap;
  }
  busy_until = std::max(busy_until, op.end());
}

Nanos GpuFiguresBuilder::explain(const GpuOp& op, DeviceUse::Pause pause) {
  const Nanos length = op.start - pause.start;
  if (op.launch.thread == 0 || pause.idle != length) {
    idle_[{length < short_gap ? idle::launch_gap : idle::unknown, 0}].add(pause.start, pause.idle);
    return 0;
  }

  const Nanos launched = std::clamp(end_of_launch(op), pause.start, op.start);
  const Nanos rest = op.start - launched;
  const bool is_short = rest < (launched > pause.start ? long_gap : short_gap);
  // What kept it waiting may have run for all of the pause.
  if (!is_short && history_.is_cut()) return length;
  if (rest > 0) idle_[{is_short ? idle::launch_gap : idle::queued, 0}].add(launched, rest);
  return explain_host(op.launch.thread, pause.start, launched);
}

Nanos GpuFiguresBuilder::explain_host(Key thread, Nanos from, Nanos to) {
  if (from == to) return 0;
  // Had the host not waited for the device to finish, it would have been that far ahead.
  constexpr Nanos clock_slack = 20'000;
  const auto waits = [&](const History::Stay& stay) {
    return may_wait_for_gpu(history_.places[stay.place].role);
  };
  History::Stay wait = history_.behind(thread, from);
  if (!waits(wait)) wait = history_.behind(thread, from - clock_slack);
  const Nanos lead = waits(wait) && wait.start < from ? wait.end - wait.start : 0;

  Nanos lost_to_wait = 0;
  Nanos cut_away = 0;
  history_.for_each(&History::behind, thread, from, to, [&](const History::Stay& stay) {
    const Place& place = history_.places[stay.place];
    Nanos time = stay.end - stay.start;
    const bool is_stall = to - from >= long_gap || (time >= long_stay && !is_api_call(place.role));
    std::string_view cause = is_stall ? idle::host : idle::launching;
    if (history_.is_cut() && stay.place == 0) {
      cut_away += std::exchange(time, 0);
    } else if (start_up_.includes(stay, place)) {
      cause = idle::start_up;
    } else if (place.role == Role::allocation) {
      cause = idle::allocator;
    } else {
      const Nanos lost = std::min(time, lead - lost_to_wait);
      lost_to_wait += lost;
      time -= lost;
      if (place.role == Role::wait) cause = idle::synchronisation;
    }
    if (time > 0) idle_[{cause, stay.place}].add(stay.end - time, time);
  });
  if (lost_to_wait > 0) idle_[{idle::synchronisation, wait.place}].add(wait.start, lost_to_wait);
  return cut_away;
}

void GpuFiguresBuilder::add_outside(GpuFigures& figures) {
  if (first_launcher_ == 0) return;
  std::map<uint32_t, Sum> by_place;
  const auto visit = [&](const History::Stay& stay) {
    const Place& place = history_.places[stay.place];
    if (stay.place != 0 && !is_api_call(place.role) && !start_up_.includes(stay, place))
      by_place[stay.place].add(stay.start, stay.end - stay.start);
  };
  history_.for_each(&History::behind, first_launcher_, catalog_.info.start, span_.start, visit);
  history_.for_each(&History::behind, first_launcher_, span_.end, catalog_.info.end, visit);
  for (const auto& [place, sum] : by_place)
    figures.outside.push_back({idle::host, history_.places.path_of(place), sum});
}

void GpuFiguresBuilder::add_launches(GpuFigures& figures) const {
  const Names& names = history_.places.names;
  for (const auto& [number, launched] : by_place_) {
    const Place& place = history_.places[number];
    const auto add = [&](std::vector<ShareRow>& rows, uint32_t name, const Sum& sum) {
      if (name != 0 && sum.count > 0) rows.push_back({"", names[name], sum});
    };
    figures.launched += launched.all;
    add(figures.by_zone, place.zone, launched.all);
    add(figures.by_operator, place.operation, launched.all);
    add(figures.by_module, place.module, launched.all);
    add(figures.by_line, place.line, launched.all);
    const uint32_t inner = place.operation != 0 ? place.operation : place.zone;
    add(figures.elementwise_sources, place.module != 0 ? place.module : inner,
        launched.elementwise);
    if (!names[place.shapes].empty())
      figures.by_shape.push_back(
          {"", names[place.operation] + " " + names[place.shapes], launched.all});
  }
}

GpuFigures GpuFiguresBuilder::finish() {
  GpuFigures figures = {.launch_delay = delay_.spread(), .launch_latency = latency_.spread()};
  for (const auto& [key, sum] : idle_) {
    const auto [cause, place] = key;
    const bool is_on_host =
        cause != idle::launch_gap && cause != idle::queued && cause != idle::unknown;
    figures.idle.push_back({cause, is_on_host ? history_.places.path_of(place) : "", sum});
  }
  for (const Queue& queue : catalog_.queues) {
    const auto state = queues_.find(queue.key);
    if (state == queues_.end()) continue;
    QueueRow& row = figures.queues.emplace_back(state->second.row);
    row.device = catalog_.devices.at(queue.device).name;
    row.name = queue.name;
  }
  for (const auto& [family, sum] : families_)
    figures.families.push_back({name_of(family), std::string(name_of(family)), sum});
  add_outside(figures);
  add_launches(figures);
  for (auto* rows :
       {&figures.idle, &figures.outside, &figures.families, &figures.by_zone, &figures.by_operator,
        &figures.by_module, &figures.by_shape, &figures.by_line, &figures.elementwise_sources}) {
    merge_and_sort(*rows);
  }
  return figures;
}

}  // namespace skein::questions
