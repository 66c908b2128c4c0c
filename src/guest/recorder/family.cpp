#include "recorder/family.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "live/exclusion.hpp"
#include "live/rank.hpp"
#include "live/requests.hpp"
#include "masking/scanner.hpp"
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

// The start of a process's command line, without its secrets. It is not kept on the stack, which
// may be a coroutine's. Only the first thread of a process to join comes here.
std::string_view arguments_of(pid_t pid) {
  static std::array<char, 4097> whole;
  static std::array<char, 4096> masked;
  size_t size = 0;
  masking::mask(read_proc(pid, "cmdline", whole), masking::Text::command,
                [&](std::string_view piece) {
                  const size_t taken = std::min(piece.size(), masked.size() - size);
                  std::memcpy(masked.data() + size, piece.data(), taken);
                  size += taken;
                });
  return {masked.data(), size};
}

void announce(live::Header& header, const Membership& membership) {
  constexpr int64_t patience_ns = 100'000'000;
  const KeepErrno keep_errno;
  const bool may_wait = !header.do_not_wait && live::collector_is_at_work(header);
  header.reception.announce({membership.pid, membership.process}, may_wait ? patience_ns : 0);
}

bool send_name_to(pid_t collector) {
  const int line = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (line < 0) return false;
  const sockaddr_un address = live::exclusion_address(collector);
  const bool is_sent =
      sendto(line, program_invocation_short_name, std::strlen(program_invocation_short_name), 0,
             reinterpret_cast<const sockaddr*>(&address), sizeof address) >= 0;
  close(line);
  return is_sent;
}

}  // namespace

void describe_family(Lane& lane, const Membership& membership) {
  Payload(lane, live::Payload::process)
      .number(membership.parent_pid)
      .text(program_invocation_short_name)
      .text(arguments_of(0))
      .number(live::rank_in_environment())
      .commit_detail();

  if (membership.pid_namespace != 0) return;
  announce(lane.session().header(), membership);
  const pid_t root = lane.session().header().root_pid;
  if (membership.pid == root) return;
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
        .text(arguments_of(ancestor.pid))
        .commit_detail();
  }
}

void tell_of_exclusion() {
  const Uninterrupted uninterrupted;
  pid_t pid = getppid();
  for (int generations = 0; pid > 0 && generations < 32; ++generations) {
    const Ancestor ancestor = read_ancestor(pid);
    if (std::strcmp(ancestor.name.data(), "skein") == 0 && send_name_to(pid)) return;
    pid = ancestor.parent;
  }
}

}  // namespace skein::recorder
