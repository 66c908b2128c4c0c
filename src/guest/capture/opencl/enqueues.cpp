// The calls that send work to a device.
#include <tuple>
#include <utility>

#include "capture/clock/host_clock.hpp"
#include "capture/opencl/collector.hpp"

namespace skein::opencl {
namespace {

using Kind = live::GpuOpKind;

// Each of these describes a command that was accepted, from its arguments after the queue.

constexpr auto task = [](cl_kernel kernel, auto...) {
  return Operation{Kind::kernel, text_of(next.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME)};
};

constexpr auto kernel_range = [](cl_kernel kernel, cl_uint dimensions, const size_t* /*offset*/,
                                 const size_t* grid, const size_t* group, auto...) {
  Operation operation = task(kernel);
  for (cl_uint axis = 0; axis < 3; ++axis) {
    if (grid != nullptr) operation.grid[axis] = axis < dimensions ? grid[axis] : 1;
    if (group != nullptr) operation.group[axis] = axis < dimensions ? group[axis] : 1;
  }
  return operation;
};

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes the parameter `kind` for one
template <Kind kind, Literal name>
constexpr auto plain = [](auto...) {
  return Operation{kind, name.text};
};

// The size in bytes is the argument at `size`.
template <Kind kind, Literal name, size_t size>
constexpr auto sized = [](auto... args) {
  return Operation{kind, name.text, std::get<size>(std::tie(args...))};
};

// The argument at `region` has three extents, the first of them in bytes.
template <Kind kind, Literal name, size_t region>
constexpr auto boxed = [](auto... args) {
  const size_t* extent = std::get<region>(std::tie(args...));
  return Operation{kind, name.text, extent[0] * extent[1] * extent[2]};
};

// The same in elements of the image that is the argument at `image`.
template <Kind kind, Literal name, size_t region, size_t image = 0>
constexpr auto imaged = [](auto... args) {
  Operation operation = boxed<kind, name, region>(args...);
  operation.bytes *= info_of<size_t>(next.clGetImageInfo, std::get<image>(std::tie(args...)),
                                     CL_IMAGE_ELEMENT_SIZE);
  return operation;
};
// NOLINTEND(modernize-avoid-c-style-cast)

// Every command gets an event, and the program gets a reference to it if it asked for one.
template <class Call, auto& describe, class Result, class... Args>
Result CL_API_CALL enqueue(cl_command_queue handle, Args... args) {
  if (!skein_detail_recording()) return (next.*Call::member)(handle, args...);
  const ScopedZone zone(SKEIN_ZONE_BEGIN(Call::name));
  skein_source_launches(zone.id());
  cl_event event = nullptr;
  cl_event* const programs = std::exchange(std::get<cl_event*&>(std::tie(args...)), &event);
  const int64_t before_ns = clock::host_now_ns();
  const Result result = call_in<Call>(zone, handle, args...);
  const int64_t after_ns = clock::host_now_ns();
  if (event == nullptr) return result;

  if (programs != nullptr) next.clRetainEvent(*programs = event);
  const bool is_watched = guarded([&] {
    std::shared_ptr<Queue> queue = devices().find_queue(handle);
    if (!queue) queue = devices().add_queue(handle);
    Operation operation = describe(args...);
    const source::Work work{
        .queue = &queue->source, .name = operation.name.c_str(), .launch = zone.id()};
    const skein_id submitted = skein_source_gpu_submitted(&work);
    collector().watch(
        {std::move(operation), std::move(queue), event, zone.id(), submitted, before_ns, after_ns});
  });
  if (!is_watched) next.clReleaseEvent(event);
  return result;
}

template <class Call, auto& describe>
void time(cl_icd_dispatch& table) {
  install<Call>(table, enqueue<Call, describe>);
}

}  // namespace

void install_enqueue_hooks(cl_icd_dispatch& table) {
  using enum Kind;
  time<SKEIN_CL_CALL(clEnqueueNDRangeKernel), kernel_range>(table);
  time<SKEIN_CL_CALL(clEnqueueTask), task>(table);
  time<SKEIN_CL_CALL(clEnqueueNativeKernel), plain<kernel, "native kernel">>(table);

  time<SKEIN_CL_CALL(clEnqueueReadBuffer), sized<copy, "read buffer", 3>>(table);
  time<SKEIN_CL_CALL(clEnqueueWriteBuffer), sized<copy, "write buffer", 3>>(table);
  time<SKEIN_CL_CALL(clEnqueueCopyBuffer), sized<copy, "copy buffer", 4>>(table);
  time<SKEIN_CL_CALL(clEnqueueReadBufferRect), boxed<copy, "read buffer", 4>>(table);
  time<SKEIN_CL_CALL(clEnqueueWriteBufferRect), boxed<copy, "write buffer", 4>>(table);
  time<SKEIN_CL_CALL(clEnqueueCopyBufferRect), boxed<copy, "copy buffer", 4>>(table);
  time<SKEIN_CL_CALL(clEnqueueReadImage), imaged<copy, "read image", 3>>(table);
  time<SKEIN_CL_CALL(clEnqueueWriteImage), imaged<copy, "write image", 3>>(table);
  time<SKEIN_CL_CALL(clEnqueueCopyImage), imaged<copy, "copy image", 4>>(table);
  time<SKEIN_CL_CALL(clEnqueueCopyImageToBuffer), imaged<copy, "copy image to buffer", 3>>(table);
  time<SKEIN_CL_CALL(clEnqueueCopyBufferToImage), imaged<copy, "copy buffer to image", 4, 1>>(
      table);
  time<SKEIN_CL_CALL(clEnqueueSVMMemcpy), sized<copy, "copy SVM", 3>>(table);

  time<SKEIN_CL_CALL(clEnqueueFillBuffer), sized<fill, "fill buffer", 4>>(table);
  time<SKEIN_CL_CALL(clEnqueueFillImage), imaged<fill, "fill image", 3>>(table);
  time<SKEIN_CL_CALL(clEnqueueSVMMemFill), sized<fill, "fill SVM", 3>>(table);

  // These may or may not move bytes.
  time<SKEIN_CL_CALL(clEnqueueMapBuffer), plain<other, "map buffer">>(table);
  time<SKEIN_CL_CALL(clEnqueueMapImage), plain<other, "map image">>(table);
  time<SKEIN_CL_CALL(clEnqueueUnmapMemObject), plain<other, "unmap">>(table);
  time<SKEIN_CL_CALL(clEnqueueMigrateMemObjects), plain<other, "migrate">>(table);
  time<SKEIN_CL_CALL(clEnqueueSVMMap), plain<other, "map SVM">>(table);
  time<SKEIN_CL_CALL(clEnqueueSVMUnmap), plain<other, "unmap SVM">>(table);
  time<SKEIN_CL_CALL(clEnqueueSVMMigrateMem), plain<other, "migrate SVM">>(table);
}

}  // namespace skein::opencl
