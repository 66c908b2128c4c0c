#include "questions/gpu/advice.hpp"

#include "model/words.hpp"
#include "questions/report.hpp"

namespace skein::questions {

GpuAdvice::GpuAdvice(const Report& report) : report_(report) {
  for (const DeviceRow& device : report.devices) {
    if (device.operations == 0) continue;
    is_vulkan_ |= device.api == "Vulkan";
    is_opencl_ |= device.api == "OpenCL";
  }
  for (const TimeRow& zone : report.zones) {
    const std::string& name = zone.name;
    const bool is_call = name.starts_with("cu") || name.starts_with("hip");
    has_streams_ |= is_call && has_any(name, {"Launch", "Memcpy"});
    has_graphs_ |= is_call && has_any(name, {"GraphLaunch"});
    is_pytorch_ |= name.starts_with("aten::");
    is_compiled_ |= has_any(name, {"Torch-Compiled", "CompiledFunction", "CompiledFxGraph"});
  }
  for (const TimeRow& op : report.gpu_ops) is_compiled_ |= op.name.starts_with("triton_");
}

std::string GpuAdvice::on_launches() const {
  if (is_vulkan_) return "Put more work into each command buffer and each submission.";
  if (is_opencl_) return "Enqueue fewer and larger kernels, such as one for a whole batch.";
  if (has_graphs_) return "Launch fewer and larger operations between the graphs that it replays.";
  if (!has_streams_) return "";
  if (!is_pytorch_) return "Launch fewer and larger operations, or replay them as a graph.";
  return "Use larger batches, or replay the step as a graph, with mode=\"reduce-overhead\" of "
         "torch.compile or with torch.cuda.graph.";
}

std::string GpuAdvice::on_copies(std::string_view subject) const {
  if (subject.starts_with("Unified Memory "))
    return "Touch unified memory from one side only, or move it ahead with cudaMemPrefetchAsync.";
  if (has_any(subject, {"DtoD", "DeviceToDevice"})) return "Work in place, or on views.";
  std::string advice = "Keep data on the device, or copy less";
  if (report_.evidence.gpu.queues.size() == 1)
    advice += has_streams_ ? ", or copy on another stream" : ", or copy on another queue";
  if (has_any(subject, {"Pageable"}))
    advice += is_pytorch_ ? ". Pin the host's memory, with pin_memory" : ". Pin the host's memory";
  return advice + ".";
}

std::string GpuAdvice::on_waits(std::string_view subject) {
  if (has_any(subject, {"aten::item", "_local_scalar_dense", "aten::is_nonzero", "aten::equal"})) {
    return "The wait is hidden in .item(), or in a tensor that Python uses as a number or tests. "
           "Keep the value on the GPU, and read it less often.";
  }
  if (has_any(subject, {"aten::nonzero", "aten::masked_select", "unique", "aten::index"})) {
    return "The wait is hidden in an operator whose result has a size that depends on the data. "
           "Use a form of fixed size, such as torch.where with three arguments.";
  }
  if (has_any(subject, {"aten::copy_", "aten::_to_copy"})) {
    return "The wait is hidden in a copy between the host and the GPU, as .cpu() and .to() make. "
           "Copy less often, or without blocking.";
  }
  if (has_any(subject, {"WaitIdle"}))
    return "Prepare the next submission first, and then wait for a fence of the one before.";
  if (has_any(subject, {"glReadPixels", "glGetTex"}))
    return "Read into a pixel buffer object, and map that a frame or two later.";
  if (has_any(subject, {"clEnqueueRead", "clEnqueueMap", "clEnqueueWrite"}))
    return "Make the call one that does not block, and wait for its event later or less often.";
  return "";
}

std::string GpuAdvice::on_allocations() const {
  if (!is_pytorch_ || !has_streams_) return "";
  return "PyTorch's pool is growing or being emptied: warm up first, keep shapes the same, and do "
         "not call empty_cache().";
}

std::string GpuAdvice::on_builds() const {
  if (is_vulkan_) return "Create each pipeline once and keep it, or create it on another thread.";
  return "";
}

std::string GpuAdvice::on_fusion() const {
  if (!is_pytorch_) return "";
  if (!is_compiled_) return "Fuse them, as torch.compile does.";
  return "Look for the graph breaks that keep them apart, with TORCH_LOGS=graph_breaks.";
}

std::string GpuAdvice::on_communication() const {
  Nanos hidden = 0;
  Nanos compute = 0;
  for (const DeviceRow& device : report_.devices) {
    add_to(hidden, device.overlap);
    add_to(compute, device.compute);
  }
  if (hidden < compute / 2) return "";
  return "It overlaps with most of the compute already, so send less, or compute more in each "
         "step.";
}

}  // namespace skein::questions
