#include <skein/request.hpp>
#include <skein/skein.hpp>

int main() {
  SKEIN_ZONE("zone from C++", skein::arg("answer", 42));
  SKEIN_ACTIVITY(skein::RequestTrace::begin("model"), SKEIN_REQUEST_START);
  // The parts behind <skein/vulkan.hpp> and ROCTx are loaded this way.
  if (skein_extension("markers") != nullptr) SKEIN_ZONE("with its extensions");
}
