// A toy network on OpenCL. It knows nothing of Skein, which sees its GPU work all the same.
#pragma once

#include <CL/cl.h>

#include <vector>

namespace example {

// Samples, one after another.
using Rows = std::vector<float>;
constexpr size_t row_width = 64;
constexpr size_t max_rows = 16'384;

// One kernel with a queue of its own, for one thread at a time. Failures throw.
class Layer {
 public:
  explicit Layer(const char* kernel_name);
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;
  ~Layer();

  // Each waits for its work.
  void upload(const Rows& rows);
  void run(size_t rows);
  void download(Rows& rows);

 private:
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  cl_kernel kernel_ = nullptr;
  cl_mem input_ = nullptr;
  cl_mem output_ = nullptr;
};

}  // namespace example
