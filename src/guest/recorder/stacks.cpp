#include "recorder/stacks.hpp"

#include <link.h>

#include <bit>
#include <climits>

#include "live/stacks.hpp"
#include "python/weave.hpp"
#include "recorder/cached_word.hpp"
#include "recorder/modules.hpp"
#include "recorder/payload.hpp"
#include "recorder/python_stack.hpp"
#include "recorder/readable_stack.hpp"

namespace skein::recorder {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

constinit std::atomic<uint64_t> unloadings = 0;
constinit std::atomic<bool> is_told_of_unloading = false;

uint64_t generation() {
  uint64_t count = unloadings.load(relaxed);
  if (expect(is_told_of_unloading.load(relaxed))) return count;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* sum) {
        *static_cast<uint64_t*>(sum) += info->dlpi_subs;
        return 1;
      },
      &count);
  return count;
}

// By address and generation.
constinit std::array<CachedWord, 1 << 16> rules{};

[[gnu::noinline, gnu::cold]] uint64_t learn_rule(CachedWord& cached, uint64_t address, uint64_t era,
                                                 uint64_t tag) {
  const auto rule = std::bit_cast<uint64_t>(Module::at(address, era).rule_at(address));
  cached.word.store(rule, relaxed);
  cached.check.store(rule ^ tag, relaxed);
  return rule;
}

