#include "questions/path/meanings.hpp"

#include <ranges>
#include <span>

#include "model/words.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::questions {
namespace {

using Frames = std::span<const Frame* const>;

constexpr std::string_view kernel_function = "(kernel)";

class StackReader {
 public:
  // `called` are the frames inside the innermost that is the program's own.
  StackReader(const CallStacks& code, Frames called) : code_(code), called_(called) {}

  [[nodiscard]] bool has_function(Words words) const {
    return has([&](const Frame& frame) { return has_any(frame.function, words); });
  }
  [[nodiscard]] bool has_file(Words words) const {
    return has([&](const Frame& frame) { return has_any(frame.file, words); });
  }
  [[nodiscard]] bool has_module(Words words) const {
    return has([&](const Frame& frame) { return has_any(code_.module_of(frame), words); });
  }

  [[nodiscard]] Purpose purpose() const {
    using enum Purpose;
    if (has_function({unsampled_function})) return unsampled;
    if (is_starting()) return starting;
    if (compiler()) return compiling;
    if (has_function({collecting_function, "runtime.gcBgMarkWorker", "runtime.gcAssistAlloc",
                      "Heap::CollectGarbage"}))
      return collecting;
    if (has([&](const Frame& frame) { return is_of_driver(code_, frame); })) {
      // NVIDIA's driver yields in a launch or a copy until its queue has room.
      return has_function(
                 {"Synchronize", "WaitFor", "WaitIdle", "clFinish", "glFinish", "sched_yield"})
                 ? gpu_wait
                 : gpu_call;
    }
    if (has_module({"libmpi", "libopen-pal", "libgloo"})) return messaging;
    if (is_signalling()) return signalling;
    if (has_file({"/torch/nn/", "/torch/autograd/", "/torch/optim/", "/keras/", "/flax/"}) ||
        has_function({"torch::autograd::Engine"}))
      return modelling;
    if (has_function({"pthread_mutex_", "pthread_rwlock_", "pthread_spin_", "lll_lock_"}) &&
        !has_function({"malloc", "_IO_"}))
      return locking;
    if (has_function({"fsync", "fdatasync", "msync"})) return syncing;
    if (has_function({"sleep_until"})) return pacing;
    return has_function({"EventLoop._run_once"}) ? event_loop : plain;
  }

  // None if nothing compiles. One that drives others comes before them.
  [[nodiscard]] std::optional<Compiler> compiler() const {
    using enum Compiler;
    // These files also have the functions that run what was compiled.
    const auto compiles_in = [&](std::string_view file) {
      return has([&](const Frame& frame) {
        return has_any(frame.file, {file}) && has_any(frame.function, {"compile"});
      });
    };
    if (has_file({"/torch/_dynamo/convert_frame"}) || compiles_in("/torch/_inductor/compile_fx"))
      return torch;
    if (has_file({"/jax/_src/compiler"})) return jax;
    if (has_module({"libnvrtc"}) && has_module({"libcudnn"})) return cudnn;
    const bool is_other =
        has_module({"libLLVM", "libclang", "libnvrtc", "ptxjitcompiler", "libshaderc",
                    "libamd_comgr", "libllvmlite", "libnvidia-gpucomp", "libnvidia-glvkspirv"}) ||
        has_file({"/numba/core/compiler", "/re/_compiler.py", "/sre_compile.py",
                  "/bits/regex_compiler"}) ||
        compiles_in("/triton/compiler/") ||
        has_function({"clBuildProgram", "vkCreateComputePipelines", "vkCreateGraphicsPipelines",
                      "std::__detail::_Compiler<", "regcomp"});
    return is_other ? std::optional(other) : std::nullopt;
  }

  static bool is_of_driver(const CallStacks& code, const Frame& frame) {
    return has_any(code.module_of(frame),
                   {"libvulkan", "libOpenCL", "libpocl", "libcuda.", "libcudart", "libamdhip",
                    "libhsa-runtime", "libGL", "libEGL", "libgallium", "_dri.so", "swiftshader",
                    "libnvidia-"});
  }

 private:
  [[nodiscard]] bool has(auto&& is_meant) const {
    return std::ranges::any_of(called_, [&](const Frame* frame) { return is_meant(*frame); });
  }

  [[nodiscard]] bool is_starting() const {
    const bool runs_python =
        has([](const Frame& frame) { return frame.language == Language::python; });
    return has_file({"<frozen importlib", "<frozen site>"}) || has_module({"ld-linux"}) ||
           has_function({"__run_exit_handlers", "Py_Initialize", "Py_Finalize", "MPI_Init",
                         "MPI_Finalize", "vkCreateInstance", "vkCreateDevice", "clGetPlatformIDs",
                         "clGetDeviceIDs", "clCreateContext", "cuInit", "cuCtxCreate",
                         "cuDevicePrimaryCtxRetain", "ncclCommInit"}) ||
           (!runs_python && has_function({"Py_BytesMain"}));
  }

