#include "layer.hpp"

#include <array>
#include <stdexcept>
#include <string>

namespace example {
namespace {

// The weights are made up as they are needed.
const char* source = R"(
  float neuron(global const float* input, uint seed, int depth) {
    global const float* row = input + get_global_id(1) * 64;
    uint noise = seed + get_global_id(0);
    float sum = 0;
    for (int i = 0; i < depth * 64; ++i) {
      noise = noise * 1664525u + 1013904223u;
      sum += row[i % 64] * ((noise >> 8) / 16777216.0f - 0.5f);
    }
    return sum / (1 + fabs(sum));
  }
  kernel void project(global const float* input, global float* output) {
    output[get_global_id(1) * 64 + get_global_id(0)] = neuron(input, 1, 16);
  }
  kernel void score(global const float* input, global float* output) {
    output[get_global_id(1) * 64 + get_global_id(0)] = neuron(input, 2, 4);
  })";

void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  throw std::runtime_error(std::string("OpenCL cannot ") + action + ": " + std::to_string(status));
}

}  // namespace

Layer::Layer(const char* kernel_name) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr), "find a driver");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "find a device");
  context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue_ = clCreateCommandQueue(context_, device, 0, nullptr);
  program_ = clCreateProgramWithSource(context_, 1, &source, nullptr, nullptr);
  check(clBuildProgram(program_, 0, nullptr, nullptr, nullptr, nullptr), "compile the kernels");
  kernel_ = clCreateKernel(program_, kernel_name, nullptr);
  cl_uint index = 0;
  for (cl_mem* buffer : {&input_, &output_}) {
    *buffer = clCreateBuffer(context_, CL_MEM_READ_WRITE, max_rows * row_width * sizeof(float),
                             nullptr, nullptr);
    check(clSetKernelArg(kernel_, index++, sizeof(cl_mem), static_cast<void*>(buffer)),
          "make a buffer");
  }
  // Drivers finish compiling at the first launch, which no request should pay for.
  upload(Rows(row_width));
  run(1);
}

Layer::~Layer() {
  clReleaseMemObject(output_);
  clReleaseMemObject(input_);
  clReleaseKernel(kernel_);
  clReleaseProgram(program_);
  clReleaseCommandQueue(queue_);
  clReleaseContext(context_);
}

void Layer::upload(const Rows& rows) {
  check(clEnqueueWriteBuffer(queue_, input_, CL_TRUE, 0, rows.size() * sizeof(float), rows.data(),
                             0, nullptr, nullptr),
        "upload");
}

void Layer::run(size_t rows) {
  const std::array<size_t, 2> items = {row_width, rows};
  const std::array<size_t, 2> group = {row_width, 1};
  check(clEnqueueNDRangeKernel(queue_, kernel_, 2, nullptr, items.data(), group.data(), 0, nullptr,
                               nullptr),
        "launch");
  check(clFinish(queue_), "finish");
}

void Layer::download(Rows& rows) {
  check(clEnqueueReadBuffer(queue_, output_, CL_TRUE, 0, rows.size() * sizeof(float), rows.data(),
                            0, nullptr, nullptr),
        "download");
}

}  // namespace example
