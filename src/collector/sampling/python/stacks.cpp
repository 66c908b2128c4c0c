#include "collector/sampling/python/stacks.hpp"

#include <ranges>
#include <utility>

namespace skein::collector {
namespace {

uint64_t key_of_call(std::span<const PythonCall> calls, size_t callee) {
  if (callee == 0) return calls[0].function;
  const PythonCall& caller = calls[callee - 1];
  return live::stirred(live::stirred(caller.function, caller.instruction_address),
                       calls[callee].function);
}

// The one that at least half of the stacks have at that depth, or null. A thread's outermost
// function is there all the time.
const python::Frame* usual_frame_at(size_t depth,
                                    const std::vector<std::vector<python::Frame>>& stacks) {
  const size_t least = depth == 0 ? stacks.size() : stacks.size() / 2;
  for (const std::vector<python::Frame>& one : stacks) {
    const auto has_same = [&](const std::vector<python::Frame>& other) {
      return other.size() > depth && other[depth].code == one[depth].code;
    };
    if (one.size() > depth &&
        std::cmp_greater_equal(std::ranges::count_if(stacks, has_same), least))
      return &one[depth];
  }
  return nullptr;
}

}  // namespace

PythonStack PythonStacks::of(int64_t tid, Knowledge knowledge) {
  constexpr size_t most_threads = 4096;
  constexpr size_t most_calls = 200'000;
  if (plans_.size() >= most_threads) plans_.clear();
  if (proved_.size() >= most_calls) proved_.clear();
  if (credits_.size() >= most_calls) credits_.clear();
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
  constexpr int most_attempts = 12;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const Reading reading = read(tid, thread);
    if (reading.calls.empty() && reading.is_whole) break;
    const size_t count = is_blocked ? reading.calls.size()
                                    : prove(tid, thread, reading, attempt + 1 == most_attempts);
    if (count == 0) continue;
    PythonStack stack = {{}, reading.is_whole, reading.calls[count - 1].instruction_address};
    for (size_t i = count; i-- > 0;)
      stack.lines.push_back({functions_.line_of(reading.calls[i]), reading.calls[i].frame.place});
    stack.is_collecting = !is_blocked && is_collecting(reading);
    return stack;
  }
  return {};
}

// While a finalizer waits, a collection is going on and other threads run. The thread that collects
// runs no Python, so a collection that is seen at two instructions is not believed any further.
bool PythonStacks::is_collecting(const Reading& reading) {
  if (reading.collection == 0) return false;
  const uint64_t instruction = reading.calls.back().instruction_address;
  if (std::exchange(collection_, reading.collection) != reading.collection)
    collecting_at_ = instruction;
  if (collecting_at_ != instruction) collecting_at_ = 0;
  return collecting_at_ != 0;
}

PythonStacks::Reading PythonStacks::read(int64_t tid, const PythonRuntime::Thread& thread) {
  Plans& plans = plans_[tid];
  memory_.take(tid, plans.frames);
  // Its state may have been freed.
  if (memory_.get<uint64_t>(thread.state + layout_.thread.pthread) != thread.pthread) return {};
  std::array<python::Frame, live::max_stack_depth> room;
  const python::Frames frames = python::frames_of(layout_, memory_, thread.state, room);
  Reading reading = {.is_whole = frames.are_whole};
  if (memory_.get<int32_t>(thread.is_collecting) != 0 &&
      memory_.get<uint64_t>(PythonRuntime::last_holder_address(thread)) == thread.state) {
    // The statistics lie just before the flag, and change as a collection ends.
    constexpr uint64_t size_of_statistics = 72;
    for (uint64_t at = thread.is_collecting - size_of_statistics; at < thread.is_collecting;
         at += sizeof at)
      reading.collection = live::stirred(reading.collection, memory_.get<uint64_t>(at)) | 1;
  }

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

size_t PythonStacks::prove(int64_t tid, const PythonRuntime::Thread& thread, const Reading& reading,
                           bool is_last) {
  const std::span calls = reading.calls;
  if (calls.empty()) return 0;
  const auto has_lasted = [&](size_t callee) {
    return proved_.contains(key_of_call(calls, callee));
  };
  // A generator that has just yielded seems to have no caller, as does a function whose native
  // caller has returned. So the outermost needs a proof too, unless there are more that were not
  // read.
  size_t known = reading.is_whole ? 0 : 1;
  while (known < calls.size() && has_lasted(known)) ++known;
  // The sooner a torn reading is repeated, the likelier the thread is still at the same work.
  if (known == calls.size() || (known == 0 && !is_last)) return known;

  // The next reading replaces the copy of the frames.
  std::vector<bool> is_shown(calls.size());
  for (size_t callee = std::max<size_t>(known, 1); callee < calls.size(); ++callee)
    is_shown[callee] = has_lasted(callee) || is_shown_by_caller(calls, callee);
  const bool is_root_likely = known > 0 || !calls[0].is_resumable;
  watch(tid, thread, known, is_root_likely ? calls[0].frame.code : 0);
  while (known < calls.size() && (is_shown[known] || has_lasted(known))) ++known;
  return known;
}

// The caller's frame may be torn too, so one reading does not outweigh the others.
bool PythonStacks::is_shown_by_caller(std::span<const PythonCall> calls, size_t callee) {
  constexpr int most_credit = 8;
  const bool is_shown = functions_.is_calling(calls[callee - 1], calls[callee], memory_);
  int& credit = credits_[key_of_call(calls, callee)];
  credit = std::clamp(credit + (is_shown ? 1 : -1), -most_credit, most_credit);
  return credit > (is_shown ? 0 : most_credit / 2);
}

// A caller has to stay at its instruction throughout. Native code such as sort() calls back again
// and again, so the innermost callee need only be there half of the time.
void PythonStacks::watch(int64_t tid, const PythonRuntime::Thread& thread, size_t known,
                         uint64_t root) {
  constexpr size_t readings = 24;
  std::vector<python::Frame> still;  // from the outermost
  std::vector<std::vector<python::Frame>> all;
  std::array<python::Frame, live::max_stack_depth> room;
  const auto is_same = [](const python::Frame& one, const python::Frame& other) {
    return one.code == other.code && one.position == other.position;
  };
  // These readings touch less, and must not push the value stacks out of the thread's own plan.
  Snapshot::Plan plan = plans_[tid].frames;
  bool is_whole = true;
  for (size_t attempt = 0; all.size() < readings; ++attempt) {
    if (attempt == 2 * readings) return;
    memory_.take(tid, plan);
    const auto [frames, has_outermost] = python::frames_of(layout_, memory_, thread.state, room);
    const bool is_torn = root != 0 && (frames.empty() || frames.back().code != root);
    if (is_torn) continue;
    is_whole &= has_outermost;
    const std::vector<python::Frame>& now = all.emplace_back(frames.rbegin(), frames.rend());
    if (all.size() == 1) still = now;
    still.erase(std::ranges::mismatch(still, now, is_same).in1, still.end());
    if (still.size() < known) return;
  }

  if (const python::Frame* callee = usual_frame_at(still.size(), all)) still.push_back(*callee);
  std::vector<PythonCall> calls;
  for (const python::Frame& frame : still) {
    const PythonCall call = functions_.call_of(frame);
    if (call.function == 0) break;
    if (call.instruction) calls.push_back(call);
  }
  for (size_t callee = is_whole ? 0 : 1; callee < calls.size(); ++callee)
    proved_.insert(key_of_call(calls, callee));
}

}  // namespace skein::collector