__attribute__((no_sanitize("address", "thread"))) inline uint64_t word_at(uint64_t address) {
  return *reinterpret_cast<const uint64_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// Out of line, so that the common cases keep their registers out of memory.
[[gnu::noinline]] bool step_by_any_rule(unwind::Rule rule, unwind::Registers& at,
                                        ReadableStack stack) {
  return unwind::step(rule, at, [&](uint64_t place, uint64_t& word) {
    if (place % 8 != 0 || !stack.reaches(place + 8)) return false;
    word = word_at(place);
    return true;
  });
}

// That of most functions without a frame pointer, whether or not they save its register.
constexpr bool has_fixed_size(unwind::Rule rule) {
  return rule.cfa_base == unwind::from_sp && rule.return_base == unwind::from_cfa &&
         rule.fp_base <= unwind::from_cfa && rule.cfa_is_stored == 0 && rule.is_special == 0;
}

// Calls visit(address, sp) for each frame, from the innermost, for `most` at most. Returns whether
// it reached the end.
[[gnu::always_inline]] inline bool walk(Lane& lane, const unwind::Registers& caller, uint64_t era,
                                        size_t most, auto&& visit) {
  const uint64_t salt = era * 0x9e3779b97f4a7c15;
  uint64_t address = caller.pc - 1;
  uint64_t sp = caller.sp;
  uint64_t fp = caller.fp;
  ReadableStack stack(lane.readable_stack, sp);
  for (size_t left = most; left > 0; --left) {
    visit(address, sp);
    CachedWord& cached = rules[(address ^ address >> 16) % rules.size()];
    uint64_t word = cached.word.load(relaxed);
    if (!expect((cached.check.load(relaxed) ^ word) == (address ^ salt))) {
      word = learn_rule(cached, address, era, address ^ salt);
    }
    const auto rule = std::bit_cast<unwind::Rule>(word);
    // As a branch, this lets the processor follow the chain without waiting for the rules.
    if (word == std::bit_cast<uint64_t>(unwind::frame_pointer_rule) &&
        expect(fp - sp < unwind::max_frame_size && fp % 8 == 0 && stack.reaches(fp + 16))) {
      address = unwind::without_signature(word_at(fp + 8)) - 1;
      sp = fp + 16;
      fp = word_at(fp);
    } else if (expect(has_fixed_size(rule) && rule.cfa_offset > 0 &&
                      stack.reaches(sp + rule.cfa_offset))) {
      sp += rule.cfa_offset;
      address = unwind::without_signature(word_at(sp + 8 * int64_t{rule.return_slot})) - 1;
      if (rule.fp_base != unwind::unsaved) fp = word_at(sp + 8 * int64_t{rule.fp_slot});
    } else {
      unwind::Registers at = {address + 1, sp, fp};
      if (rule.is_outermost() || !step_by_any_rule(rule, at, stack)) return rule.is_outermost();
      address = rule.is_signal() ? at.pc : at.pc - 1;
      sp = at.sp;
      fp = at.fp;
      if (rule.is_signal()) stack.move_to(sp);
    }
  }
  return false;
}

// The keys of the stacks and modules that were recorded, but for those that newer ones pushed out.
class Recorded {
 public:
  [[nodiscard]] bool has(uint64_t key) const {
    return std::ranges::any_of(sets_[key >> shift],
                               [&](const auto& each) { return each.load(relaxed) == key; });
  }

  void add(uint64_t key) {
    Set& set = sets_[key >> shift];
    for (size_t i = set.size() - 1; i > 0; --i) set[i].store(set[i - 1].load(relaxed), relaxed);
    set[0].store(key, relaxed);
  }

 private:
  using Set = std::array<std::atomic<uint64_t>, 4>;
  static constexpr int shift = 48;

  std::array<Set, size_t{1} << (64 - shift)> sets_{};
};
constinit Recorded recorded;

uint64_t seed_for(const Lane& lane, uint64_t era) {
  return live::stirred(process_seed(), era << 32 | lane.session().site_stamp());
}

// The collector lowers it as its tree of stacks fills.
size_t depth_for(const Lane& lane) {
  const size_t kept = lane.session().header().frames_kept.load(relaxed);
  return kept == 0 ? live::max_stack_depth : std::min(kept, live::max_stack_depth);
}

// So as to have that many frames of Python, beside those that only mark an entry.
size_t python_steps_for(size_t depth) {
  return 2 * depth + 2;
}

struct StackKeys {
  uint64_t whole = 0;
  uint64_t python_only = 0;

  [[nodiscard]] uint64_t recorded_one() const {
    if (recorded.has(whole)) return whole;
    return python_only != 0 && recorded.has(python_only) ? python_only : 0;
  }
};

[[gnu::noinline]] StackKeys woven_keys_of(Lane& lane, const unwind::Registers& caller, uint64_t era,
                                          size_t depth, const PythonStack& python) {
  const uint64_t python_only = python.stirred_into(seed_for(lane, era), python_steps_for(depth));
  uint64_t key = live::stirred(python_only, 1);
  walk(lane, caller, era, live::max_stack_depth, [&](uint64_t address, uint64_t /*sp*/) {
    if (python.hides(address) || depth == 0) return;
    key = live::stirred(key, address);
    --depth;
  });
  return {key | 1, python_only | 1};
}

[[gnu::always_inline]] inline StackKeys keys_of(Lane& lane, const unwind::Registers& caller,
                                                uint64_t era, size_t depth,
                                                const PythonStack& python) {
  if (!expect(python.is_empty())) return woven_keys_of(lane, caller, era, depth, python);
  uint64_t key = seed_for(lane, era);
  walk(lane, caller, era, depth,
       [&](uint64_t address, uint64_t /*sp*/) { key = live::stirred(key, address); });
  return {key | 1};
}

// One line of Python may lead to a great many native stacks: importing PyTorch's library leads to
// 300,000, which would fill the tree before the program has begun. Past this many, the line stands
// for the rest.
bool has_too_many_below(uint64_t python_only) {
  constexpr uint16_t most_native_stacks = 500;
  // Lines that share a counter merely reach the limit sooner.
  static constinit std::array<std::atomic<uint16_t>, 1 << 17> counts{};
  std::atomic<uint16_t>& count = counts[(python_only >> 32) % counts.size()];
  if (count.load(relaxed) >= most_native_stacks) return true;
  count.fetch_add(1, relaxed);
  return false;
}

[[gnu::noinline]] uint64_t record_module(Lane& lane, const Module& module, uint64_t seed) {
  const std::string_view build_id = module.build_id();
  const auto is_recorded = [&](uint64_t key) { return recorded.has(live::stirred(seed, key) | 1); };
  if (const uint64_t key = live::module_key(build_id, ""); !build_id.empty() && is_recorded(key))
    return key;

  std::array<char, PATH_MAX / 2> buffer;  // the thread's stack may be small
  const std::string_view path = module.path(buffer);
  const uint64_t key = live::module_key(build_id, path);
  if (!is_recorded(key) &&
      Payload(lane, live::Payload::module).text(build_id).text(path).commit()) {
    recorded.add(live::stirred(seed, key) | 1);
  }
  return key;
}

// Calls visit(code, sp) for each frame that is not the interpreter's.
bool walk_modules(Lane& lane, const unwind::Registers& caller, uint64_t era, size_t most,
                  const PythonStack& python, auto&& visit) {
  Module module;
  uint64_t key = 0;
  return walk(lane, caller, era, most, [&](uint64_t address, uint64_t sp) {
    if (python.hides(address)) return;
    if (!module.holds(address)) {
      module = Module::at(address, era);
      key = module.segments.empty() ? 0 : record_module(lane, module, seed_for(lane, era));
    }
    visit(key == 0 ? live::outside_any_file : live::CodeAddress{key, address - module.bias}, sp);
  });
}

// The numbers of the lines that were recorded, by code, instruction and seed.
constinit std::array<CachedWord, 1 << 15> lines{};

uint64_t record_line(Lane& lane, const PythonStack& python, const PythonStack::Code& code,
                     uint64_t instruction, uint64_t seed) {
  const uint64_t tag = live::stirred(live::stirred(seed, code.identity()), instruction);
  CachedWord& cached = lines[(tag >> 32) % lines.size()];
  if (const uint64_t number = cached.word.load(relaxed);
      (cached.check.load(relaxed) ^ number) == tag)
    return number;

  std::array<python::TextRoom, 2> rooms;
  const std::string_view function = code.name(rooms[0]);
  const std::string_view file = code.file(rooms[1]);
  const uint32_t line = code.line_of(instruction);
  const uint64_t number = python::number_of_line(function, file, line);
  const uint64_t first_line = python.has_qualified_names() ? 0 : code.first_line();
  if (Payload(lane, live::Payload::python_line)
          .numbers(std::array<uint64_t, 3>{number, line, first_line})
          .text(function)
          .text(file)
          .commit()) {
    cached.word.store(number, relaxed);
    cached.check.store(number ^ tag, relaxed);
  }
  return number;
}

// The frames of a stack that is about to be recorded, and a mark if there are more.
class Gathered {
 public:
  explicit Gathered(size_t most) : most_(most) {}

  void operator()(live::CodeAddress code) {
    if (count_ <= most_) frames_[count_] = count_ < most_ ? code : live::callers_unknown;
    count_ = std::min(count_, most_) + 1;
  }
  [[nodiscard]] std::span<const live::CodeAddress> all() const { return {frames_.data(), count_}; }

 private:
  size_t most_;
  size_t count_ = 0;
  std::array<live::CodeAddress, live::max_stack_depth + 1> frames_;
};

// Out of line, since it needs 20 KiB of stack. Python gives a thread far more. Without a caller it
// takes only Python's frames.
[[gnu::noinline]] void gather_woven(Lane& lane, const unwind::Registers* caller, uint64_t era,
                                    size_t depth, const PythonStack& python, Gathered& gathered) {
  std::array<python::PlacedCode, live::max_stack_depth> native;
  size_t native_count = 0;
  const bool is_whole = caller == nullptr || walk_modules(lane, *caller, era, native.size(), python,
                                                          [&](live::CodeAddress code, uint64_t sp) {
                                                            native[native_count++] = {code, sp};
                                                          });

  std::array<python::Frame, live::max_stack_depth> room;
  const python::Frames frames = python.frames(std::span(room).first(depth));
  std::array<python::PlacedCode, live::max_stack_depth> placed;
  size_t line_count = 0;
  for (const python::Frame& frame : frames.all) {
    const PythonStack::Code code = python.code_of(frame);
    if (const std::optional<uint64_t> instruction = code.instruction_of(frame)) {
      const uint64_t number = record_line(lane, python, code, *instruction, seed_for(lane, era));
      placed[line_count++] = {live::generated_code(number), frame.place};
    }
  }
  python::weave({std::span(native).first(native_count), is_whole},
                {std::span(placed).first(line_count), frames.are_whole}, gathered);
}

}  // namespace

