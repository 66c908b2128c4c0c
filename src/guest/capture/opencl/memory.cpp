// Buffers, images and shared virtual memory as allocations. An object's handle is its address.
#include <array>

#include "capture/opencl/devices.hpp"

namespace skein::opencl {
namespace {

// That of the context's first device.
const std::string& pool_of(cl_context context) {
  std::array<cl_device_id, 64> ids{};
  next.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof ids, ids.data(), nullptr);
  return devices().device(ids[0]).pool;
}

// The driver tells when an object goes, which is after its last release and its last command.
void note_object(cl_context context, cl_mem object) {
  const auto get = next.clGetMemObjectInfo;
  if (info_of<cl_mem>(get, object, CL_MEM_ASSOCIATED_MEMOBJECT) != nullptr) return;
  const std::string& pool = pool_of(context);
  SKEIN_ALLOC_DYNAMIC(pool, object, info_of<size_t>(get, object, CL_MEM_SIZE));
  next.clSetMemObjectDestructorCallback(
      object, [](cl_mem gone, void* name) { SKEIN_FREE_DYNAMIC(static_cast<char*>(name), gone); },
      const_cast<char*>(pool.c_str()));
}

template <class Call, class... Args>
cl_mem CL_API_CALL create(cl_context context, Args... args) {
  const ScopedZone zone(SKEIN_ZONE_BEGIN(Call::name));
  cl_mem object = call_in<Call>(zone, context, args...);
  if (object != nullptr) guarded([&] { note_object(context, object); });
  return object;
}

template <class... Calls>
void install_creators(cl_icd_dispatch& table) {
  (install<Calls>(table, create<Calls>), ...);
}

void* CL_API_CALL allocate_shared(cl_context context, cl_svm_mem_flags flags, size_t size,
                                  cl_uint alignment) {
  SKEIN_ZONE("clSVMAlloc");
  void* address = next.clSVMAlloc(context, flags, size, alignment);
  if (address != nullptr) guarded([&] { SKEIN_ALLOC_DYNAMIC(pool_of(context), address, size); });
  return address;
}

void CL_API_CALL free_shared(cl_context context, void* address) {
  SKEIN_ZONE("clSVMFree");
  if (address != nullptr) guarded([&] { SKEIN_FREE_DYNAMIC(pool_of(context), address); });
  next.clSVMFree(context, address);
}

// With a function of the program's, the freeing is that function's.
template <class Free, class... Rest>
cl_int CL_API_CALL enqueue_free(cl_command_queue queue, cl_uint count, void** addresses, Free free,
                                Rest... rest) {
  const ScopedZone zone(SKEIN_ZONE_BEGIN("clEnqueueSVMFree"));
  const cl_int result = next.clEnqueueSVMFree(queue, count, addresses, free, rest...);
  note_status(zone, result);
  if (result != CL_SUCCESS || free != nullptr) return result;
  guarded([&] {
    const std::string& pool =
        pool_of(info_of<cl_context>(next.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT));
    for (const void* address : std::span(addresses, count)) SKEIN_FREE_DYNAMIC(pool, address);
  });
  return result;
}

}  // namespace

void install_memory_hooks(cl_icd_dispatch& table) {
  install_creators<SKEIN_CL_CALL(clCreateBuffer), SKEIN_CL_CALL(clCreateBufferWithProperties),
                   SKEIN_CL_CALL(clCreateImage), SKEIN_CL_CALL(clCreateImageWithProperties),
                   SKEIN_CL_CALL(clCreateImage2D), SKEIN_CL_CALL(clCreateImage3D),
                   SKEIN_CL_CALL(clCreatePipe)>(table);
  install<SKEIN_CL_CALL(clSVMAlloc)>(table, allocate_shared);
  install<SKEIN_CL_CALL(clSVMFree)>(table, free_shared);
  install<SKEIN_CL_CALL(clEnqueueSVMFree)>(table, enqueue_free);
}

}  // namespace skein::opencl
