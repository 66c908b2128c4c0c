#include "recorder/stacks.hpp"

#include <link.h>

#include <bit>
#include <climits>

#include "live/stacks.hpp"
#include "recorder/modules.hpp"
#include "recorder/payload.hpp"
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

// Each half is written apart, and `check` tells whether they belong together.
struct CachedRule {
  std::atomic<uint64_t> rule;
  std::atomic<uint64_t> check;  // the rule, its address and the generation
};
constinit std::array<CachedRule, 1 << 16> rules{};

[[gnu::noinline, gnu::cold]] uint64_t learn_rule(CachedRule& cached, uint64_t address,
                                                 uint64_t tag) {
  const auto rule = std::bit_cast<uint64_t>(Module::at(address).rule_at(address));
  cached.rule.store(rule, relaxed);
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

// Calls visit(address) for each frame, from the innermost. Returns whether it reached the end.
[[gnu::always_inline]] inline bool walk(Lane& lane, const unwind::Registers& caller, uint64_t era,
                                        auto&& visit) {
  const uint64_t salt = era * 0x9e3779b97f4a7c15;
  uint64_t address = caller.pc - 1;
  uint64_t sp = caller.sp;
  uint64_t fp = caller.fp;
  ReadableStack stack(lane.readable_stack, sp);
  for (size_t left = live::max_stack_depth; left > 0; --left) {
    visit(address);
    CachedRule& cached = rules[(address ^ address >> 16) % rules.size()];
    uint64_t word = cached.rule.load(relaxed);
    if (!expect((cached.check.load(relaxed) ^ word) == (address ^ salt))) {
      word = learn_rule(cached, address, address ^ salt);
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

[[gnu::always_inline]] inline uint64_t key_of(Lane& lane, const unwind::Registers& caller,
                                              uint64_t era, uint64_t seed) {
  walk(lane, caller, era, [&](uint64_t address) { seed = live::stirred(seed, address); });
  return seed | 1;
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

// Calls visit(place) for each frame.
bool walk_modules(Lane& lane, const unwind::Registers& caller, uint64_t era, auto&& visit) {
  Module module;
  uint64_t key = 0;
  return walk(lane, caller, era, [&](uint64_t address) {
    if (!module.holds(address)) {
      module = Module::at(address);
      key = module.segments.empty() ? 0 : record_module(lane, module, seed_for(lane, era));
    }
    visit(key == 0 ? live::outside_any_file : live::CodeAddress{key, address - module.bias});
  });
}

}  // namespace

uint64_t known_stack(Lane& lane, const unwind::Registers& caller) {
  const uint64_t era = generation();
  const uint64_t key = key_of(lane, caller, era, seed_for(lane, era));
  return recorded.has(key) ? key : 0;
}

uint64_t record_stack(Lane& lane, const unwind::Registers& caller) {
  const uint64_t era = generation();
  const uint64_t key = key_of(lane, caller, era, seed_for(lane, era));
  if (recorded.has(key)) return key;

  std::array<live::CodeAddress, live::max_stack_depth + 1> frames;
  size_t depth = 0;
  if (!walk_modules(lane, caller, era, [&](live::CodeAddress place) { frames[depth++] = place; }))
    frames[depth++] = live::callers_unknown;
  Payload payload(lane, live::Payload::stack);
  payload.number(key);
  for (const live::CodeAddress place : std::span(frames.data(), depth))
    payload.numbers(std::array{place.module, place.offset});
  if (payload.commit()) recorded.add(key);
  return key;
}

void note_unloading() {
  unloadings.fetch_add(1, relaxed);
}

void rely_on_notes_of_unloading() {
  is_told_of_unloading = true;
}

}  // namespace skein::recorder
