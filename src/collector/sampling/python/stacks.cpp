#include "collector/sampling/python/stacks.hpp"

#include <ranges>

namespace skein::collector {
namespace {

uint64_t key_of_call(std::span<const PythonCall> calls, size_t callee) {
  const uint64_t site = callee == 0 ? 0
                                    : live::stirred(calls[callee - 1].function,
                                                    calls[callee - 1].instruction_address);
  return live::stirred(site, calls[callee].function);
}

}  // namespace

PythonStack PythonStacks::of(int64_t tid, Knowledge knowledge) {
  constexpr size_t most_threads = 4096;
  constexpr size_t most_calls = 200'000;
  if (plans_.size() >= most_threads) plans_.clear();
  if (proved_.size() >= most_calls) proved_.clear();
  for (const bool is_fresh : {false, true}) {
    if (is_fresh && knowledge == Knowledge::none && !runtime_.is_due()) break;
    if (is_fresh) runtime_.read_threads(tid);
    for (const PythonRuntime::Thread& thread : runtime_.threads_for(tid)) {
      if (PythonStack stack = of(tid, thread, knowledge == Knowledge::is_blocked);
          !stack.lines.empty())
        return stack;
    }
  }
  return {};
}

PythonStack PythonStacks::of(int64_t tid, const PythonRuntime::Thread& thread, bool is_blocked) {
  constexpr int most_attempts = 4;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const Reading reading = read(tid, thread);
    if (reading.calls.empty() && reading.is_whole) break;
    const size_t count = is_blocked ? reading.calls.size() : prove(tid, thread, reading);
    if (count == 0) continue;
    PythonStack stack = {
        {}, reading.is_whole, reading.calls[count - 1].instruction_address, reading.is_collecting};
    for (size_t i = count; i-- > 0;)
      stack.lines.push_back({functions_.line_of(reading.calls[i]), reading.calls[i].frame.place});
    return stack;
  }
  return {};
}

PythonStacks::Reading PythonStacks::read(int64_t tid, const PythonRuntime::Thread& thread) {
  Plans& plans = plans_[tid];
  memory_.take(tid, plans.frames);
  // Its state may have been freed.
  if (memory_.get<uint64_t>(thread.state + layout_.thread.pthread) != thread.pthread) return {};
  std::array<python::Frame, live::max_stack_depth> room;
  const python::Frames frames = python::frames_of(layout_, memory_, thread.state, room);
  Reading reading = {
      .is_whole = frames.are_whole,
      .is_collecting =
          memory_.get<int32_t>(thread.is_collecting) != 0 &&
          memory_.get<uint64_t>(PythonRuntime::last_holder_address(thread)) == thread.state};

  functions_.look(tid, plans.code);
  for (const python::Frame& frame : std::views::reverse(frames.all)) {
    const PythonCall call = functions_.call_of(frame);
    if (call.function == 0) {
      reading.is_whole &= !reading.calls.empty();
      break;
    }
    if (call.instruction) reading.calls.push_back(call);
  }
  return reading;
}

size_t PythonStacks::count_proved(const Reading& reading) const {
  size_t count = 0;
  while (count < reading.calls.size() && proved_.contains(key_of_call(reading.calls, count)))
    ++count;
  return count;
}

size_t PythonStacks::prove(int64_t tid, const PythonRuntime::Thread& thread,
                           const Reading& reading) {
  const std::span calls = reading.calls;
  // A generator that has just yielded has no caller either.
  if (calls.empty() || (calls[0].is_resumable && reading.is_whole)) return 0;
  proved_.insert(key_of_call(calls, 0));
  size_t count = count_proved(reading);
  while (count < calls.size() && functions_.is_calling(calls[count - 1], calls[count], memory_)) {
    proved_.insert(key_of_call(calls, count));
    count = count_proved(reading);
  }
  if (count == calls.size()) return count;
  prove_by_stillness(tid, thread, calls, count);
  return count_proved(reading);
}

// For calls that go through an operator or through native code: the caller stays at its instruction
// in all of some more readings, and the callee is under it in one of them.
void PythonStacks::prove_by_stillness(int64_t tid, const PythonRuntime::Thread& thread,
                                      std::span<const PythonCall> calls, size_t wanted) {
  constexpr int more_readings = 6;
  size_t still = calls.size();  // so many of the outermost
  size_t seen_again = 0;
  for (int i = 0; i < more_readings; ++i) {
    const Reading again = read(tid, thread);
    const auto same = static_cast<size_t>(std::ranges::mismatch(calls, again.calls, {},
                                                                &PythonCall::instruction_address,
                                                                &PythonCall::instruction_address)
                                              .in1 -
                                          calls.begin());
    const bool has_next = same < std::min(calls.size(), again.calls.size()) &&
                          calls[same].function == again.calls[same].function;
    still = std::min(still, same);
    seen_again = std::max(seen_again, same + (has_next ? 1 : 0));
    if (still < wanted) return;
  }
  for (size_t callee = wanted; callee <= still && callee < seen_again; ++callee)
    proved_.insert(key_of_call(calls, callee));
}

}  // namespace skein::collector