uint64_t known_stack(Lane& lane, const unwind::Registers& caller) {
  return keys_of(lane, caller, generation(), depth_for(lane), PythonStack::of_calling_thread())
      .recorded_one();
}

uint64_t record_stack(Lane& lane, const unwind::Registers& caller) {
  const uint64_t era = generation();
  const size_t depth = depth_for(lane);
  const PythonStack python = PythonStack::of_calling_thread();
  const StackKeys keys = keys_of(lane, caller, era, depth, python);
  if (const uint64_t known = keys.recorded_one(); known != 0) return known;

  const bool is_python_only = !python.is_empty() && has_too_many_below(keys.python_only);
  const uint64_t key = is_python_only ? keys.python_only : keys.whole;
  Gathered gathered(depth);
  if (!python.is_empty()) {
    gather_woven(lane, is_python_only ? nullptr : &caller, era, depth, python, gathered);
  } else if (!walk_modules(lane, caller, era, depth, python,
                           [&](live::CodeAddress code, uint64_t /*sp*/) { gathered(code); })) {
    gathered(live::callers_unknown);
  }
  Payload payload(lane, live::Payload::stack);
  payload.number(key);
  for (const live::CodeAddress place : gathered.all())
    payload.numbers(std::array{place.module, place.offset});
  if (payload.commit()) recorded.add(key);
  return key;
}

uint64_t record_stack_of_arenas(Lane& lane) {
  constexpr std::string_view name = "(small objects; PYTHONMALLOC=malloc tells their lines)";
  constexpr uint64_t number = python::number_of_line(name, "", 0);
  constexpr live::CodeAddress frame = live::generated_code(number);
  const uint64_t key = live::stirred(seed_for(lane, 0), number) | 1;
  if (!recorded.has(key) &&
      Payload(lane, live::Payload::python_line)
          .numbers(std::array<uint64_t, 3>{number})
          .text(name)
          .text("")
          .commit() &&
      Payload(lane, live::Payload::stack)
          .numbers(std::array{key, frame.module, frame.offset})
          .commit()) {
    recorded.add(key);
  }
  return key;
}

void note_unloading() {
  unloadings.fetch_add(1, relaxed);
}

void rely_on_notes_of_unloading() {
  is_told_of_unloading = true;
}

}  // namespace skein::recorder
