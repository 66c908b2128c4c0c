#include "formats/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "base/error.hpp"
#include "model/timeless.hpp"

namespace skein {
namespace {

constexpr size_t whole_trace = 0;
constexpr size_t after_all_threads = std::numeric_limits<size_t>::max();

bool is_usable(int64_t id) {
  return id > 0 && id < first_invented_id;
}

template <class Entity>
std::vector<const Entity*> by_start(const EntityTable<Entity>& table) {
  std::vector<const Entity*> sorted;
  for (const Entity& entity : table) sorted.push_back(&entity);
  std::ranges::stable_sort(sorted, {}, &Entity::start);
  return sorted;
}

std::string or_else(const std::string& name, std::string_view fallback) {
  return name.empty() ? std::string(fallback) : name;
}

std::string lane_name(const std::string& band, size_t lane) {
  return lane == 0 ? band : fmt::format("{} #{}", band, lane + 1);
}

// The name of a row that a program hands on to the one that it executes.
void add_successor(std::string& name, const std::string& successor) {
  if (!successor.empty() && name != successor) name += " → " + successor;
}

}  // namespace

Layout::Layout(const Catalog& catalog) : catalog_(catalog) {
  if (is_timeless(catalog))
    throw Error("the profile has no times, and this format is a timeline",
                "export it as .svg, .folded or .pprof");
  groups_.push_back({next_id_++, "whole trace"});
  add_processes();
  add_threads();
  first_device_group_ = groups_.size();
  for (const Device& device : catalog.devices) {
    const std::string api = device.api.empty() ? "" : " (" + device.api + ")";
    groups_.push_back({next_id_++, or_else(device.name, "GPU") + api});
  }
}

// A pid belongs to the first process that has it, and passes on only through exec.
void Layout::add_processes() {
  group_of_process_.resize(catalog_.processes.size());
  const auto group_of = [&](const Process& process) -> size_t& {
    return group_of_process_[catalog_.processes.index_of(process.key)];
  };
  std::unordered_map<int64_t, const Process*> holders;
  for (const Process* process : by_start(catalog_.processes)) {
    const Process*& holder = holders[process->pid];
    if (holder != nullptr && holder->ending == Ending::exec && holder->end <= process->start) {
      group_of(*process) = group_of(*holder);
      add_successor(groups_[group_of(*holder)].name, process->name);
      holder = process;
      continue;
    }
    group_of(*process) = groups_.size();
    const std::string name = or_else(process->name, "process");
    if (holder == nullptr && is_usable(process->pid)) {
      groups_.push_back({static_cast<uint32_t>(process->pid), name});
      holder = process;
    } else {
      groups_.push_back({next_id_++, fmt::format("{} (pid {})", name, process->pid)});
    }
  }
}

// The same goes for a tid within its pid.
void Layout::add_threads() {
  next_owner_ = catalog_.threads.size();
  owner_of_thread_.resize(catalog_.threads.size());
  std::map<std::tuple<size_t, int64_t>, const Thread*> holders;
  for (const Thread* thread : by_start(catalog_.threads)) {
    const size_t index = catalog_.threads.index_of(thread->key);
    const size_t group = group_of_process_[catalog_.processes.index_of(thread->process)];
    const Thread*& holder = holders[{group, thread->tid}];
    const bool inherits =
        holder != nullptr && holder->process != thread->process && holder->end <= thread->start;
    const size_t owner =
        inherits ? owner_of_thread_[catalog_.threads.index_of(holder->key)] : index;
    owner_of_thread_[index] = owner;
    owner_in_process_.try_emplace({thread->process, thread->tid}, owner);
    owner_in_group_.try_emplace({group, thread->tid}, owner);

    Band& band = groups_[group].bands[{owner, Kind::thread}];
    const std::string name = or_else(thread->name, "thread");
    if (inherits) {
      add_successor(band.name, thread->name);
      holder = thread;
    } else if (holder == nullptr && is_usable(thread->tid)) {
      band = {.name = name, .tids = {static_cast<uint32_t>(thread->tid)}};
      holder = thread;
    } else {
      band = {.name = fmt::format("{} (tid {})", name, thread->tid), .tids = {next_id_++}};
    }
  }
}

void Layout::use(Group& group) {
  if (std::exchange(group.used, true)) return;
  const auto index = static_cast<size_t>(&group - groups_.data());
  announce_({{group.pid}, group.name, index != whole_trace && index < first_device_group_});
}

Layout::Group& Layout::use_group_of(const Process& process) {
  Group& group = groups_[group_of_process_[catalog_.processes.index_of(process.key)]];
  use(group);
  return group;
}

Row Layout::row_of(Key thread) {
  return row_in(use_group_of(thread), owner_of_thread_[catalog_.threads.index_of(thread)]);
}

Row Layout::row_of(Key process, int64_t tid) {
  return row_in(use_group_of(catalog_.processes.at(process)), owner_of(process, tid));
}

size_t Layout::owner_of(Key process, int64_t tid) {
  if (const auto known = owner_in_process_.find({process, tid}); known != owner_in_process_.end())
    return known->second;
  const size_t group = group_of_process_[catalog_.processes.index_of(process)];
  const auto [place, is_new] = owner_in_group_.try_emplace({group, tid}, next_owner_);
  if (is_new) {
    groups_[group].bands[{next_owner_++, Kind::thread}] = {
        .name = "thread", .tids = {is_usable(tid) ? static_cast<uint32_t>(tid) : next_id_++}};
  }
  return owner_in_process_[{process, tid}] = place->second;
}

size_t Layout::note_thread(Key process, int64_t tid, std::string_view name) {
  const size_t owner = owner_of(process, tid);
  if (owner >= catalog_.threads.size() && !name.empty()) {
    Group& group = groups_[group_of_process_[catalog_.processes.index_of(process)]];
    group.bands.at({owner, Kind::thread}).name = name;
  }
  return owner;
}

Row Layout::row_in(Group& group, size_t owner) {
  Band& band = group.bands.at({owner, Kind::thread});
  const Row row = {group.pid, band.tids.front()};
  if (!std::exchange(band.used, true)) announce_({row, band.name, true});
  return row;
}

Row Layout::process_of(Key thread) {
  return {use_group_of(thread).pid};
}

Row Layout::process_of(const CounterSample& sample) {
  return {use_group_of(catalog_.process_of(sample)).pid};
}

Row Layout::place(const AsyncZone& zone) {
  Group& group = use_group_of(zone.thread);
  Band& band = group.bands[{after_all_threads, Kind::async}];
  if (!band.used) band.name = "async zones";
  return place_on(group, band, zone.start, zone.duration);
}

Row Layout::place(const Request& request) {
  Group& group = use_group_of(request.thread);
  Band& band = group.bands[{after_all_threads, Kind::requests}];
  if (!band.used) band.name = "requests";
  return place_on(group, band, request.start, request.duration);
}

Row Layout::place(const GpuOp& op) {
  if (op.kind == GpuOpKind::copy || op.kind == GpuOpKind::fill) {
    return place_on_queue(op.queue, Kind::copies, " copies", op.start, op.duration);
  }
  return place_on_queue(op.queue, Kind::ops, "", op.start, op.duration);
}

Row Layout::place(const GpuRange& range) {
  switch (range.kind) {
    case GpuRangeKind::submit:
      return place_on_queue(range.queue, Kind::submits, " submits", range.start, range.duration);
    case GpuRangeKind::label:
    case GpuRangeKind::fault:
      return place_on_queue(range.queue, Kind::labels, " labels", range.start, range.duration);
    default:
      return place_on_queue(range.queue, Kind::zones, " zones", range.start, range.duration);
  }
}

Row Layout::place(const Gap& gap) {
  const bool everywhere = gap.thread == 0;
  Group& group = everywhere ? groups_[whole_trace] : use_group_of(gap.thread);
  const size_t owner = everywhere ? 0 : owner_of_thread_[catalog_.threads.index_of(gap.thread)];
  Band& band = group.bands[{owner, Kind::gaps}];
  if (!band.used) {
    band.name = everywhere ? "gaps" : group.bands.at({owner, Kind::thread}).name + " gaps";
  }
  return place_on(group, band, gap.start, gap.duration);
}

Row Layout::place(const CpuWait& wait) {
  Group& group = use_group_of(catalog_.processes.at(wait.process));
  const size_t owner = owner_of(wait.process, wait.tid);
  Band& band = group.bands[{owner, Kind::waits}];
  if (!band.used)
    band.name = fmt::format("{} {} waits", group.bands.at({owner, Kind::thread}).name, wait.tid);
  return place_on(group, band, wait.start, wait.duration);
}

Row Layout::place_on_queue(Key queue, Kind kind, std::string_view suffix, Nanos start,
                           Nanos duration) {
  const Queue& own = catalog_.queues.at(queue);
  Group& group = groups_[first_device_group_ + catalog_.devices.index_of(own.device)];
  Band& band = group.bands[{catalog_.queues.index_of(queue), kind}];
  if (!band.used) {
    const bool shared =
        std::any_of(catalog_.queues.begin(), catalog_.queues.end(), [&](const Queue& other) {
          return other.device == own.device && other.process != own.process;
        });
    if (shared && own.process != 0) {
      const Process& process = catalog_.processes.at(own.process);
      band.name = fmt::format("{} {}: ", or_else(process.name, "process"), process.pid);
    }
    band.name += or_else(own.name, "queue");
    const auto namesakes =
        std::count_if(catalog_.queues.begin(), catalog_.queues.end(), [&](const Queue& other) {
          return &other < &own && std::tie(other.device, other.process, other.name) ==
                                      std::tie(own.device, own.process, own.name);
        });
    if (namesakes > 0) band.name += fmt::format(" ({})", namesakes + 1);
    band.name += suffix;
  }
  return place_on(group, band, start, duration);
}

Row Layout::place_on(Group& group, Band& band, Nanos start, Nanos duration) {
  use(group);
  band.used = true;
  const std::optional<uint32_t> lane = band.lanes.place(start, duration);
  if (!lane) return {group.pid};
  if (*lane == band.tids.size()) {
    band.tids.push_back(next_id_++);
    announce_({{group.pid, band.tids.back()}, lane_name(band.name, *lane)});
  }
  return {group.pid, band.tids[*lane]};
}

std::vector<NamedRow> Layout::used_rows() const {
  std::vector<NamedRow> rows;
  for (const Group& group : groups_) {
    if (!group.used) continue;
    rows.push_back({{group.pid}, group.name});
    for (const auto& [key, band] : group.bands) {
      if (!band.used) continue;
      for (size_t lane = 0; lane < band.tids.size(); ++lane) {
        rows.push_back({{group.pid, band.tids[lane]}, lane_name(band.name, lane)});
      }
    }
  }
  return rows;
}

}  // namespace skein
