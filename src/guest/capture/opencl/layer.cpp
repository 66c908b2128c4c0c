// The layer's exports, and the calls that need nothing from it but a zone.
#include <CL/cl_layer.h>

#include <cstring>
#include <utility>

#include "capture/opencl/collector.hpp"
#include "capture/opencl/hooks.hpp"

namespace skein::opencl {
namespace {

// A second loader in one process must do without: the hooks have only one table to call.
bool is_taken = false;

template <class Call, class Result, class... Args>
Result CL_API_CALL in_zone(Args... args) {
  const ScopedZone zone(SKEIN_ZONE_BEGIN(Call::name));
  return call_in<Call>(zone, args...);
}

// It is called for each argument of each launch, so only a call that has failed is a zone.
cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const cl_int status = next.clSetKernelArg(kernel, index, size, value);
  if (status != CL_SUCCESS)
    note_status(ScopedZone(SKEIN_ZONE_BEGIN("clSetKernelArg", arg("index", index))), status);
  return status;
}

template <class... Calls>
void install_zones(cl_icd_dispatch& table) {
  (install<Calls>(table, in_zone<Calls>), ...);
}

// Queries and reference counts are left alone: they are many, and cost less than
// their zones would.
void install_all(cl_icd_dispatch& table) {
  install_zones<SKEIN_CL_CALL(clCreateContext), SKEIN_CL_CALL(clCreateContextFromType),
                SKEIN_CL_CALL(clCreateProgramWithSource), SKEIN_CL_CALL(clCreateProgramWithBinary),
                SKEIN_CL_CALL(clCreateProgramWithIL), SKEIN_CL_CALL(clBuildProgram),
                SKEIN_CL_CALL(clCompileProgram), SKEIN_CL_CALL(clLinkProgram),
                SKEIN_CL_CALL(clCreateKernel), SKEIN_CL_CALL(clCreateKernelsInProgram),
                SKEIN_CL_CALL(clFlush), SKEIN_CL_CALL(clFinish), SKEIN_CL_CALL(clWaitForEvents),
                SKEIN_CL_CALL(clEnqueueMarker), SKEIN_CL_CALL(clEnqueueMarkerWithWaitList),
                SKEIN_CL_CALL(clEnqueueBarrier), SKEIN_CL_CALL(clEnqueueBarrierWithWaitList),
                SKEIN_CL_CALL(clEnqueueWaitForEvents), SKEIN_CL_CALL(clEnqueueAcquireGLObjects),
                SKEIN_CL_CALL(clEnqueueReleaseGLObjects)>(table);
  install<SKEIN_CL_CALL(clSetKernelArg)>(table, set_argument);
  install_enqueue_hooks(table);
  install_memory_hooks(table);
  install_queue_hooks(table);
}

}  // namespace
}  // namespace skein::opencl

// NOLINTBEGIN(readability-identifier-naming): the loader's names
extern "C" SKEIN_API cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name,
                                                       size_t param_value_size, void* param_value,
                                                       size_t* param_value_size_ret) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (param_value != nullptr) {
    if (param_value_size < sizeof version) return CL_INVALID_VALUE;
    std::memcpy(param_value, &version, sizeof version);
  }
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

extern "C" SKEIN_API cl_int CL_API_CALL clInitLayer(cl_uint num_entries,
                                                    const cl_icd_dispatch* target_dispatch,
                                                    cl_uint* num_entries_ret,
                                                    const cl_icd_dispatch** layer_dispatch_ret) {
  using namespace skein;
  static cl_icd_dispatch table{};
  if (target_dispatch == nullptr || std::exchange(opencl::is_taken, true)) return CL_INVALID_VALUE;

  const size_t entries = std::min<size_t>(num_entries, sizeof table / sizeof(void*));
  std::memcpy(&opencl::next, target_dispatch, entries * sizeof(void*));
  table = opencl::next;
  opencl::install_all(table);
  *num_entries_ret = static_cast<cl_uint>(entries);
  *layer_dispatch_ret = &table;
  skein_source_reached(live::SourceId::opencl, live::SourceStage::loaded);
  return CL_SUCCESS;
}

// Khronos' loader asks for these two instead, from 2026.05.29 on. No property is defined yet.
extern "C" SKEIN_API cl_int CL_API_CALL clInitLayerWithProperties(
    cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
    const cl_icd_dispatch** layer_dispatch_ret, const cl_ulong* /*properties*/) {
  return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

// The drivers may be unloaded next, and the loader may be loaded again later.
extern "C" SKEIN_API cl_int CL_API_CALL clDeinitLayer() {
  using namespace skein;
  opencl::guarded([] { opencl::collector().let_go(); });
  opencl::is_taken = false;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
