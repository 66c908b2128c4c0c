// Tells cheaply whether any thread or process may have been started.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "base/file.hpp"
#include "live/clock.hpp"

namespace skein::collector {

class NewestPid {
 public:
  // It says yes at least this often, since some containers make the file up.
  explicit NewestPid(int64_t patience_ns) : patience_ns_(patience_ns) {}

  bool may_have_changed() {
    // The file ends in the id that the kernel gave out last.
    std::array<char, 128> room{};
    const ssize_t size = pread(file_.descriptor(), room.data(), room.size(), 0);
    const std::string_view text(room.data(), std::max<ssize_t>(size, 0));
    const std::string_view newest = text.substr(text.rfind(' ') + 1);
    const bool has_changed = newest != newest_ || newest.empty();
    newest_ = newest;
    // An id is taken a moment before its thread can be found.
    const int64_t now = live::monotonic_ns();
    if (!std::exchange(had_changed_, has_changed) && !has_changed && now < due_ns_) return false;
    due_ns_ = now + patience_ns_;
    return true;
  }

 private:
  File file_{open("/proc/loadavg", O_RDONLY | O_CLOEXEC), "/proc/loadavg"};
  std::string newest_;
  bool had_changed_ = false;
  int64_t patience_ns_;
  int64_t due_ns_ = 0;
};

}  // namespace skein::collector
