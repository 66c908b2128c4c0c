// Starts as CUDA does in a program that has loaded no CUPTI.
#include <dlfcn.h>

#include <cstdlib>

int main() {
  void* tool = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  return reinterpret_cast<int (*)()>(dlsym(tool, "InitializeInjection"))() == 1 ? 0 : 1;
}
