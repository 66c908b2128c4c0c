#include "store/live/process_table.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <utility>

namespace skein::store {

ProcessTable::Entry& ProcessTable::of(const ThreadView& thread, Nanos time) {
  if (const auto known = by_number_.find(thread.process); known != by_number_.end()) {
    Entry& entry = entries_.at(known->second);
    entry.in_use = true;
    return entry;
  }
  Entry* other = thread.pid_namespace == 0 ? holder_of(thread.pid, time) : nullptr;
  Entry& entry = other != nullptr && other->number == 0 ? *other : add_image(thread, time, other);
  entry.number = thread.process;
  entry.pid_namespace = thread.pid_namespace;
  entry.process.name = thread.kernel_name;
  entry.process.start = std::min(entry.process.start, time);
  entry.in_use = entry.changed = true;
  by_number_[thread.process] = entry.process.key;
  return entry;
}

ProcessTable::Entry& ProcessTable::add_image(const ThreadView& thread, Nanos time, Entry* other) {
  Entry& entry = add(thread.process, thread.pid, time);
  if (other != nullptr && other->number > thread.process) {
    entry.process.ending = Ending::exec;
    entry.gone_by = time;
    return entry;
  }
  if (thread.pid_namespace == 0) by_pid_[thread.pid] = entry.process.key;
  if (other == nullptr) return entry;

  if (other->gone_by) {
    // What was learnt of the pid's end is of this image.
    entry.gone_by = other->gone_by;
    entry.process.end = std::max(time, other->process.end);
    entry.process.ending = std::exchange(other->process.ending, Ending::none);
    entry.process.status = std::exchange(other->process.status, 0);
  }
  // If it has exited, the pid was reused instead.
  if (other->process.ending == Ending::none) {
    other->process.ending = Ending::exec;
    other->process.end = time;
  }
  other->gone_by = time;
  other->changed = true;
  return entry;
}

void ProcessTable::add_bystander(Process process) {
  Entry* entry = &holder_or_new(process.pid, process.start);
  if (entry->number != 0 || !entry->process.name.empty()) return;
  entry->process.parent_pid = process.parent_pid;
  entry->process.name = std::move(process.name);
  entry->process.command = std::move(process.command);
  entry->process.properties = std::move(process.properties);
  entry->process.start = std::min(entry->process.start, process.start);
  entry->changed = true;
}

Key ProcessTable::observe(int64_t pid, Nanos time) {
  Entry* entry = &holder_or_new(pid, time);
  entry->changed = true;
  if (entry->number == 0) entry->process.start = std::min(entry->process.start, time);
  if (entry->process.ending == Ending::none || entry->process.ending == Ending::unknown)
    entry->process.end = std::max(entry->process.end, time);
  return entry->process.key;
}

Key ProcessTable::observe(const Process& described, bool keeps_command) {
  const Key key = observe(described.pid, described.start);
  if (Entry& entry = entries_.at(key); entry.number == 0) {
    Process& process = entry.process;
    if (process.parent_pid == 0) process.parent_pid = described.parent_pid;
    // The kernel cuts a name short, and has no command for a process that is gone.
    if (!process.name.starts_with(described.name))
      std::tie(process.name, process.command) = std::tie(described.name, described.command);
    if (process.command.empty() || (!keeps_command && !described.command.empty()))
      process.command = described.command;
  }
  return key;
}

void ProcessTable::restore(const Process& process, uint32_t number) {
  entries_[process.key] = {process, number, std::nullopt, false};
  if (number != 0) by_number_[number] = process.key;
  if (process.ending == Ending::none) by_pid_[process.pid] = process.key;
  last_bystander_ = std::max(last_bystander_, process.key);
}

std::vector<Process> ProcessTable::running() const {
  std::vector<Process> processes;
  for (const auto& [pid, key] : by_pid_) {
    if (const Entry& entry = entries_.at(key); !entry.gone_by) processes.push_back(entry.process);
  }
  return processes;
}

void ProcessTable::note_alive(int64_t pid, Nanos time) {
  Entry* entry = holder_of(pid, time);
  if (entry != nullptr && entry->process.ending == Ending::none) entry->process.end = time;
}

void ProcessTable::note_seen(int64_t pid, Nanos last_seen, std::optional<Nanos> ended) {
  Entry* entry = holder_of(pid, last_seen);
  if (entry == nullptr) return;
  // Two threads notice an end, in either order. The first is nearer to the truth.
  if (ended) entry->seen_end = std::min(*ended, entry->gone_by.value_or(*ended));
  observe(pid, entry->seen_end.value_or(last_seen));
}

void ProcessTable::note_gone(int64_t pid, std::optional<int> wait_status, Nanos last_seen,
                             Nanos time) {
  // Its parent may have left it a zombie, and then left it to the collector.
  const auto known = by_pid_.find(pid);
  Entry* entry = known == by_pid_.end() ? nullptr : &entries_.at(known->second);
  if (entry == nullptr) entry = &add(by_pid_[pid] = ++last_bystander_, pid, time);

  entry->changed = entry->in_use = true;
  Process& process = entry->process;
  if (!entry->gone_by && (wait_status || process.ending == Ending::none))
    process.end = std::max(process.end, last_seen);
  if (wait_status) {
    const bool exited = WIFEXITED(*wait_status);
    process.ending = exited ? Ending::exited : Ending::signaled;
    process.status = exited ? WEXITSTATUS(*wait_status) : WTERMSIG(*wait_status);
  } else if (process.ending == Ending::none) {
    process.ending = Ending::unknown;
  }
  entry->gone_by = time;
}

void ProcessTable::note_exec(uint32_t number, Nanos last_seen, Process next) {
  const auto known = by_number_.find(number);
  if (known == by_number_.end()) return;
  Entry& old = entries_.at(known->second);
  if (old.process.ending == Ending::exec) return;

  // What was learnt of the pid's end is of the new image.
  next.key = by_pid_[next.pid] = ++last_bystander_;
  next.parent_pid = old.process.parent_pid != 0 ? old.process.parent_pid : next.parent_pid;
  next.properties = old.process.properties;
  next.ending = std::exchange(old.process.ending, Ending::exec);
  next.status = std::exchange(old.process.status, 0);
  next.end = std::max(next.end, std::exchange(old.process.end, last_seen));
  const std::optional<Nanos> gone_by = std::exchange(old.gone_by, next.start);
  old.changed = true;
  entries_[last_bystander_] = {std::move(next), 0, gone_by};
}

uint32_t ProcessTable::number_of(int64_t pid) const {
  const auto known = by_pid_.find(pid);
  return known == by_pid_.end() ? 0 : entries_.at(known->second).number;
}

void ProcessTable::look_into_namespaces(const std::function<bool(uint32_t, int64_t)>& is_gone,
                                        Nanos time) {
  for (auto& [key, entry] : entries_) {
    if (entry.pid_namespace == 0 || entry.gone_by) continue;
    Process& process = entry.process;
    if (is_gone(entry.pid_namespace, process.pid)) {
      if (process.ending == Ending::none) process.ending = Ending::unknown;
      entry.gone_by = time;
      entry.changed = entry.in_use = true;
    } else if (process.ending == Ending::none) {
      process.end = std::max(process.end, time);
    }
  }
}

void ProcessTable::note_last_seen(Nanos time) {
  for (auto& [key, entry] : entries_) {
    if (entry.process.ending != Ending::none) continue;
    entry.process.end = std::max(entry.process.end, time);
    entry.changed = true;
  }
}

void ProcessTable::state_changed(Parcel& parcel) {
  for (auto& [key, entry] : entries_) {
    // One that has joined may have events that are later, by the error of its clock.
    if (entry.seen_end && entry.number == 0)
      entry.process.end = std::max(*entry.seen_end, entry.process.start);
    // Of a stranger that was merely reaped there is nothing to tell.
    const bool is_described = entry.number != 0 || !entry.process.name.empty();
    if (std::exchange(entry.changed, false) && is_described)
      parcel.processes.push_back(entry.process);
  }
}

// One look late, because a thread that joined as its process went may have been overlooked.
void ProcessTable::forget_gone() {
  for (auto place = entries_.begin(); place != entries_.end();) {
    Entry& entry = place->second;
    if (std::exchange(entry.in_use, false) || !entry.gone_by || entry.changed) {
      ++place;
      continue;
    }
    const auto holder = by_pid_.find(entry.process.pid);
    if (holder != by_pid_.end() && holder->second == place->first) by_pid_.erase(holder);
    by_number_.erase(entry.number);
    place = entries_.erase(place);
  }
}

ProcessTable::Entry& ProcessTable::add(Key key, int64_t pid, Nanos time) {
  return entries_[key] = {{.key = key, .pid = pid, .start = time, .end = time}};
}

ProcessTable::Entry& ProcessTable::holder_or_new(int64_t pid, Nanos time) {
  Entry* entry = holder_of(pid, time);
  return entry != nullptr ? *entry : add(by_pid_[pid] = ++last_bystander_, pid, time);
}

ProcessTable::Entry* ProcessTable::holder_of(int64_t pid, Nanos time) {
  const auto known = by_pid_.find(pid);
  if (known == by_pid_.end()) return nullptr;
  Entry& entry = entries_.at(known->second);
  return entry.gone_by && *entry.gone_by < time ? nullptr : &entry;
}

}  // namespace skein::store
