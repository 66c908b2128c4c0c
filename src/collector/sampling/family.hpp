// The processes that are being watched, as far as a wait may lead from one to another.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

namespace skein::collector {

struct Relative {
  int64_t parent_pid = 0;
  std::string name;
  // From the id by which the process knows each of its threads to the id that we know it by. They
  // differ for a process in a container.
  std::unordered_map<int64_t, int64_t> tids;
};

using Family = std::map<int64_t, Relative>;

// The thread that the process `pid` means by `id`: one of its own, or of a child, a sibling or its
// parent. Zero if there is none.
inline int64_t thread_meant(const Family& family, int64_t pid, int64_t id) {
  const Relative& own = family.at(pid);
  if (const auto found = own.tids.find(id); found != own.tids.end()) return found->second;
  for (const auto& [other_pid, other] : family) {
    const bool is_near = other.parent_pid == pid || other.parent_pid == own.parent_pid ||
                         other_pid == own.parent_pid;
    if (const auto found = other.tids.find(id); is_near && found != other.tids.end())
      return found->second;
  }
  return 0;
}

}  // namespace skein::collector
