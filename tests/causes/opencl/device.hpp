// The first OpenCL device, with one buffer and two kernels whose length is an argument.
#pragma once

#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>

#include "native/ordinary.hpp"

inline void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL failed with %d\n", status);
  std::exit(1);
}

struct Device {
  explicit Device(size_t bytes = 4096) {
    cl_platform_id platform{};
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr));
    context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, id, 0, nullptr);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    build();
  }

  void build() {
    const char* source = R"(
        kernel void iterate(global uint* cells, int rounds) {
          uint x = cells[0] | 1;
          for (int i = 0; i < rounds * 600; ++i) { x ^= x << 13; x ^= x >> 7; x ^= x << 17; }
          cells[0] = x;
        }
        kernel void smooth(global uint* cells, int rounds) { iterate(cells, rounds); })";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    check(clBuildProgram(program, 1, &id, "", nullptr, nullptr));
    for (cl_kernel* each : {&kernel, &smoothing}) {
      if (*each != nullptr) check(clReleaseKernel(*each));
      *each = clCreateKernel(program, each == &kernel ? "iterate" : "smooth", nullptr);
      check(clSetKernelArg(*each, 0, sizeof(cl_mem), &buffer));
    }
    check(clReleaseProgram(program));
  }

  // A round takes about a microsecond.
  void launch(int rounds) const { launch(kernel, rounds); }
  void launch(cl_kernel which, int rounds) const {
    const size_t one = 1;
    check(clSetKernelArg(which, 1, sizeof rounds, &rounds));
    check(clEnqueueNDRangeKernel(queue, which, 1, nullptr, &one, &one, 0, nullptr, nullptr));
    check(clFlush(queue));
  }

  cl_device_id id{};
  cl_context context{};
  cl_command_queue queue{};
  cl_mem buffer{};
  cl_kernel kernel{};
  cl_kernel smoothing{};
};
