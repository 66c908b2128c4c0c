// The processes of a session, for as long as there is something to learn about them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "model/parcel.hpp"
#include "store/live/view.hpp"

namespace skein::store {

// News comes in any order: a short-lived process may be reaped before its threads are first seen.
class ProcessTable {
 public:
  struct Entry {
    Process process;
    uint32_t number = 0;            // in the buffers; 0 while it has not joined
    std::optional<Nanos> gone_by;   // it wrote nothing later
    bool changed = true;            // since it was last stated
    bool in_use = true;             // since the last forget_gone()
    uint32_t pid_namespace = 0;     // as in the buffers
    std::optional<Nanos> seen_end;  // it goes before what rarer looks have found
  };

  // The process of that thread. A newer one with the pid of an older one has replaced it.
  Entry& of(const ThreadView& thread, Nanos time);
  // A process of the tree that has not joined, and may never: it need not use libskein.
  void add_bystander(Process process);
  // The key for what was seen of a process from outside. With observe(), the parcel will state it.
  Key key_of(int64_t pid, Nanos time) { return holder_or_new(pid, time).process.key; }
  Key observe(int64_t pid, Nanos time);
  // The same after a fork or exec, or when it is found. A process that has joined knows better.
  // With `keeps_command`, a command that is known stays unless the name has changed.
  Key observe(const Process& described, bool keeps_command = true);
  // Takes up an entry from a stored trace; `number` as in Entry.
  void restore(const Process& process, uint32_t number);

  // Those that are not known to be gone, and whose pids mean the same to the collector.
  [[nodiscard]] std::vector<Process> running() const;
  void note_alive(int64_t pid, Nanos time);
  // It was alive at `last_seen`, and `ended` is when it was seen to end. It may be known to be gone
  // already, even by an earlier time.
  void note_seen(int64_t pid, Nanos last_seen, std::optional<Nanos> ended);
  // It ended between the two times. Without a status from waitpid(), it keeps any that it gave.
  void note_gone(int64_t pid, std::optional<int> wait_status, Nanos last_seen, Nanos time);
  // The process with that number was replaced by `next`, which has not joined, after `last_seen`.
  void note_exec(uint32_t number, Nanos last_seen, Process next);
  // 0 unless the process with that pid has joined.
  [[nodiscard]] uint32_t number_of(int64_t pid) const;
  // The same for each process of another pid namespace, by is_gone(namespace, pid).
  void look_into_namespaces(const std::function<bool(uint32_t, int64_t)>& is_gone, Nanos time);
  // For all that are running.
  void note_last_seen(Nanos time);

  void state_changed(Parcel& parcel);
  // Call between looks at the buffers.
  void forget_gone();

 private:
  Entry& add(Key key, int64_t pid, Nanos time);
  // The latest with that pid, unless it was gone before `time`.
  Entry* holder_of(int64_t pid, Nanos time);
  Entry& holder_or_new(int64_t pid, Nanos time);
  Entry& add_image(const ThreadView& thread, Nanos time, Entry* other);

  std::map<Key, Entry> entries_;
  std::unordered_map<uint32_t, Key> by_number_;
  std::unordered_map<int64_t, Key> by_pid_;
  Key last_bystander_ = Key{1} << 32;  // above every number
};

}  // namespace skein::store
