#include "capture/probe/probe.hpp"

namespace skein::probe {

// As a program that is linked to ROCTx would find it.
void roctx() {
  void* mark = dlsym(RTLD_DEFAULT, "roctxMarkA");
  if (mark == nullptr) throw std::runtime_error("LD_PRELOAD had no effect; check Skein's files.");
  reinterpret_cast<void (*)(const char*)>(mark)("probe");
}

}  // namespace skein::probe
