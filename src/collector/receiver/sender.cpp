#include "collector/receiver/sender.hpp"

#include <dirent.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <optional>
#include <sstream>

namespace skein::receiver {
namespace {

struct SocketRow {
  uid_t user = 0;
  uint64_t inode = 0;
};

// As /proc/net/tcp writes it, and as an address in /proc/net/tcp6 that is mapped from it ends.
std::string end_of(int socket, decltype(getsockname) ask) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ask(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return fmt::format("{:08X}:{:04X}", address.sin_addr.s_addr, ntohs(address.sin_port));
}

std::optional<SocketRow> find_row(const char* table, const std::string& from,
                                  const std::string& to) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(table, "re"), std::fclose);
  std::array<char, 512> line{};
  while (file && std::fgets(line.data(), line.size(), file.get()) != nullptr) {
    if (std::string_view(line.data()).find(from) == std::string_view::npos) continue;
    std::istringstream words(line.data());
    std::string local;
    std::string remote;
    std::string other;
    SocketRow row;
    words >> other >> local >> remote >> other >> other >> other >> other >> row.user >> other >>
        row.inode;
    if (words && local.ends_with(from) && remote.ends_with(to)) return row;
  }
  return std::nullopt;
}

bool holds(int64_t pid, std::string_view target) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(fmt::format("/proc/{}/fd", pid).c_str()),
                                                   closedir);
  std::array<char, 64> link{};
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    const ssize_t size = readlinkat(dirfd(folder.get()), entry->d_name, link.data(), link.size());
    if (size > 0 && std::string_view(link.data(), size) == target) return true;
  }
  return false;
}

}  // namespace

Sender sender_of(int socket, const std::vector<int64_t>& candidates) {
  const std::string from = end_of(socket, getpeername);
  const std::string to = end_of(socket, getsockname);
  std::optional<SocketRow> row = find_row("/proc/net/tcp", from, to);
  if (!row) row = find_row("/proc/net/tcp6", from, to);
  if (!row) return {};
  const std::string target = fmt::format("socket:[{}]", row->inode);
  for (const int64_t pid : candidates) {
    if (holds(pid, target)) return {pid};
  }
  // A socket that is closed already has no inode, and no owner to vouch for it.
  return {0, row->user != geteuid() || row->inode == 0};
}

}  // namespace skein::receiver
