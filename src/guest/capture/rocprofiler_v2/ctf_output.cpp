// In place of AMD's CTF plugin.
#include "capture/rocprofiler_v2/plugin.hpp"
#include "capture/rocprofiler_v2/settings.hpp"

namespace skein::plugin {

std::unique_ptr<Plugin> make_plugin() {
  return std::make_unique<Plugin>(ctf_folder());
}

}  // namespace skein::plugin
