#include "questions/gpu/figures.hpp"

#include "model/words.hpp"

namespace skein::questions {
namespace {

constexpr Nanos short_gap = 30'000;    // Holistic Trace Analysis has the same
constexpr Nanos long_gap = 1'000'000;  // no launch takes that long
constexpr Nanos long_stay = 200'000;
constexpr size_t most_early_stalls = 1000;
constexpr Nanos many_slices = 30'000'000;  // more than a thread waits for a processor at a time

Nanos end_of_launch(const GpuOp& op) {
  return op.launch.start + op.launch.duration;
}

bool is_made_of_cpus(const Device& device) {
  return has_any(device.name, {"llvmpipe", "SwiftShader"}) || device.name.starts_with("pthread-") ||
         device.name.starts_with("cpu-");
}

bool waits_for_display(std::string_view call) {
  return (call.starts_with("vk") && has_any(call, {"Present", "AcquireNextImage"})) ||
         call.starts_with("glXSwapBuffers") || call.starts_with("eglSwapBuffers");
}

}  // namespace

void GpuFiguresBuilder::add(const Parcel& parcel) {
  for (const Site& site : parcel.sites) presents_ |= waits_for_display(site.name);
  if (catalog_.devices.size() == 0) return;
  for (const CpuWait& wait : parcel.cpu_waits) {
    if (wait.preempted) add_to(preempted_[{wait.process, wait.tid}], wait.duration);
  }
}

Nanos GpuFiguresBuilder::add(const GpuOp& op, DeviceUse::Pause before) {
  if (families_.empty())
    runs_on_cpus_ = std::all_of(catalog_.devices.begin(), catalog_.devices.end(), is_made_of_cpus);
  const bool is_kernel = op.kind != GpuOpKind::copy && op.kind != GpuOpKind::fill;
  Named& named = by_name_[op.name];
  if (!named.family || by_name_.has_overflowed())
    named.family = family_of(GpuOpKind::kernel, op.name);
  const Family family = is_kernel ? *named.family : Family::copy;
  families_[family].add(op.start, op.duration);
  span_.include({op.start, op.end()});
  add_to_queue(op);
  const Nanos cut_away = before.idle > 0 ? explain(op, before) : 0;
  if (op.kind == GpuOpKind::kernel || op.kind == GpuOpKind::pass)
    working_.insert(catalog_.queues.at(op.queue).device);
  const auto [certain, place] = launch_places_.of(op, named.last_lines);
  efficiency_.add(op, family, place);
  // A collective is long when another rank is late.
  if (family != Family::collective) named.outliers.add(op, certain);
  if (op.launch.thread == 0) return cut_away;

  if (first_launcher_ == 0) first_launcher_ = op.launch.thread;
  Launched& launched = by_place_[place];
  launched.all.add(op.start, op.duration);
  launched.families[family].add(op.start, op.duration);
  const Nanos delay = std::max<Nanos>(op.start - end_of_launch(op), 0);
  delay_.add(delay, spare_values_);
  if (before.idle > cut_away && op.launch.start >= before.start) latency_.add(delay, spare_values_);
  return cut_away;
}

void GpuFiguresBuilder::add_to_queue(const GpuOp& op) {
  auto& [row, busy_until] = queues_[op.queue];
  const Nanos launched = op.launch.thread != 0 ? end_of_launch(op) : op.start;
  queue_waits_.add(op, row.operations == 0 ? launched : std::max(launched, busy_until));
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
    idle_[{0, length < short_gap ? idle::launch_gap : idle::unknown}].add(pause.start, pause.idle);
    return 0;
  }

  const Nanos launched = std::clamp(end_of_launch(op), pause.start, op.start);
  // This device is idle, so what it still waits for runs on another.
  const Nanos released =
      op.awaited_id != 0 ? std::clamp(op.awaited_end, launched, op.start) : launched;
  const Nanos rest = op.start - released;
  const bool is_short = rest < (launched > pause.start ? long_gap : short_gap);
  // What kept it waiting may have run for all of the pause.
  if (!is_short && history_.is_cut()) return length;
  const Nanos cut_away = explain_host(op.launch.thread, pause.start, launched);
  if (released > launched) idle_[{0, idle::other_gpu}].add(launched, released - launched);
  // Until its first kernel a device may be loading code, or finishing work from before the trace.
  if (!is_short && !working_.contains(catalog_.queues.at(op.queue).device)) return cut_away + rest;
  // A frame's work waits on the device for its image of the swapchain.
  const std::string_view delay = presents_ ? idle::display : idle::queued;
  if (rest > 0) idle_[{0, is_short ? idle::launch_gap : delay}].add(released, rest);
  return cut_away;
}

// Empty for a stay that the host might have done ahead.
std::string_view GpuFiguresBuilder::own_cause_of(const History::Stay& stay) const {
  const Place& place = history_.places[stay.place];
  if (start_up_.includes(stay, place)) return idle::start_up;
  if (place.role == Role::build) return idle::compilation;
  if (place.role == Role::allocation) return idle::allocator;
  return presents_ && waits_for_display(history_.places.names[place.name]) ? idle::display : "";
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
    // A thread that stays so long in a wait that is over has lost its processor to the device.
    const bool is_displaced = runs_on_cpus_ && place.role == Role::wait && time >= long_gap;
    if ((history_.is_cut() && stay.place == 0) || is_displaced) {
      cut_away += std::exchange(time, 0);
    } else if (const std::string_view own = own_cause_of(stay); !own.empty()) {
      cause = own;
    } else {
      const Nanos lost = std::min(time, lead - lost_to_wait);
      lost_to_wait += lost;
      time -= lost;
      if (place.role == Role::wait) cause = idle::synchronisation;
    }
    if (time > 0) add_idle({stay.end - time, stay.end, stay.place, stay.thread}, cause);
  });
  if (lost_to_wait > 0) idle_[{wait.place, idle::synchronisation}].add(wait.start, lost_to_wait);
  return cut_away;
}

