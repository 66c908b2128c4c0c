// What _skein_pytorch.py calls, with the GIL, when torch has been imported.
#include <atomic>
#include <charconv>
#include <string>

#include "capture/common/guard.hpp"
#include "capture/common/libraries.hpp"
#include "capture/pytorch/layout.hpp"
#include "capture/pytorch/lines.hpp"
#include "capture/pytorch/modules.hpp"
#include "capture/pytorch/operators.hpp"
#include "capture/pytorch/tensors.hpp"

namespace skein::pytorch {
namespace {

constexpr auto this_source = live::SourceId::pytorch;

// A later minor release is tried, since find_layout() checks what the source relies on.
bool is_served(std::string_view version) {
  int minor = 0;
  if (!version.starts_with("2.")) return false;
  std::from_chars(version.data() + 2, version.data() + version.size(), minor);
  return minor >= 1;
}

void refuse(const std::string& why) {
  capture::step_aside(this_source, "PyTorch's operators are not recorded: " + why +
                                       ". Skein serves PyTorch 2.1 to 2.13; use one of those or a "
                                       "newer Skein, or add --without pytorch.");
}

void note_missing(const std::string& what) {
  skein_source_finding("source_incomplete", 1,
                       ("PyTorch's operators are recorded, but not " + what + ".").c_str());
}

// The name of one that is missing, or null.
const char* find_functions(void* library) {
  capture::Lookup lookup(library);
  lookup(torch.add_global_callback, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE");
  lookup(torch.add_thread_local_callback,
         "_ZN2at22addThreadLocalCallbackENS_22RecordFunctionCallbackE");
  lookup(torch.remove_callback, "_ZN2at14removeCallbackEm");
  lookup(torch.name_of, "_ZNK2at14RecordFunction4nameEv");
  lookup(torch.is_async, "_ZNK2at14RecordFunction7isAsyncEv");
  lookup(torch.current_thread, "_ZN2at14RecordFunction15currentThreadIdEv");
  return lookup.missing();
}

// What it raises is dropped, since the trial that it serves then finds nothing.
void call_python(PyObject* function) {
  PyObject* (*call)(PyObject*, PyObject*) = nullptr;
  void (*release)(PyObject*) = nullptr;
  void (*clear_error)() = nullptr;
  capture::Lookup lookup(RTLD_DEFAULT);
  lookup(call, "PyObject_CallObject");
  lookup(release, "Py_DecRef");
  lookup(clear_error, "PyErr_Clear");
  if (lookup.missing() != nullptr) return;
  release(call(function, nullptr));
  clear_error();
}

// What a process has of PyTorch.
struct Imported {
  std::string version;
  const char* folder;
  const TensorImpl* specimen;
  std::function<void()> exercise;
  PyObject* module_call;
  size_t object_header_size;
};

void attach(const Imported& imported) {
  const std::string release = "PyTorch " + imported.version;
  if (!is_served(imported.version)) return refuse("this is " + release);
  const std::string path = capture::loaded_library("libtorch_cpu.so");
  void* library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return refuse(release + " has no libtorch_cpu.so");
  if (const char* missing = find_functions(library)) return refuse(release + " lacks " + missing);
  const std::optional<Layout> found = find_layout(imported.specimen, imported.exercise);
  if (!found) return refuse(release + " lays out its operators' inputs in an unknown way");
  layout = *found;

  if (!observe_tensors(library, imported.exercise))
    note_missing("its tensors' memory, since its allocator's calls could not be redirected");
  if (!observe_modules(imported.module_call, imported.object_header_size))
    note_missing("its modules, since Module.__call__ is not a plain function");
  if (!find_lines_outside(imported.folder))
    note_missing("their lines, since Skein cannot read this Python's frames");
  observe_operators();
}

}  // namespace
}  // namespace skein::pytorch

using namespace skein;
using namespace skein::pytorch;

// find_layout() and observe_modules() describe the arguments.
extern "C" SKEIN_API void skein_pytorch_attach(const char* version, const char* folder,
                                               const TensorImpl* specimen, PyObject* exercise,
                                               PyObject* module_call, size_t header_size) {
  // Another interpreter in the process may import it again.
  static constinit std::atomic<bool> was_called = false;
  if (was_called.exchange(true)) return;
  skein_source_reached(this_source, live::SourceStage::loaded);
  capture::guarded([&] {
    attach({version, folder, specimen, [&] { call_python(exercise); }, module_call, header_size});
  });
}

extern "C" SKEIN_API void skein_pytorch_refuse(const char* error) {
  capture::guarded([&] { refuse(std::string("a trial of it raised ") + error); });
}
