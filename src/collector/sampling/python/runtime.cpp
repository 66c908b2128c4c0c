#include "collector/sampling/python/runtime.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include "live/clock.hpp"

namespace skein::collector {
namespace {

// Of struct _gil_runtime_state.
constexpr uint64_t size_of_gil = 208;
constexpr uint64_t last_holder_of_gil = 8;

// The list of robust locks that glibc gives the kernel for each thread lies in its pthread_t. That
// holds in a container and after a fork too, where the id that Python has noted is not ours. Zero
// with another C library.
uint64_t robust_list_of(int64_t tid) {
  uint64_t list = 0;
  size_t size = 0;
  syscall(SYS_get_robust_list, static_cast<pid_t>(tid), &list, &size);
  return list;
}
constexpr uint64_t size_of_pthread = 2048;

}  // namespace

bool PythonRuntime::read_offsets() {
  offsets_ = layout_.runtime;
  if (layout_.minor < 13) return true;
  constexpr uint64_t cookie = 0x7970'6775'6265'6478;  // "xdebugpy"
  for (uint64_t* offset :
       {&offsets_.first_interpreter, &offsets_.next_interpreter, &offsets_.first_thread,
        &offsets_.gil, &offsets_.gc, &offsets_.gc_is_collecting})
    *offset = memory_.get<uint64_t>(address_ + *offset);
  return memory_.get<uint64_t>(address_) == cookie;
}

void PythonRuntime::read_threads(int64_t tid) {
  // The lists may be changing, and then lead in a circle.
  size_t steps_left = 10'000;
  const Nanos start = live::monotonic_ns();
  const auto word = [&](uint64_t address) { return memory_.get<uint64_t>(address); };
  threads_.clear();
  memory_.take(tid, plan_);
  for (uint64_t interpreter = read_offsets() ? word(address_ + offsets_.first_interpreter) : 0;
       interpreter != 0 && steps_left > 0;
       interpreter = word(interpreter + offsets_.next_interpreter)) {
    const uint64_t gil =
        layout_.minor < 12 ? address_ + offsets_.gil : word(interpreter + offsets_.gil);
    --steps_left;
    for (uint64_t state = word(interpreter + offsets_.first_thread); state != 0 && steps_left > 0;
         state = word(state + python::next_thread), --steps_left) {
      threads_.push_back(
          {state, word(state + layout_.thread.pthread),
           layout_.thread.tid != 0 ? memory_.get<int64_t>(state + layout_.thread.tid) : 0, gil,
           interpreter + offsets_.gc + offsets_.gc_is_collecting});
    }
  }
  const Nanos now = live::monotonic_ns();
  next_due_ = now + 100 * (now - start);
}

bool PythonRuntime::is_due() const {
  return live::monotonic_ns() >= next_due_;
}

std::vector<PythonRuntime::Thread> PythonRuntime::threads_for(int64_t tid) const {
  const uint64_t list = robust_list_of(tid);
  std::vector<Thread> own;
  for (const Thread& thread : threads_) {
    if (list != 0 ? list - thread.pthread < size_of_pthread : thread.own_tid == tid)
      own.push_back(thread);
  }
  return own;
}

bool PythonRuntime::is_thread(int64_t tid, uint64_t pthread) {
  return pthread != 0 && robust_list_of(tid) - pthread < size_of_pthread;
}

bool PythonRuntime::is_in_gil(const Thread& thread, uint64_t address) {
  return address - thread.gil < size_of_gil;
}

uint64_t PythonRuntime::last_holder_address(const Thread& thread) {
  return thread.gil + last_holder_of_gil;
}

}  // namespace skein::collector
