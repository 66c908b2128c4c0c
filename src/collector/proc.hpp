// What the kernel tells about other processes.
#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <vector>

#include "model/entities.hpp"

namespace skein::collector {

// A process that has joined a session has a mapping with this in its path.
constexpr std::string_view buffers_ending = ".live/buffers";

bool is_zombie_child(int64_t pid);
// False for a child of this process: waitpid() will tell more.
bool has_ended_elsewhere(int64_t pid);

// As waitpid() gives it to the parent. None unless the process is a zombie of this user.
std::optional<int> wait_status_of_zombie(int64_t pid);

// As far as /proc shows them.
Process describe_process(int64_t pid, Nanos now);
std::vector<int64_t> children_of(int64_t pid);
std::vector<int64_t> descendants_of(int64_t pid);
std::set<std::string> libraries_of(int64_t pid);  // their file names
std::optional<Nanos> cpu_time_of(int64_t pid);    // of all its threads, but not of its children
int64_t usable_processors(int64_t pid = 0);       // by that process, or else by this one
int64_t thread_count_of(int64_t pid);
int64_t resident_bytes_of(int64_t pid);
std::optional<uid_t> user_of(int64_t pid);
bool is_in_inner_namespace(int64_t pid);

// The path of a file, such as "maps", that tells of a process's memory.
std::string memory_file_of(int64_t pid, std::string_view name);
// None if its mappings cannot be read.
std::optional<bool> has_mapping(int64_t pid, std::string_view part_of_path);
// False if in doubt, as after a program has written its title over its environment.
bool was_started_without(int64_t pid, std::string_view variable);

// Those that could join a session: they were started with its address in their environment, or
// have its buffers mapped for writing, as a forked child has before its first event. Only
// processes that are younger than `owner_start`, from start_ticks_of(), are looked at.
std::vector<int64_t> holders_of_session(const std::string& address, uint64_t owner_start);

// The living processes of the pid namespaces below this one's, by the pids that they have there.
class InnerProcesses {
 public:
  InnerProcesses();

  // False if in doubt.
  [[nodiscard]] bool lacks(uint32_t pid_namespace, int64_t pid) const;

 private:
  bool is_known_ = false;
  std::set<std::pair<uint32_t, int64_t>> alive_;  // the namespace is 0 where it is hidden
};

}  // namespace skein::collector
