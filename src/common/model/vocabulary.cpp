#include "model/vocabulary.hpp"

#include <algorithm>
#include <array>

#include "base/numbers.hpp"
#include "model/values.hpp"
#include "model/words.hpp"

namespace skein {
namespace {

bool is_api_call(const Site& site) {
  const auto starts = [&](std::string_view prefix) {
    return site.name.starts_with(prefix) && site.name.size() > prefix.size() &&
           is_capital(site.name[prefix.size()]);
  };
  return std::ranges::any_of(Words{"cuda", "cu", "hip", "vk", "cl"}, starts) ||
         site.name.starts_with("hsa_") || site.category.ends_with("_runtime") ||
         site.category.ends_with("_driver");
}

// Under emit_nvtx, PyTorch's operators are ranges like the program's own.
bool is_name_of_operator(std::string_view name) {
  return name.starts_with("aten::") || name.starts_with("c10d::") ||
         name.starts_with("autograd::engine::") || name == "record_param_comms";
}

// OpenGL's calls have names that other APIs' calls contain, so they are told by their category.
Role role_of_opengl_call(std::string_view name) {
  if (has_any(name, {"Finish", "Wait", "GetQueryObject"})) return Role::wait;
  if (has_any(name, {"Shader", "Program"})) return Role::build;
  if (name == "glGetError") return Role::call;
  if (name.starts_with("glGet") || name.starts_with("glRead") || name.starts_with("glMap") ||
      name.starts_with("glTex") || name.starts_with("glCompressed"))
    return Role::transfer;
  return Role::call;
}

Role role_of_call(std::string_view name) {
  if (has_any(name, {"Synchronize", "WaitForFences", "WaitSemaphores", "WaitIdle", "clFinish",
                     "clWaitForEvents", "signal_wait"}))
    return Role::wait;
  if (has_any(name, {"Memcpy", "EnqueueRead", "EnqueueWrite", "EnqueueMap"})) return Role::transfer;
  if (has_any(name, {"Malloc", "Alloc", "Free", "HostRegister", "clCreateBuffer", "clCreateImage",
                     "pool_allocate"}))
    return has_any(name, {"CommandBuffers", "DescriptorSets"}) ? Role::call : Role::allocation;
  if (has_any(name, {"Pipelines", "BuildProgram", "CompileProgram", "LinkProgram", "ModuleLoad",
                     "LibraryLoad", "cuLinkAdd", "cuLinkComplete", "vkCreateShadersEXT"}))
    return Role::build;
  return Role::call;
}

}  // namespace

Role role_of(const Site& site) {
  if (site.name.starts_with("nn.Module: ")) return Role::module;
  // PyTorch of 2021 files its steps among the operators.
  if (site.name.starts_with("ProfilerStep#")) return Role::zone;
  if (site.category == "cpu_op" || site.category == "Operator") return Role::operation;
  if (site.category == "nvtx" && is_name_of_operator(site.name)) return Role::operation;
  if (site.category == "Trace" || site.category == "os:idle") return Role::profiler;
  // A launch that waits for room in the GPU's queue.
  if (site.category == "profiler" && site.name == "Command Buffer Full") return Role::wait;
  // The work is in the zones on the fiber's own track.
  if (site.category == "fiber" && site.name.starts_with("running: ")) return Role::profiler;
  if (site.category == "python_function") return Role::function;
  if (site.category == lock_category && site.name.starts_with(lock_wait_prefix))
    return Role::lock_wait;
  if (site.category == "opengl") return role_of_opengl_call(site.name);
  return is_api_call(site) ? role_of_call(site.name) : Role::zone;
}

bool is_known_to_wait(const Site& site) {
  const Role role = role_of(site);
  if (role == Role::call)
    return has_any(site.name, {"Acquire", "Present", "QueryPoolResults", "SwapBuffers", "Wait"});
  // Those that need a result on the host wait for the GPU, in calls that the trace may lack.
  if (role == Role::operation) {
    return site.name == "aten::to" ||
           has_any(site.name, {"c10d", "record_param_comms", "wait", "recv", "read", "sync",
                               "::item", "local_scalar", "nonzero", "::copy_", "::_to_copy",
                               "masked_select", "::equal", "unique"});
  }
  return may_wait_for_gpu(role) || role == Role::lock_wait;
}

bool is_migration(const GpuOp& op) {
  return op.kind == GpuOpKind::copy && op.name.starts_with("Unified Memory ");
}

std::string with_numbers_folded(std::string_view name) {
  std::string text;
  for (size_t at = 0; at < name.size();) {
    const size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    // One in brackets is a line of source.
    const bool stands_alone = end > at && at > 0 && !is_alphanumeric(name[at - 1]) &&
                              name[at - 1] != '(' &&
                              (end == name.size() || !is_alphanumeric(name[end]));
    const size_t size = std::max<size_t>(end - at, 1);
    text += stands_alone ? "N" : name.substr(at, size);
    at += size;
  }
  return text;
}

bool is_called(std::string_view name, std::string_view wanted) {
  const size_t fold = wanted.find('N');
  return name == wanted ||
         (fold != std::string_view::npos && name.starts_with(wanted.substr(0, fold)) &&
          with_numbers_folded(name) == wanted);
}

std::string with_serials_folded(std::string_view name) {
  constexpr size_t shortest_address = 8;
  std::string text;
  while (!name.empty()) {
    text += name.front();
    name.remove_prefix(1);
    const bool is_address = text.ends_with("0x");
    if (!is_address && !text.ends_with('#')) continue;
    const size_t digits = std::min(
        name.find_first_not_of(is_address ? "0123456789abcdefABCDEF" : "0123456789"), name.size());
    if (digits < (is_address ? shortest_address : 1)) continue;
    text += 'N';
    name.remove_prefix(digits);
  }
  return text;
}

bool is_of_backward_pass(const Site& site) {
  return role_of(site) == Role::operation && has_any(site.name, {"Backward", "autograd::engine"});
}

std::string_view collective_of_zone(std::string_view name) {
  constexpr std::array<std::string_view, 7> starts = {"All",    "Barrier", "Bcast", "Reduce",
                                                      "Gather", "Scatter", "Scan"};
  const bool is_of_mpi = name.starts_with("MPI_") && !name.starts_with("MPI_Alloc") &&
                         std::ranges::any_of(starts, [&](std::string_view start) {
                           return name.substr(4).starts_with(start);
                         });
  return is_of_mpi || (name.starts_with("gloo:") && !has_any(name, {"send", "recv"})) ? name : "";
}

std::string shapes_in(Args args) {
  return text_of(args, "Input Dims") + text_of(args, "Input dims");
}

std::optional<int64_t> rank_of(const Process& process) {
  const auto rank = process.properties.find(rank_property);
  return rank == process.properties.end() ? std::nullopt : parse_number<int64_t>(rank->second);
}

}  // namespace skein
