// workload-opencl none|self ROUNDS KERNELS GROUPS: enqueues kernels and awaits them in each round.
// With `self` it takes the layer's timestamps: when each was queued, started and ended.
#include <CL/cl.h>

#include <cinttypes>
#include <cstdio>
#include <string>
#include <vector>

namespace {

cl_kernel make_kernel(cl_context context) {
  const char* source = R"(kernel void spin(global uint* noise) {
    uint value = get_global_id(0) + 1;
    for (int i = 0; i < 100; ++i) value = (value ^ value >> 7) * 1664525u + 1013904223u;
    if (value == 0) *noise = value;
  })";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "spin", nullptr);
  cl_mem noise = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(cl_uint), nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&noise));
  return kernel;
}

uint64_t read_and_release(cl_event event) {
  uint64_t sum = 0;
  for (const int key :
       {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END}) {
    cl_ulong time = 0;
    clGetEventProfilingInfo(event, key, sizeof time, &time, nullptr);
    sum += time;
  }
  clReleaseEvent(event);
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const bool times_itself = std::string_view(argv[1]) == "self";
  std::vector<cl_event> events(std::stoi(argv[3]));
  const size_t group = 64;
  const size_t items = group * std::stoi(argv[4]);

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue =
      clCreateCommandQueue(context, device, times_itself ? CL_QUEUE_PROFILING_ENABLE : 0, nullptr);
  cl_kernel kernel = make_kernel(context);

  uint64_t sum = 0;
  for (uint64_t rounds = std::stoull(argv[2]); rounds > 0; --rounds) {
    for (cl_event& event : events) {
      if (clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr,
                                 times_itself ? &event : nullptr) != CL_SUCCESS) {
        return 1;
      }
    }
    clFinish(queue);
    for (cl_event event : events) sum += times_itself ? read_and_release(event) : 0;
  }
  std::printf("%" PRIu64 "\n", sum);
}
