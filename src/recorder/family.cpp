#include "recorder/family.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "live/rank.hpp"
#include "recorder/guards.hpp"
#include "recorder/payload.hpp"

namespace skein::recorder {
namespace {

// The start of /proc/PROCESS/NAME, where the pid 0 is this process. A NUL follows it.
std::string_view read_proc(pid_t pid, const char* name, std::span<char> buffer) {
  const Uninterrupted uninterrupted;
  std::array<char, 48> path{};
  if (pid == 0) {
    std::snprintf(path.data(), path.size(), "/proc/self/%s", name);
  } else {
    std::snprintf(path.data(), path.size(), "/proc/%d/%s", pid, name);
  }
  size_t size = 0;
  if (const int file = open(path.data(), O_RDONLY | O_CLOEXEC); file >= 0) {
    size = std::max<ssize_t>(read(file, buffer.data(), buffer.size() - 1), 0);
    close(file);
  }
  buffer[size] = '\0';
  return {buffer.data(), size};
}

struct Ancestor {
  pid_t pid;
  pid_t parent;
  std::array<char, 16> name;
};

// From "PID (NAME) STATE PARENT ...", where the name may hold anything.
Ancestor read_ancestor(pid_t pid) {
  std::array<char, 96> buffer{};
  const std::string_view status = read_proc(pid, "stat", buffer);
  const size_t open = status.find('(');
  const size_t close = status.rfind(')');
  Ancestor ancestor = {pid};
  if (close == std::string_view::npos || open > close || close + 4 > status.size()) return ancestor;
  std::memcpy(ancestor.name.data(), &status[open + 1],
              std::min(close - open - 1, ancestor.name.size() - 1));
  ancestor.parent = static_cast<pid_t>(std::strtol(&status[close + 3], nullptr, 10));
  return ancestor;
}

}  // namespace

void describe_family(Lane& lane, const Membership& membership) {
  std::array<char, 4097> arguments{};
  Payload(lane, live::Payload::process)
      .number(membership.parent_pid)
      .text(program_invocation_short_name)
      .text(read_proc(0, "cmdline", arguments))
      .number(live::rank_in_environment())
      .commit_detail();

  const pid_t root = lane.session().header().root_pid;
  if (membership.pid_namespace != 0 || membership.pid == root) return;
  std::array<Ancestor, 16> chain{};
  size_t length = 0;
  for (pid_t pid = membership.parent_pid; pid != root; pid = chain[length++].parent) {
    // An orphan's adopters are not of the tree.
    if (pid <= 1 || length == chain.size()) return;
    chain[length] = read_ancestor(pid);
  }
  while (length > 0) {
    const Ancestor& ancestor = chain[--length];
    Payload(lane, live::Payload::bystander)
        .number(ancestor.pid)
        .number(ancestor.parent)
        .text(ancestor.name.data())
        .text(read_proc(ancestor.pid, "cmdline", arguments))
        .commit_detail();
  }
}

}  // namespace skein::recorder
