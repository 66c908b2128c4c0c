#include "collector/sampling/python/process.hpp"

#include "live/clock.hpp"

namespace skein::collector {
namespace {

using Knowledge = PythonStacks::Knowledge;

// The collector has woken as soon as it could.
constexpr Nanos prompt = 200'000;

enum class Match : uint8_t { no, unknown, yes };

// The interpreter's loop keeps the address of its next instruction in a register that a callee has
// to save, or in its frame. If the sample has it there, it was taken in the instruction that the
// thread is at now.
Match is_of_same_instruction(const PythonStack& python, const StackCopy& stack, const Walk& walk,
                             const python::Layout& layout) {
  // In bytes. From 3.11 on, a cache follows an instruction.
  const uint64_t longest_instruction = layout.minor == 10 ? python::instruction_size : 12;
  const auto is_next = [&](uint64_t word) {
    return word - python.instruction_address <= longest_instruction;
  };
  const auto has_next = [&](uint64_t from, uint64_t to) {
    for (from = std::max(from, stack.at.sp); from < to; from += sizeof from) {
      if (is_next(stack.word_at(from).value_or(0))) return true;
    }
    return false;
  };
  if (std::ranges::any_of(stack.saved_registers, is_next)) return Match::yes;
  const std::span<const uint64_t> starts = walk.stack_pointers;
  for (size_t frame = 0; frame + 1 < starts.size(); ++frame) {
    const uint64_t end = starts[frame + 1];
    const bool is_loop = end > python.lines[0].place;
#if defined(__x86_64__)
    // Registers are pushed right below the return address. Variables may be left over from others.
    constexpr uint64_t most_pushed = 7 * sizeof(uint64_t);
    const uint64_t start = is_loop ? starts[frame] : std::max(starts[frame], end - most_pushed);
#else
    const uint64_t start = starts[frame];
#endif
    if (has_next(start, std::min(end, stack.at.sp + stack.bytes.size()))) return Match::yes;
    if (is_loop) return Match::no;
  }
  return Match::unknown;
}

}  // namespace

bool PythonProcess::may_be_in_python(const Walk& walk) const {
  return !walk.is_whole() ||
         std::ranges::count(walk.frames, interpreter_.module, &live::CodeAddress::module) > 0;
}

bool PythonProcess::fits(const PythonStack& python, const Walk& walk) const {
  const std::span<const uint64_t> starts = walk.stack_pointers;
  return std::ranges::all_of(python.lines, [&](const python::PlacedCode& line) {
    const auto next = std::ranges::upper_bound(starts, line.place);
    return next == starts.end() ||
           (next != starts.begin() &&
            walk.frames[next - starts.begin() - 1].module == interpreter_.module);
  });
}

void PythonProcess::weave(const PythonStack& python, uint64_t from, Walk& walk) const {
  std::vector<python::PlacedCode> native;
  for (size_t i = 0; i < walk.stack_pointers.size(); ++i) {
    const bool is_hidden =
        interpreter_.is_only_python && walk.frames[i].module == interpreter_.module;
    if (!is_hidden && walk.stack_pointers[i] >= from)
      native.push_back({walk.frames[i], walk.stack_pointers[i]});
  }
  const bool is_whole = walk.is_whole();
  walk.frames.clear();
  python::weave({native, is_whole}, {python.lines, python.is_whole},
                [&](live::CodeAddress code) { walk.frames.push_back(code); });
}

void PythonProcess::weave_wait(const Task& task, Walk& walk) {
  if (!may_be_in_python(walk)) return;
  const PythonStack python = stacks_.of(task.tid, Knowledge::is_blocked);
  if (python.lines.empty()) return;
  constexpr size_t most_places = 10'000;
  if (places_of_waits_.size() >= most_places) places_of_waits_.clear();
  places_of_waits_.insert(python.instruction_address);
  weave(python, 0, walk);
}

// A thread without a processor has not stopped at random, unless the collector has just pushed it
// aside. It may as well have blocked, or been woken and not yet run.
bool PythonProcess::is_fair(const Task& task, const PythonStack& python, ThreadFiles& files) {
  using enum ThreadFiles::Whereabouts;
  if (!places_of_waits_.contains(python.instruction_address))
    return files.whereabouts() != elsewhere;
  // It may have been woken since it was read, so it is read again within one turn on a processor.
  const auto turns = [&] { return files.times().value_or(ThreadTimes()).turns; };
  const uint64_t before = turns();
  return stacks_.of(task.tid, Knowledge::none).instruction_address == python.instruction_address &&
         files.whereabouts() == on_processor && turns() == before;
}

bool PythonProcess::weave_sample(const Task& task, Nanos time, const StackCopy& stack, Walk& walk) {
  if (!may_be_in_python(walk)) return true;
  const bool is_prompt = live::monotonic_ns() - time < prompt;
  const PythonStack python = stacks_.of(task.tid, Knowledge::is_in_python);
  if (python.lines.empty()) return true;

  const bool is_in_place = fits(python, walk);
  const Match match =
      is_in_place ? is_of_same_instruction(python, stack, walk, *interpreter_.layout) : Match::no;
  // Where the thread is now is as fair a sample as where it was, for as long as it runs.
  const bool is_in_doubt = !is_prompt || places_of_waits_.contains(python.instruction_address);
  if (ThreadFiles files(task.pid, task.tid);
      match != Match::yes && is_in_doubt && !is_fair(task, python, files))
    return false;
  // A native call that is too deep for the copy is hardly a short one.
  const bool has_leaf =
      !python.is_collecting && (match == Match::yes || (match == Match::unknown && is_prompt));
  const uint64_t without_leaf = is_in_place ? python.lines[0].place : UINT64_MAX;
  weave(python, has_leaf ? 0 : without_leaf, walk);
  walk.is_in_kernel &= has_leaf;
  if (python.is_collecting) walk.frames.insert(walk.frames.begin(), live::collecting_garbage);
  return true;
}

std::optional<std::vector<live::CodeAddress>> PythonProcess::frames_of(const Task& task,
                                                                       ThreadFiles& files) {
  const PythonStack python = stacks_.of(task.tid, Knowledge::none);
  if (!python.lines.empty() && !is_fair(task, python, files)) return std::nullopt;
  Walk walk;
  weave(python, 0, walk);
  if (python.is_collecting) walk.frames.insert(walk.frames.begin(), live::collecting_garbage);
  return walk.frames;
}

std::optional<Blockage> PythonProcess::wait_for_gil(const Task& task, uint64_t futex,
                                                    const Relative& process) const {
  const std::vector<PythonRuntime::Thread>& threads = runtime_.threads();
  const auto any = std::ranges::find_if(
      threads, [&](const auto& thread) { return PythonRuntime::is_in_gil(thread, futex); });
  if (any == threads.end()) return std::nullopt;
  Blockage blockage = {WaitReason::gil, "GIL"};
  const uint64_t holder =
      read_plain<uint64_t>(task.tid, PythonRuntime::last_holder_address(*any)).value_or(0);
  const python::Layout::Thread& fields = interpreter_.layout->thread;
  const int64_t own_tid =
      fields.tid != 0 ? read_plain<int64_t>(task.tid, holder + fields.tid).value_or(0) : 0;
  if (const auto known = process.tids.find(own_tid); known != process.tids.end()) {
    blockage.awaited_tid = known->second;
    return blockage;
  }
  const uint64_t pthread = read_plain<uint64_t>(task.tid, holder + fields.pthread).value_or(0);
  for (const auto& [unused, tid] : process.tids) {
    if (PythonRuntime::is_thread(tid, pthread)) blockage.awaited_tid = tid;
  }
  return blockage;
}

}  // namespace skein::collector
