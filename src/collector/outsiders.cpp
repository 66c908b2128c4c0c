#include "collector/outsiders.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "base/error.hpp"
#include "collector/proc.hpp"
#include "collector/source_watch.hpp"
#include "live/exclusion.hpp"
#include "live/layout.hpp"

namespace skein::collector {

Outsiders::Outsiders(bool records_heap)
    : records_heap_(records_heap),
      socket_(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "a socket") {
  const sockaddr_un address = live::exclusion_address(getpid());
  const int on = 1;
  if (!socket_.is_open() ||
      setsockopt(socket_.descriptor(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0 ||
      bind(socket_.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    socket_ = File();
}

void Outsiders::take_messages(Findings& findings) {
  // Anyone may send, so they must not keep the collector from its work.
  for (int taken = 0; socket_.is_open() && taken < 1000; ++taken) {
    std::array<char, 64> name{};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
    iovec text = {name.data(), name.size()};
    msghdr message = {.msg_iov = &text,
                      .msg_iovlen = 1,
                      .msg_control = control.data(),
                      .msg_controllen = control.size()};
    const ssize_t size = recvmsg(socket_.descriptor(), &message, MSG_CMSG_CLOEXEC);
    if (size < 0) return;
    ucred sender{};
    std::memcpy(&sender, &control[CMSG_LEN(0)], sizeof sender);
    count(sender.pid, {name.data(), static_cast<size_t>(size)}, sender.uid != getuid(), findings);
  }
}

void Outsiders::look_at(const Process& process, Findings& findings) {
  if (counted_.contains(process.pid)) return void(next_counted_.insert(process.pid));
  const bool is_other_user = user_of(process.pid).value_or(geteuid()) != geteuid();
  if (!is_missed(process.pid, is_other_user)) return;
  // One that is in the middle of an exec looks the same for a moment.
  if (suspects_.contains(process.pid)) count(process.pid, process.name, is_other_user, findings);
  next_suspects_.insert(process.pid);
}

void Outsiders::end_round() {
  counted_ = std::exchange(next_counted_, {});
  suspects_ = std::exchange(next_suspects_, {});
}

bool Outsiders::is_missed(int64_t pid, bool is_other_user) const {
  if (!is_other_user && !was_started_without(pid, live::session_variable)) return false;
  const std::optional<bool> has_session = has_mapping(pid, buffers_ending);
  if (!has_session) return is_other_user && resident_bytes_of(pid) != 0;
  return !*has_session &&
         (records_heap_ || std::ranges::any_of(libraries_of(pid), calls_for_skein));
}

void Outsiders::count(int64_t pid, std::string_view name, bool is_other_user, Findings& findings) {
  if (counted_.size() < 100'000 && !counted_.insert(pid).second) return;
  next_counted_.insert(pid);
  findings.add(
      "process_not_recorded", 1,
      fmt::format("{} recorded nothing, since {}.", in_quotes(name),
                  is_other_user
                      ? "it ran as another user; run `skein record` as that user"
                      : "it was started without Skein's variables, as by `env -i`, or could not "
                        "open the live buffers; pass the environment on, or give it a `skein "
                        "record` of its own"));
}

}  // namespace skein::collector
