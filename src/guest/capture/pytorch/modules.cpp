// Hooks would turn off PyTorch's fast paths, and a wrapper would show in tracebacks and be traced
// by torch.compile. So the function stays, and only the pointer through which C calls it is
// changed.
#include "capture/pytorch/modules.hpp"

#include <dlfcn.h>

#include "capture/common/guard.hpp"
#include "capture/pytorch/lasting_set.hpp"
#include "capture/pytorch/zones.hpp"

namespace skein::pytorch {
namespace {

using Vectorcall = PyObject* (*)(PyObject* function, PyObject* const* args, size_t count_and_flag,
                                 PyObject* keywords);

// In a type object, after the header.
constexpr size_t type_name_offset = 8;
constexpr size_t vectorcall_offset_offset = 40;

// Of one class. Some programs make a new module for each call.
constexpr uint32_t most_numbered = 1000;

constinit size_t object_header_size = 0;
constinit Vectorcall plain_call = nullptr;

const void* type_of(const PyObject* object) {
  return field_of<const void*>(object, object_header_size - sizeof(void*));
}

std::string_view class_name_of(const PyObject* object) {
  return field_of<const char*>(type_of(object), object_header_size + type_name_offset);
}

struct ModuleClass {
  std::string name;
  Module unnumbered;  // for all after the first so many
  std::atomic<uint32_t> instances = 0;
};

// A module that comes to lie where an earlier one of its class did takes over its number.
struct Instance {
  const PyObject* object;
  const ModuleClass* its_class;
  Module module;
};

constinit LastingSet<ModuleClass, 12> module_classes;
constinit LastingSet<Instance, 15> instances;

Module module_called(std::string_view name) {
  const std::string forward = std::string("nn.Module: ").append(name);
  return {forward, forward + " (backward)"};
}

// As in torch.profiler, those of a class are numbered in the order of their first calls.
const Module* module_of(const PyObject* object) {
  const std::string_view name = class_name_of(object);
  ModuleClass* its_class = module_classes.find_or_add(
      hash_of_name(name), [&](const ModuleClass& other) { return other.name == name; },
      [&] {
        return std::make_unique<ModuleClass>(std::string(name),
                                             module_called(std::string(name) + "_N"));
      });
  if (its_class == nullptr) return nullptr;
  const Instance* instance = instances.find_or_add(
      reinterpret_cast<uintptr_t>(object),
      [&](const Instance& other) { return other.object == object && other.its_class == its_class; },
      [&]() -> std::unique_ptr<Instance> {
        if (its_class->instances >= most_numbered) return nullptr;
        const std::string numbered = its_class->name + "_" + std::to_string(its_class->instances++);
        return std::make_unique<Instance>(Instance{object, its_class, module_called(numbered)});
      });
  return instance != nullptr ? &instance->module : &its_class->unnumbered;
}

[[gnu::noinline]] void begin_module(const void* key, const PyObject* object) {
  capture::guarded([&] {
    const Module* module = module_of(object);
    const std::string_view name =
        module != nullptr ? std::string_view(module->name) : "nn.Module: (other classes)";
    OpenZones& zones = OpenZones::of_this_thread();
    zones.begin({key, {Category::python_function, name}, {zones.top().origin.line, module}});
  });
}

[[gnu::noinline]] void end_module(const void* key) {
  capture::guarded([&] { OpenZones::of_this_thread().end(key); });
}

// It has nothing to clean up, since Python may end a daemon thread by unwinding through it.
PyObject* call_module(PyObject* function, PyObject* const* args, size_t count_and_flag,
                      PyObject* keywords) {
  if (count_and_flag << 1 == 0) return plain_call(function, args, count_and_flag, keywords);
  const void* key = args[0];
  begin_module(key, args[0]);
  PyObject* result = plain_call(function, args, count_and_flag, keywords);
  end_module(key);
  return result;
}

}  // namespace

bool observe_modules(PyObject* call, size_t header_size) {
  object_header_size = header_size;
  if (type_of(call) != dlsym(RTLD_DEFAULT, "PyFunction_Type")) return false;
  const auto offset = field_of<size_t>(type_of(call), header_size + vectorcall_offset_offset);
  plain_call = field_of<Vectorcall>(call, offset);
  // From Python 3.12 on, the interpreter has to be told.
  if (void* set = dlsym(RTLD_DEFAULT, "PyFunction_SetVectorcall")) {
    reinterpret_cast<void (*)(PyObject*, Vectorcall)>(set)(call, call_module);
  } else {
    *reinterpret_cast<Vectorcall*>(reinterpret_cast<char*>(call) + offset) = call_module;
  }
  return true;
}

}  // namespace skein::pytorch
