#include "collector/sampling/descriptors.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "base/proc_files.hpp"
#include "collector/sampling/thread_files.hpp"
#include "live/clock.hpp"
#include "model/words.hpp"

namespace skein::collector {
namespace {

constexpr size_t most_remembered = 20'000;

std::string target_of(const std::string& link) {
  std::array<char, 1024> room;
  return {room.data(), static_cast<size_t>(
                           std::max<ssize_t>(readlink(link.c_str(), room.data(), room.size()), 0))};
}

// The link has the permissions that the file was opened with.
bool is_for_reading(const std::string& link) {
  struct stat status {};
  return lstat(link.c_str(), &status) == 0 && (status.st_mode & S_IWUSR) == 0;
}

// It asks no server, which may be what the thread is waiting for.
mode_t type_of(const std::string& link) {
  struct statx status {};
  statx(AT_FDCWD, link.c_str(), AT_STATX_DONT_SYNC, STATX_TYPE, &status);
  return status.stx_mode & S_IFMT;
}

std::vector<std::string_view> split_at(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    if (end > 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

// From the kernel's "0100007F:18EB", in which each word of the address is in the host's order.
std::string endpoint_of(std::string_view text) {
  const auto number = [](std::string_view digits) {
    return static_cast<uint32_t>(std::strtoul(std::string(digits).c_str(), nullptr, 16));
  };
  const size_t colon = text.find(':');
  if (colon != 8 && colon != 32) return "";
  std::array<uint32_t, 4> words{};
  for (size_t i = 0; i < colon / 8; ++i) words.at(i) = number(text.substr(8 * i, 8));
  std::array<char, INET6_ADDRSTRLEN> address{};
  inet_ntop(colon == 8 ? AF_INET : AF_INET6, words.data(), address.data(), address.size());
  return fmt::format(fmt::runtime(colon == 8 ? "{}:{}" : "[{}]:{}"), address.data(),
                     number(text.substr(colon + 1)));
}

// The columns are those of /proc/net/tcp and udp, or of /proc/net/unix.
void read_sockets(const std::string& path, std::unordered_map<uint64_t, std::string>& sockets) {
  const bool is_unix = path.ends_with("unix");
  const std::string table = kernel_text(path);
  for (const std::string_view line : split_at(table, '\n')) {
    std::vector<std::string_view> cells = split_at(line, ' ');
    if (cells.size() < (is_unix ? 8 : 10)) continue;
    const uint64_t inode = take_number(cells[is_unix ? 6 : 9]).value_or(0);
    if (inode == 0) continue;
    if (is_unix) {
      sockets[inode] = std::string(cells[7].data(), line.data() + line.size());
    } else {
      const bool listens = cells[2].ends_with(":0000");
      sockets[inode] = listens ? "listening on " + endpoint_of(cells[1]) : endpoint_of(cells[2]);
    }
  }
}

WaitReason reason_for_file(const std::string& link, std::string_view target) {
  using enum WaitReason;
  if (has_any(target,
              {"/dev/nvidia", "/dev/dri/", "/dev/kfd", "/dev/dxg", ":sync_file", "/dmabuf:"}))
    return gpu;
  if (target.starts_with("anon_inode:") || target.starts_with("pidfd:")) {
    if (has_any(target, {"pidfd"})) return child;
    if (has_any(target, {"timerfd"})) return sleep;
    return has_any(target, {"eventfd"}) ? condition : other;
  }
  const mode_t type = type_of(link);
  if (type == S_IFIFO) return pipe;
  return type == S_IFREG || type == S_IFDIR || type == S_IFBLK ? disk : other;
}

// Does the work, unless it has lately taken more than its small share of the time.
bool search(Nanos& debt_until, auto&& work) {
  constexpr Nanos rest_per_search = 200;
  constexpr Nanos allowed_debt = 3'000'000'000;
  const Nanos now = live::monotonic_ns();
  if (debt_until > now + allowed_debt) return false;
  const Nanos before = own_cpu_time();
  work();
  debt_until = std::max(debt_until, now) + rest_per_search * (own_cpu_time() - before);
  return true;
}

}  // namespace

Blockage Descriptors::describe(const Task& task, int64_t descriptor) {
  const std::string link = fmt::format("/proc/{}/fd/{}", task.tid, descriptor);
  const std::string target = target_of(link);
  if (target.empty()) return {};
  if (std::string_view rest = target; rest.starts_with("socket:[")) {
    rest.remove_prefix(rest.find('[') + 1);
    return {WaitReason::network, name_socket(link, task.pid, take_number(rest).value_or(0))};
  }
  const WaitReason reason = reason_for_file(link, target);
  return reason == WaitReason::pipe ? describe_pipe(task, link, target) : Blockage{reason, target};
}

Blockage Descriptors::describe(const Task& task, std::span<const int64_t> descriptors) {
  using enum WaitReason;
  if (descriptors.empty()) return {sleep};
  // An event loop also has a pipe or an eventfd with which to wake itself.
  constexpr std::array by_interest = {network, gpu,       pipe,  child,  disk,
                                      other,   condition, sleep, unknown};
  const auto rank = [&](const Blockage& each) {
    return std::ranges::find(by_interest, each.reason);
  };
  // Or it has a pair of sockets for that, as asyncio's does.
  const auto is_nameless = [](const Blockage& each) { return each.object.starts_with("UNIX"); };
  Blockage best;
  for (const int64_t descriptor : descriptors) {
    Blockage next = describe(task, descriptor);
    if (rank(next) < rank(best) || (next.reason == network && is_nameless(best))) {
      best = std::move(next);
    } else if (next.reason == best.reason && next.object != best.object && !is_nameless(next)) {
      best = {best.reason, best.reason == network ? "several sockets" : "several descriptors"};
    }
  }
  return best;
}

std::string Descriptors::name_socket(const std::string& link, int64_t pid, uint64_t inode) {
  if (const auto known = sockets_.find(inode); known != sockets_.end()) return known->second;
  std::array<char, 32> room{};
  getxattr(link.c_str(), "system.sockprotoname", room.data(), room.size() - 1);
  const std::string protocol = room.data();
  static const std::map<std::string, std::string> tables = {
      {"TCP", "tcp"},    {"TCPv6", "tcp6"},       {"UDP", "udp"},
      {"UDPv6", "udp6"}, {"UNIX-STREAM", "unix"}, {"UNIX", "unix"}};
  const auto table = tables.find(protocol);
  std::string nameless = protocol.empty() ? "socket" : protocol + " socket";
  if (sockets_.size() > most_remembered) sockets_.clear();
  if (table == tables.end() || !search(socket_debt_, [&] {
        read_sockets(fmt::format("/proc/{}/net/{}", pid, table->second), sockets_);
      }))
    return nameless;
  return sockets_.try_emplace(inode, nameless).first->second;
}

Blockage Descriptors::describe_pipe(const Task& task, const std::string& link,
                                    const std::string& target) {
  if (pipes_.size() > most_remembered) pipes_.clear();
  const bool reads = is_for_reading(link);
  OtherEnd& end = pipes_[{task.pid, target}];
  // Just after a fork, both processes have both ends.
  constexpr Nanos lifetime = 100'000'000;
  if (const Nanos now = live::monotonic_ns();
      !family_.contains(end.pid) && now - end.found > lifetime) {
    search(pipe_debt_, [&] { end = {find_other_end(task.pid, target, reads), now}; });
  }
  const auto other = family_.find(end.pid);
  if (other == family_.end()) return {WaitReason::pipe, target.starts_with('/') ? target : "pipe"};
  return {WaitReason::pipe,
          fmt::format("{} {} {}", target.starts_with('/') ? target : "pipe", reads ? "from" : "to",
                      other->second.name),
          end.pid};
}

// The one other process that has it, apart from those that have inherited it from that one.
int64_t Descriptors::find_other_end(int64_t pid, const std::string& target, bool reads) const {
  constexpr int most_descriptors = 256;
  std::set<int64_t> holders;
  for (const auto& [other, relative] : family_) {
    std::error_code gone;
    int left = most_descriptors;
    for (std::filesystem::directory_iterator link(fmt::format("/proc/{}/fd", other), gone), end;
         !gone && link != end && left-- > 0; link.increment(gone)) {
      if (target_of(link->path()) == target && is_for_reading(link->path()) != reads)
        holders.insert(other);
    }
  }
  std::vector<int64_t> eldest;
  std::ranges::copy_if(holders, std::back_inserter(eldest), [&](int64_t holder) {
    return !holders.contains(family_.at(holder).parent_pid);
  });
  return eldest.size() == 1 && !holders.contains(pid) ? eldest[0] : 0;
}

}  // namespace skein::collector
