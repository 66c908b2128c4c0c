// An OpenCL program that was instrumented for Tracy.
#include <CL/cl.h>

#include <array>
#include <tracy/TracyOpenCL.hpp>

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::array<char, 4096> data{};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, data.size(), nullptr, nullptr);
  TracyCLCtx zones = TracyCLContext(context, device);
  TracyCLContextName(zones, "compute", 7);

  cl_event event = nullptr;
  {
    TracyCLZone(zones, "upload");
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, data.size(), data.data(), 0, nullptr, &event);
    TracyCLZoneSetEvent(event);
    clReleaseEvent(event);
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 16, data.data(), 0, nullptr, nullptr);
  }
  {
    TracyCLNamedZone(zones, zone, "download", true);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, data.size(), data.data(), 0, nullptr, &event);
    // This makes the layer finish with the command before its zone is told.
    cl_uint count = 0;
    clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, nullptr);
    TracyCLNamedZoneSetEvent(zone, event);
    clReleaseEvent(event);
  }
  TracyCLCollect(zones);
  TracyCLDestroy(zones);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
