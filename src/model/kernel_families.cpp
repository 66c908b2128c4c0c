#include "model/kernel_families.hpp"

#include <array>
#include <string>

#include "model/words.hpp"

namespace skein {
namespace {

// Small letters and digits alone, so that all_reduce and AllReduce are one.
std::string squeezed(std::string_view name) {
  std::string text;
  for (const char c : name) {
    if (is_alphanumeric(c)) text += is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return text;
}

Family family_in(std::string_view text) {
  using enum Family;
  if (has_any(text, {"attention", "attn", "flashfwd", "flashbwd", "fmha", "sdpa"}))
    return attention;
  if (has_any(text, {"elementwise", "pointwise", "tritonpoi", "multitensorapply", "andmulkernel"}))
    return elementwise;
  if (has_any(text, {"fprop", "dgrad", "wgrad", "convol", "conv1d", "conv2d", "conv3d", "winograd",
                     "scudnn", "igemm", "spconv"}))
    return convolution;
  if (has_any(text,
              {"gemm", "gemv", "matmul", "nvjet", "cijk", "mulmat", "splitkreduce", "wvsplitk"}))
    return gemm;
  if (has_any(text,
              {"reduce", "reduction", "softmax", "norm", "tritonred", "tritonper", "bnfw", "bnbw"}))
    return reduction;
  return other;
}

}  // namespace

Family family_of(GpuOpKind kind, std::string_view name) {
  if (kind == GpuOpKind::copy || kind == GpuOpKind::fill) return Family::copy;
  if (!collective_of_kernel(name).empty()) return Family::collective;
  // The function's own name counts for more than its arguments.
  const Family family = family_in(squeezed(name.substr(0, name.find('<'))));
  return family != Family::other ? family : family_in(squeezed(name));
}

std::string_view name_of(Family family) {
  constexpr std::array names = {"gemm",      "convolution", "attention", "elementwise",
                                "reduction", "collective",  "copy",      "other"};
  return names.at(static_cast<size_t>(family));
}

std::string_view collective_of_kernel(std::string_view name) {
  if (name.starts_with("void ")) name.remove_prefix(5);
  name = name.substr(0, name.find_first_of("(<"));
  return has_any(name, {"nccl", "rccl", "hccl", "msccl", "cross_device_reduce"}) ? name : "";
}

bool is_rendezvous(std::string_view collective) {
  return has_any(squeezed(collective),
                 {"allreduce", "allgather", "alltoall", "barrier", "reducescatter"});
}

}  // namespace skein