  // OpenMP's runtimes also lie under the work that they hand out.
  [[nodiscard]] bool is_signalling() const {
    const auto innermost = std::ranges::find_if(called_, [&](const Frame* frame) {
      return frame->function != kernel_function && !code_.module_of(*frame).starts_with("libc.");
    });
    return (innermost != called_.end() &&
            has_any(code_.module_of(**innermost), {"libgomp", "libomp", "libiomp"})) ||
           has_function({"sched_yield", "pthread_barrier_wait", "pthread_cond_"});
  }

  const CallStacks& code_;
  Frames called_;
};

// A forked Python worker has all its parent's frames below its own.
Frames of_own_job(Frames frames) {
  const auto start = std::ranges::find_if(frames, [](const Frame* frame) {
    return frame->function.ends_with("run") &&
           has_any(frame->file, {"/threading.py", "/multiprocessing/process.py"});
  });
  return start == frames.begin() ? frames : Frames(frames.begin(), start);
}

const Frame* entry_of(const CallStacks& code, Frames frames) {
  const Frame* entry = nullptr;
  for (const Frame* frame : frames | std::views::reverse) {
    if (is_of_system(code, *frame)) continue;
    entry = frame;
    if (!is_nameless(*frame)) break;
  }
  return entry;
}

}  // namespace

bool is_nameless(const Frame& frame) {
  return frame.function.starts_with("operator()") ||
         has_any(frame.function, {"{lambda", "<lambda>", "<listcomp>", "<genexpr>", "<dictcomp>",
                                  "<setcomp>", "::$_"});
}

Meaning meaning_of(const CallStacks& code, StackId stack) {
  if (stack == StackId{}) return {};
  const CallStacks::Frames all = code.frames_of(stack);
  const Frames frames = of_own_job(all);
  const Frame* nearest = own_frame_among(code, frames);
  const auto innermost = std::ranges::find(frames, nearest);
  const bool has_own = is_programs_own(code, *nearest);

  Meaning meaning = {.own = {nearest}};
  std::copy_if(innermost + 1, frames.end(), std::back_inserter(meaning.own),
               [&](const Frame* frame) { return has_own && is_programs_own(code, *frame); });
  if (innermost != frames.begin()) meaning.callee = *(innermost - 1);
  for (const Frame* frame : Frames(frames.begin(), innermost)) {
    if (frame->module != nearest->module && has_name(*frame)) meaning.library_call = frame;
  }
  meaning.entry = entry_of(code, frames);
  meaning.is_drivers_thread =
      !has_own && meaning.entry != nullptr && StackReader::is_of_driver(code, *meaning.entry);
  meaning.touches_new_memory =
      frames.size() > 1 && frames[0]->function == kernel_function &&
      (!is_of_system(code, *frames[1]) ||
       has_any(frames[1]->function, {"memset", "memcpy", "memmove", "malloc", "std::"}));

  const StackReader called(code, {frames.begin(), has_own ? innermost : frames.end()});
  meaning.purpose = called.purpose();
  // Programs bring ggml along, so its frames look like their own.
  if (meaning.purpose == Purpose::plain &&
      StackReader(code, frames).has_function({"ggml_compute_forward"}))
    meaning.purpose = Purpose::modelling;
  if (meaning.purpose == Purpose::compiling)
    meaning.compiler = called.compiler().value_or(Compiler::other);
  meaning.is_timed = called.has_function({"timedwait", "clockwait"});
  meaning.takes_job = called.has_function({"Queue.get"});
  meaning.is_join = called.has_function({"Thread.join"});
  // Events, queues and joins reach the same lock through Python's own library.
  const auto python = std::ranges::find(frames, Language::python, &Frame::language);
  meaning.takes_lock = python != frames.end() && python != frames.begin() &&
                       (python == innermost || (*python)->function == "Handler.acquire") &&
                       has_own &&
                       called.has_function({"sem_wait", "sem_clockwait", "sem_timedwait"});
  meaning.blocks_loop = std::ranges::count(frames, "Handle._run", &Frame::function) > 0;
  meaning.loads_input = std::ranges::any_of(all, [](const Frame* frame) {
    return frame->file.ends_with("/torch/utils/data/dataloader.py") &&
           frame->function.ends_with("__next__");
  });
  return meaning;
}

}  // namespace skein::questions
