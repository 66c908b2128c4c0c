// What rocprofv2 calls, from any thread. Nothing is thrown into it.
#include <unistd.h>

#include <cstdio>
#include <mutex>
#include <utility>

#include "base/error.hpp"
#include "capture/rocprofiler_v2/plugin.hpp"

namespace skein::plugin {
namespace {

// None of these has a destructor, since the host finalizes from its own.
constinit std::mutex mutex;
Plugin* running = nullptr;
pid_t owner = 0;
bool has_complained = false;

int attempt(auto&& work) noexcept {
  // A forked child has a copy of the plugin, and perhaps of a lock that nobody will release.
  if (const pid_t known = __atomic_load_n(&owner, __ATOMIC_RELAXED);
      known != 0 && known != getpid()) {
    return -1;
  }
  const std::scoped_lock lock(mutex);
  try {
    return work() ? 0 : -1;
  } catch (const std::exception& error) {
    if (!std::exchange(has_complained, true)) std::fprintf(stderr, "skein: %s\n", error.what());
    return -1;
  }
}

}  // namespace
}  // namespace skein::plugin

using namespace skein::plugin;

#pragma GCC visibility push(default)
extern "C" {

int rocprofiler_plugin_initialize(uint32_t major, uint32_t /*minor*/, void* /*data*/) {
  return attempt([&] {
    if (major != major_version) {
      throw skein::Error("this rocprofiler has version " + std::to_string(major) + " of its API",
                         "the plugin needs version 9, of ROCm 6.1 or later");
    }
    if (running != nullptr) return false;
    running = make_plugin().release();
    __atomic_store_n(&owner, getpid(), __ATOMIC_RELAXED);
    return true;
  });
}

void rocprofiler_plugin_finalize() {
  attempt([] {
    has_complained = false;
    const std::unique_ptr<Plugin> last(std::exchange(running, nullptr));
    if (last) last->finish();
    return true;
  });
}

int rocprofiler_plugin_write_buffer_records(const Header* first, const Header* end,
                                            uint64_t session, uint64_t buffer) {
  return attempt([&] { return running != nullptr && running->add(first, end, session, buffer); });
}

int rocprofiler_plugin_write_record(TracerRecord record) {
  return attempt([&] {
    if (running != nullptr) running->add(record);
    return running != nullptr;
  });
}
}
#pragma GCC visibility pop