void GpuFiguresBuilder::add_idle(const History::Stay& stay, std::string_view cause) {
  if (cause != idle::host || stay.end - stay.start < many_slices) {
    idle_[{stay.place, cause}].add(stay.start, stay.end - stay.start);
  } else if (early_stalls_.size() < most_early_stalls) {
    early_stalls_.push_back(stay);
  } else {
    add_stall(stay, false);
  }
}

void GpuFiguresBuilder::add_stall(const History::Stay& stall, bool is_start_up) {
  idle_[{stall.place, is_start_up ? idle::start_up : idle::host}].add(stall.start,
                                                                      stall.end - stall.start);
  if (!is_start_up) add_to(long_stalls_, stall.end - stall.start);
}

void GpuFiguresBuilder::add_outside(GpuFigures& figures) {
  if (first_launcher_ == 0) return;
  const Thread& launcher = catalog_.threads.at(first_launcher_);
  figures.certain_stalls =
      std::max(sum_of(figures.idle, idle::host).time - preempted_[{launcher.process, launcher.tid}],
               long_stalls_);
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
    if (const auto small = launched.families.find(Family::elementwise);
        small != launched.families.end())
      add(figures.elementwise_sources, place.module != 0 ? place.module : inner, small->second);
    if (!names[place.shapes].empty())
      figures.by_shape.push_back(
          {"", names[place.operation] + " " + names[place.shapes], launched.all});
  }
}

// A line with less than a third would mislead.
void GpuFiguresBuilder::add_line(GpuFigures& figures, std::string_view kind,
                                 const std::map<uint32_t, Sum>& by_place) const {
  std::map<std::pair<uint32_t, uint32_t>, Nanos> by_line;
  Nanos all = 0;
  Nanos most = 0;
  uint32_t best = 0;
  for (const auto& [number, sum] : by_place) {
    const Place& place = history_.places[number];
    add_to(all, sum.time);
    Nanos& time = by_line[{place.line, place.function}];
    add_to(time, sum.time);
    if (time > most) std::tie(most, best) = std::pair(time, number);
  }
  if (most >= all / 3) figures.lines.push_back({kind, history_.places.code_of(best)});
}

void GpuFiguresBuilder::add_lines(GpuFigures& figures) const {
  std::map<std::string_view, std::map<uint32_t, Sum>> by_kind;
  for (const auto& [key, sum] : idle_) by_kind[key.second][key.first] = sum;
  for (const auto& [place, launched] : by_place_) {
    for (const auto& [family, sum] : launched.families) by_kind[name_of(family)][place] = sum;
  }
  for (const auto& [kind, by_place] : by_kind) add_line(figures, kind, by_place);
}

void GpuFiguresBuilder::add_outliers(GpuFigures& figures) {
  // On CPUs, any operation may lose a few of the scheduler's slices.
  const Nanos shortest = runs_on_cpus_ ? many_slices : 1'000'000;
  std::map<uint32_t, Sum> by_place;
  for (const auto& [name, named] : by_name_) {
    if (name == other_names) continue;
    if (OutlierRow row = named.outliers.row(name, shortest, by_place); row.excess.count > 0)
      figures.outliers.push_back(std::move(row));
  }
  std::ranges::sort(figures.outliers, std::greater(),
                    [](const OutlierRow& row) { return std::tie(row.excess.time, row.name); });
  add_line(figures, "outliers", by_place);
}

GpuFigures GpuFiguresBuilder::finish(const Pursuit* pursuit) {
  // PyTorch imports for seconds after a model has been copied to the GPU.
  for (const History::Stay& stall : early_stalls_) {
    add_stall(stall,
              pursuit != nullptr && pursuit->mostly_starts_up(catalog_.threads.at(stall.thread).tid,
                                                              {stall.start, stall.end}));
  }
  GpuFigures figures = {.launch_delay = delay_.spread(), .launch_latency = latency_.spread()};
  for (const auto& [key, sum] : idle_) {
    const auto [place, cause] = key;
    const bool is_on_host = cause != idle::launch_gap && cause != idle::queued &&
                            cause != idle::other_gpu && cause != idle::unknown &&
                            (cause != idle::display || place != 0);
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
  figures.runs_on_cpus = runs_on_cpus_;
  figures.queue_waits = queue_waits_.rows();
  figures.are_lines_estimated = launch_places_.has_estimated();
  add_outside(figures);
  add_launches(figures);
  add_outliers(figures);
  add_lines(figures);
  for (auto* rows :
       {&figures.idle, &figures.outside, &figures.families, &figures.by_zone, &figures.by_operator,
        &figures.by_module, &figures.by_shape, &figures.by_line, &figures.elementwise_sources}) {
    merge_and_sort(*rows);
  }
  return figures;
}

}  // namespace skein::questions
