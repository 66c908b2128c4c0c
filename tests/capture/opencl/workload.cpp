// opencl_workload SCENARIO: runs one, and prints how many kernels the device really ran.
#include <CL/cl.h>
#include <unistd.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr size_t buffer_size = 4096;

void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::printf("error %d\n", status);
  std::exit(1);
}

template <class... Args>
auto make(auto create, Args... args) {
  cl_int status = CL_SUCCESS;
  const auto made = create(args..., &status);
  check(status);
  return made;
}

struct Gpu {
  Gpu() {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    context = make(clCreateContext, nullptr, 1U, &device, nullptr, nullptr);
    queue = make_queue(0);
    const char* source = R"(kernel void count(global int* runs) {
      if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0) atomic_inc(runs);
    })";
    cl_program program = make(clCreateProgramWithSource, context, 1U, &source, nullptr);
    check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    kernel = make(clCreateKernel, program, "count");
    clCreateKernel(program, "absent", nullptr);
    clSetKernelArg(kernel, 5, 0, nullptr);
    runs = make(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof(cl_int), bytes.data());
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&runs)));
  }

  [[nodiscard]] cl_command_queue make_queue(cl_command_queue_properties bits) const {
    const std::array<cl_queue_properties, 3> list = {CL_QUEUE_PROPERTIES, bits, 0};
    return make(clCreateCommandQueueWithProperties, context, device, list.data());
  }

  void launch(cl_command_queue on, size_t items, cl_event* done = nullptr,
              const cl_event* after = nullptr) const {
    check(clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &items, nullptr, after != nullptr ? 1 : 0,
                                 after, done));
  }

  cl_device_id device = nullptr;
  cl_context context;
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem runs;
  std::array<char, buffer_size> bytes{};
};

void commands(Gpu& gpu) {
  cl_mem a = make(clCreateBuffer, gpu.context, CL_MEM_READ_WRITE, buffer_size, nullptr);
  cl_mem b = make(clCreateBuffer, gpu.context, CL_MEM_READ_WRITE, 2 * buffer_size, nullptr);
  const std::array<size_t, 3> grid = {8, 4, 2};
  const std::array<size_t, 3> group = {2, 2, 1};
  const std::array<size_t, 3> origin{};
  void* host = gpu.bytes.data();
  check(clEnqueueWriteBuffer(gpu.queue, a, CL_FALSE, 0, 100, host, 0, nullptr, nullptr));
  check(clEnqueueFillBuffer(gpu.queue, b, host, 4, 0, 400, 0, nullptr, nullptr));
  check(clEnqueueCopyBuffer(gpu.queue, a, b, 0, 8, 60, 0, nullptr, nullptr));
  check(clEnqueueCopyBufferRect(gpu.queue, a, b, origin.data(), origin.data(), grid.data(), 0, 0, 0,
                                0, 0, nullptr, nullptr));
  check(clEnqueueNDRangeKernel(gpu.queue, gpu.kernel, 2, nullptr, grid.data(), group.data(), 0,
                               nullptr, nullptr));

  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  cl_mem image = make(clCreateImage, gpu.context, CL_MEM_READ_WRITE, &format, &shape, nullptr);
  check(clEnqueueCopyBufferToImage(gpu.queue, a, image, 0, origin.data(), group.data(), 0, nullptr,
                                   nullptr));
  void* mapped =
      make(clEnqueueMapBuffer, gpu.queue, b, CL_TRUE, CL_MAP_READ, 0, 16, 0U, nullptr, nullptr);
  check(clEnqueueUnmapMemObject(gpu.queue, b, mapped, 0, nullptr, nullptr));
  std::printf("%d\n", clEnqueueReadBuffer(gpu.queue, a, CL_TRUE, 0, 2 * buffer_size, host, 0,
                                          nullptr, nullptr));
  check(clFinish(gpu.queue));
  for (cl_mem object : {a, b, image}) check(clReleaseMemObject(object));
}

// The kernel of one item waits for an event, and that of two passes it.
void out_of_order(Gpu& gpu) {
  cl_command_queue queue = gpu.make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = make(clCreateUserEvent, gpu.context);
  cl_event second = nullptr;
  gpu.launch(queue, 1, nullptr, &gate);
  gpu.launch(queue, 2, &second);
  check(clWaitForEvents(1, &second));
  usleep(30'000);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue));
}

void print_what_shows(Gpu& gpu, cl_command_queue queue) {
  cl_command_queue_properties bits = 0;
  check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof bits, &bits, nullptr));
  std::array<cl_queue_properties, 8> list{};
  size_t size = 0;
  const cl_int listing =
      clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list.data(), &size);
  cl_event done = nullptr;
  gpu.launch(queue, 1, &done);
  check(clFinish(queue));
  usleep(50'000);  // the driver lets go of its own references a little later
  cl_ulong time = 0;
  const cl_int timing =
      clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr);
  cl_uint references = 0;
  check(clGetEventInfo(done, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, nullptr));
  std::printf("bits %" PRIu64 ", list %d %zu %" PRIu64 ", timing %d, references %u\n", bits,
              listing, size, list[1], timing, references);
}

// Prints all by which a program could notice forced profiling.
void suspicious(Gpu& gpu) {
  print_what_shows(gpu, gpu.queue);
  print_what_shows(gpu, gpu.make_queue(CL_QUEUE_PROFILING_ENABLE));
  print_what_shows(gpu, make(clCreateCommandQueueWithProperties, gpu.context, gpu.device, nullptr));
  print_what_shows(gpu, make(clCreateCommandQueue, gpu.context, gpu.device, 0U));
}

void self_timed(Gpu& gpu) {
  cl_command_queue queue = gpu.make_queue(CL_QUEUE_PROFILING_ENABLE);
  for (int i = 0; i < 20; ++i) {
    cl_event done = nullptr;
    gpu.launch(queue, 100'000, &done);
    check(clWaitForEvents(1, &done));
    cl_ulong start = 0;
    cl_ulong end = 0;
    check(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr));
    check(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
    check(clReleaseEvent(done));
    std::printf("%" PRIu64 "\n", end - start);
  }
}

void threads(Gpu& gpu) {
  std::vector<std::jthread> all;
  for (size_t items = 1; items <= 4; ++items) {
    all.emplace_back([&gpu, items] {
      cl_command_queue queue = gpu.make_queue(0);
      for (int i = 0; i < 250; ++i) gpu.launch(queue, items);
      check(clFinish(queue));
      check(clReleaseCommandQueue(queue));
    });
  }
}

void sudden_exit(Gpu& gpu) {
  for (int i = 0; i < 101; ++i) gpu.launch(gpu.queue, 1);
  check(clFinish(gpu.queue));
  _exit(0);
}

void stuck(Gpu& gpu) {
  cl_event gate = make(clCreateUserEvent, gpu.context);
  gpu.launch(gpu.make_queue(0), 1, nullptr, &gate);
  gpu.launch(gpu.queue, 2);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)(Gpu&)> scenarios{
      {"commands", commands},      {"out_of_order", out_of_order}, {"suspicious", suspicious},
      {"self_timed", self_timed},  {"threads", threads},           {"stuck", stuck},
      {"sudden_exit", sudden_exit}};
  if (argc != 2 || !scenarios.contains(argv[1])) return 2;
  Gpu gpu;
  scenarios.at(argv[1])(gpu);
  cl_int runs = 0;
  check(clEnqueueReadBuffer(gpu.queue, gpu.runs, CL_TRUE, 0, sizeof runs, &runs, 0, nullptr,
                            nullptr));
  std::printf("%d dispatches\n", runs);
}
