// Fills a buffer on every device.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <span>

#include "capture/probe/probe.hpp"

namespace skein::probe {
namespace {

void fill_on(const Library& cl, cl_device_id device) {
  constexpr size_t bytes = 4096;
  cl_int status = CL_SUCCESS;
  cl_context context =
      SKEIN_FROM(cl, clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  cl_command_queue queue = SKEIN_FROM(cl, clCreateCommandQueue)(context, device, 0, &status);
  check(status, "clCreateCommandQueue");
  cl_mem buffer =
      SKEIN_FROM(cl, clCreateBuffer)(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  check(status, "clCreateBuffer");
  const cl_uint pattern = 1;
  check(SKEIN_FROM(cl, clEnqueueFillBuffer)(queue, buffer, &pattern, sizeof pattern, 0, bytes, 0,
                                            nullptr, nullptr),
        "clEnqueueFillBuffer");
  check(SKEIN_FROM(cl, clFinish)(queue), "clFinish");
}

}  // namespace

void opencl() {
  const Library cl({"libOpenCL.so.1"}, "install ocl-icd-libopencl1 and your GPU's OpenCL driver.");
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  SKEIN_FROM(cl, clGetPlatformIDs)(platforms.size(), platforms.data(), &count);
  bool has_device = false;
  for (cl_platform_id platform :
       std::span(platforms.data(), std::min<size_t>(count, platforms.size()))) {
    std::array<cl_device_id, 16> devices{};
    SKEIN_FROM(cl, clGetDeviceIDs)
    (platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
    for (cl_device_id device : devices) {
      if (device != nullptr) fill_on(cl, device);
      has_device |= device != nullptr;
    }
  }
  if (!has_device) {
    throw std::runtime_error(
        "OpenCL has no device; install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU.");
  }
}

}  // namespace skein::probe
