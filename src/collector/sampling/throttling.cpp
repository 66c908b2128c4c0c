#include "collector/sampling/throttling.hpp"

#include <fmt/core.h>

#include <sstream>

#include "base/proc_files.hpp"
#include "collector/sampling/thread_files.hpp"

namespace skein::collector {

Throttling::Throttling(int64_t pid, const std::string& mount) {
  // "NUMBER:CONTROLLER,...:PATH", with no controllers for version 2.
  std::istringstream lines(kernel_text(fmt::format("/proc/{}/cgroup", pid)));
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    const bool is_second = controllers.empty();
    if (!is_second && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // The limit may be an ancestor's. In a container, the top of the mount is its own cgroup.
    if (!path.ends_with('/')) path += '/';
    for (size_t slash = path.find('/'); slash != std::string::npos;
         slash = path.find('/', slash + 1)) {
      const std::string folder = mount + (is_second ? "" : "/cpu") + path.substr(0, slash + 1);
      const std::string quota = kernel_text(folder + (is_second ? "cpu.max" : "cpu.cfs_quota_us"));
      if (std::string_view text = quota; take_number(text))
        statistics_.push_back(folder + "cpu.stat");
    }
  }
}

Nanos Throttling::total() const {
  uint64_t sum = 0;
  for (const std::string& path : statistics_) {
    const std::string text = kernel_text(path, 1);
    for (const auto& [key, unit] :
         {std::pair<std::string_view, uint64_t>("throttled_usec", 1000), {"throttled_time", 1}}) {
      const size_t place = text.find(key);
      if (place == std::string::npos) continue;
      std::string_view rest = std::string_view(text).substr(place + key.size());
      sum += unit * take_number(rest).value_or(0);
    }
  }
  return static_cast<Nanos>(sum);
}

}  // namespace skein::collector
