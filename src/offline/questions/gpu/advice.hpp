// Advice that fits the API and the framework of a trace, and that the program does not follow yet.
#pragma once

#include <string>

namespace skein::questions {

struct Report;

class GpuAdvice {
 public:
  explicit GpuAdvice(const Report& report);

  // `subject` is that of the cause. An empty text leaves the advice of its kind.
  [[nodiscard]] std::string on_launches() const;
  [[nodiscard]] std::string on_copies(std::string_view subject) const;
  [[nodiscard]] static std::string on_waits(std::string_view subject);
  [[nodiscard]] std::string on_allocations() const;
  [[nodiscard]] std::string on_builds() const;
  [[nodiscard]] std::string on_fusion() const;
  [[nodiscard]] std::string on_communication() const;

 private:
  const Report& report_;
  bool is_vulkan_ = false;
  bool is_opencl_ = false;
  bool has_streams_ = false;  // CUDA or HIP
  bool has_graphs_ = false;
  bool is_pytorch_ = false;
  bool is_compiled_ = false;  // by torch.compile
};

}  // namespace skein::questions
