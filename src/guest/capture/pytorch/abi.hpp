// What the source uses of PyTorch and Python, declared here so that it needs the headers of
// neither. These are the same from PyTorch 2.1 to 2.13. What differs among releases is in
// layout.hpp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

namespace skein::pytorch {

struct PyObject;
struct RecordFunction;  // one call of an operator, or one range
struct TensorImpl;

// The value of type T that lies `offset` bytes into an object of PyTorch's or Python's.
template <class T>
T field_of(const void* object, size_t offset) {
  T value;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T is often a pointer
  std::memcpy(static_cast<void*>(&value), static_cast<const char*>(object) + offset, sizeof(T));
  return value;
}

// c10::IValue
struct Value {
  const void* payload;
  uint32_t tag;
};

// at::ObserverContext. PyTorch deletes it after the end callback.
struct Context {
  virtual ~Context() = default;
};

// Some of at::RecordScope.
enum class Scope : uint8_t { function = 0, backward_function = 1, user = 7 };

// at::RecordFunctionCallback
struct Callback {
  std::unique_ptr<Context> (*start)(const RecordFunction& record);
  void (*end)(const RecordFunction& record, Context* context);
  double probability = 1;
  std::array<bool, 10> scopes{};
  bool needs_inputs = false;
  // Other wishes, and room for those of later releases.
  std::array<bool, 37> rest{};

  [[nodiscard]] Callback in(Scope scope) const {
    Callback narrowed = *this;
    narrowed.scopes.at(static_cast<size_t>(scope)) = true;
    return narrowed;
  }
};

// The functions of libtorch_cpu.so, all set before the first callback is added.
struct Torch {
  uint64_t (*add_global_callback)(Callback callback);
  uint64_t (*add_thread_local_callback)(Callback callback);
  void (*remove_callback)(uint64_t handle);
  const char* (*name_of)(const RecordFunction* record);
  bool (*is_async)(const RecordFunction* record);
  uint64_t (*current_thread)();
};
inline constinit Torch torch{};

}  // namespace skein::pytorch
