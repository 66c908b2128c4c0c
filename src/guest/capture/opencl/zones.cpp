// The table behind <tracy/TracyOpenCL.hpp>.
#include <array>

#include "capture/opencl/collector.hpp"

namespace skein::opencl {
namespace {

void name_command(cl_event event, const char* name) {
  // The layer is off, and the header alone has loaded this library.
  if (next.clGetEventInfo == nullptr || event == nullptr) return;
  guarded([&] {
    Command zone{};
    zone.operation.name = name;
    zone.queue = devices().find_queue(
        info_of<cl_command_queue>(next.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
    zone.event = event;
    zone.is_zone = true;
    if (zone.queue && next.clRetainEvent(event) == CL_SUCCESS) collector().watch(std::move(zone));
  });
}

}  // namespace

extern "C" SKEIN_API const std::array<void (*)(cl_event, const char*), 1> skein_extension_calls = {
    name_command};

}  // namespace skein::opencl
