// Where the parameters of HIP's functions lie in what AMD's two profilers hand over.
// rocprofiler-sdk can list them itself, but it formats each through a stream, and reads buffers
// for results as if they were texts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace skein::rocm {

// rocprofiler v2 has a copy of what a pointer to a pointer refers to, right after it.
enum class Layout { of_sdk, of_v2 };

struct Parameter {
  using Value = std::variant<int64_t, uint64_t, std::string>;

  std::string name;
  char type;
  size_t offset;

  [[nodiscard]] bool is_stream() const { return type == 's'; }
  // `parameters` is the function's structure.
  [[nodiscard]] Value value_in(const std::byte* parameters) const;
};

// Those that are passed by value. Empty for a function that is not listed.
std::vector<Parameter> parameters_of(std::string_view function, Layout layout);

}  // namespace skein::rocm
