// Loads the layer as Khronos' loader does from 2026.05.29 on, and unloads it, twice. Each time it
// fills one buffer.
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <cstdlib>
#include <string>

int main() {
  const std::string path = std::getenv("OPENCL_LAYERS");
  unsetenv("OPENCL_LAYERS");  // the installed loader is only to find the driver
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  const auto* driver = *reinterpret_cast<const cl_icd_dispatch* const*>(platform);

  for (int life = 0; life < 2; ++life) {
    void* library = dlopen(path.c_str(), RTLD_LAZY);
    const auto begin = reinterpret_cast<cl_int (*)(cl_uint, const cl_icd_dispatch*, cl_uint*,
                                                   const cl_icd_dispatch**, const cl_ulong*)>(
        dlsym(library, "clInitLayerWithProperties"));
    const auto end = reinterpret_cast<cl_int (*)()>(dlsym(library, "clDeinitLayer"));
    cl_uint entries = 0;
    const cl_icd_dispatch* layer = nullptr;
    if (begin == nullptr || end == nullptr ||
        begin(sizeof *driver / sizeof(void*), driver, &entries, &layer, nullptr) != CL_SUCCESS) {
      return 1;
    }
    cl_context context = driver->clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = layer->clCreateCommandQueue(context, device, 0, nullptr);
    cl_mem buffer = driver->clCreateBuffer(context, 0, 64, nullptr, nullptr);
    layer->clEnqueueFillBuffer(queue, buffer, &life, sizeof life, 0, 64, 0, nullptr, nullptr);
    layer->clFinish(queue);
    if (end() != CL_SUCCESS) return 1;
    dlclose(library);
  }
}
