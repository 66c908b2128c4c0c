// skein-example-causes healthy|launch|copy|wait|stall: a loop with one fault for the report to
// find.
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <skein/skein.hpp>
#include <string_view>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

constexpr size_t buffer_size = size_t{32} << 20;

void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL failed with %d\n", status);
  std::exit(1);
}

class Gpu {
 public:
  Gpu() {
    const char* source = R"(kernel void simulate(global uint* state, int rounds) {
      uint value = get_global_id(0) + 1;
      for (int i = 0; i < rounds; ++i) value = (value ^ value >> 7) * 1664525u + 1013904223u;
      state[get_global_id(0)] = value;
    })";
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueue(context, device, 0, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    kernel_ = clCreateKernel(program, "simulate", nullptr);
    state_ = clCreateBuffer(context, CL_MEM_READ_WRITE, buffer_size, nullptr, nullptr);
    check(clSetKernelArg(kernel_, 0, sizeof(cl_mem), static_cast<void*>(&state_)));
  }

  void simulate(int rounds) {
    const size_t items = 64;
    check(clSetKernelArg(kernel_, 1, sizeof rounds, &rounds));
    check(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &items, &items, 0, nullptr, nullptr));
    check(clFlush(queue_));
  }
  void upload(const std::vector<char>& data) {
    check(clEnqueueWriteBuffer(queue_, state_, CL_FALSE, 0, data.size(), data.data(), 0, nullptr,
                               nullptr));
  }
  void wait() { check(clFinish(queue_)); }

 private:
  cl_command_queue queue_;
  cl_kernel kernel_;
  cl_mem state_;
};

void prepare() {
  SKEIN_ZONE("prepare");
  std::this_thread::sleep_for(2ms);
}

void load_batch() {
  SKEIN_ZONE("load batch");
  std::this_thread::sleep_for(15ms);
}

void launch_many(Gpu& gpu) {
  for (int i = 0; i < 100; ++i) {
    SKEIN_ZONE("dispatch");
    for (const auto end = std::chrono::steady_clock::now() + 50us;
         std::chrono::steady_clock::now() < end;) {
    }
    gpu.simulate(1);
  }
}

// As many as keep this device busy for about 5 ms.
int rounds_for(Gpu& gpu) {
  constexpr int trial = 40'000;
  auto least = std::chrono::steady_clock::duration::max();
  for (int i = 0; i < 5; ++i) {
    const auto start = std::chrono::steady_clock::now();
    gpu.simulate(trial);
    gpu.wait();
    least = std::min(least, std::chrono::steady_clock::now() - start);
  }
  return static_cast<int>(trial * 5ms / least);
}

void run(Gpu& gpu, std::string_view fault, const std::vector<char>& data, int rounds) {
  SKEIN_ZONE("run");
  for (int step = 0; step < 100; ++step) {
    if (fault == "launch") {
      launch_many(gpu);
      continue;
    }
    fault == "stall" ? load_batch() : prepare();
    if (fault == "copy") gpu.upload(data);
    gpu.simulate(fault == "copy" ? rounds / 10 : rounds);
    if (fault == "wait") gpu.wait();
  }
  gpu.wait();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view fault = argc > 1 ? argv[1] : "healthy";
  if (!std::set<std::string_view>{"healthy", "launch", "copy", "wait", "stall"}.contains(fault)) {
    std::fputs("usage: skein-example-causes healthy|launch|copy|wait|stall\n", stderr);
    return 2;
  }
  const std::vector<char> data(buffer_size, 1);
  Gpu gpu;
  gpu.upload(data);
  gpu.simulate(1);
  gpu.wait();
  run(gpu, fault, data, rounds_for(gpu));
}
