// Reports the memory of tensors, as a pool for each device.
#pragma once

#include <functional>

namespace skein::pytorch {

// `library` is a handle through which libc10.so is found, and `exercise` makes a tensor on the CPU.
// False if that tensor was not seen, and then no memory is recorded.
bool observe_tensors(void* library, const std::function<void()>& exercise);

}  // namespace skein::pytorch
