#include "collector/sampling/stack_walk.hpp"

#include <sys/uio.h>

#include <array>

#include "base/bytes.hpp"

namespace skein::collector {
namespace {

using namespace std::string_view_literals;

#if defined(__x86_64__)
constexpr bool is_x86 = true;
#else
constexpr bool is_x86 = false;
#endif

class Walker {
 public:
  Walker(const CodeMap& code, const StackCopy& stack, std::vector<ModuleText>& new_modules)
      : code_(code), stack_(stack), new_modules_(new_modules) {}

  Walk walk() {
    const auto reader = [this](uint64_t address, uint64_t& word) { return read(address, word); };
    Walk walk;
    unwind::Registers at = stack_.at;
    bool has_frame_pointer = stack_.has_frame_pointer;
    uint64_t address = at.pc;
    while (walk.frames.size() < live::max_stack_depth) {
      const symbols::FrameCopy frame = {has_frame_pointer ? frame_between(at.sp, at.fp) : "",
                                        walk.frames.empty()};
      const std::optional<CodeFile::Instruction> found = code_.at(address, new_modules_, frame);
      if (!found) break;
      const unwind::Rule rule = found->rule;
      walk.frames.push_back(found->code);
      walk.addresses.push_back(address);
      walk.stack_pointers.push_back(at.sp);
      if (rule.is_outermost()) return walk;
      if (rule.cfa_base == unwind::from_fp && !has_frame_pointer) {
        at.fp = find_frame_pointer(at.sp, address, found->into_function);
        if (at.fp == 0) break;
      }
      has_frame_pointer |= rule.fp_base != unwind::unsaved;
      if (!unwind::step(rule, at, reader)) break;
      address = rule.is_signal() ? at.pc : at.pc - 1;
    }
    walk.frames.push_back(live::callers_unknown);
    return walk;
  }

 private:
  bool read(uint64_t address, uint64_t& word) const {
    const std::optional<uint64_t> found = stack_.word_at(address);
    if (found) word = *found;
    return found.has_value();
  }

  // Empty unless the copy has all of it.
  [[nodiscard]] std::string_view frame_between(uint64_t sp, uint64_t fp) const {
    if (sp < stack_.at.sp || fp < sp || fp - stack_.at.sp > stack_.bytes.size()) return {};
    return stack_.bytes.substr(sp - stack_.at.sp, fp - sp);
  }

  // The frame pointer of a function points just below its return address. Its variables may hold
  // return addresses of calls that are long over, so the search begins above them, and takes only
  // one whose call can have led here. Zero if there is none.
  uint64_t find_frame_pointer(uint64_t sp, uint64_t address, uint64_t into_function) {
    if (!is_x86) return 0;
    const uint64_t function = into_function != 0 ? address - into_function : 0;
    const uint64_t first = sp + (function != 0 ? size_of_variables(function, into_function) : 0);
    // Only saved registers lie between the two, unless the function calls alloca().
    constexpr uint64_t most_saved = 6 * sizeof(uint64_t);
    uint64_t word = 0;
    for (uint64_t place = first; read(place + sizeof word, word); place += sizeof word) {
      if (!code_.has_code_at(word - 1)) continue;
      const std::optional<uint64_t> target = target_of_call_before(word);
      if (!target) continue;
      // A call through a pointer, the PLT or a jump may lead anywhere.
      if (function == 0 || *target == function || place - first <= most_saved) return place;
    }
    return 0;
  }

  // From the prologue's `sub rsp, N`.
  [[nodiscard]] uint64_t size_of_variables(uint64_t function, uint64_t into_function) const {
    std::array<char, 48> room{};
    const std::string_view start = read_memory(code_.pid, function, room).substr(0, into_function);
    const size_t small = start.find("\x48\x83\xec"sv);
    const size_t large = start.find("\x48\x81\xec"sv);
    const size_t operand = std::min({small, large, start.size()}) + 3;
    if (operand + (small < large ? 1 : 4) > start.size()) return 0;
    ByteReader size(start.substr(operand));
    return (small < large ? size.plain<uint8_t>() : size.plain<uint32_t>()) / 8 * uint64_t{8};
  }

  // None if no call ends there, and zero if it is one through a pointer.
  [[nodiscard]] std::optional<uint64_t> target_of_call_before(uint64_t address) const {
    constexpr size_t longest = 7;
    const auto bytes = read_plain<std::array<uint8_t, longest>>(code_.pid, address - longest);
    if (!bytes) return std::nullopt;
    if ((*bytes)[longest - 5] == 0xe8) {
      int32_t distance = 0;
      std::memcpy(&distance, &(*bytes)[longest - 4], sizeof distance);
      return address + distance;
    }
    for (const size_t size : {2, 3, 4, 6, 7}) {
      if ((*bytes)[longest - size] == 0xff && ((*bytes)[longest - size + 1] & 0x38) == 0x10)
        return 0;
    }
    return std::nullopt;
  }

  const CodeMap& code_;
  const StackCopy& stack_;
  std::vector<ModuleText>& new_modules_;
};

}  // namespace

std::optional<uint64_t> StackCopy::word_at(uint64_t address) const {
  uint64_t word = 0;
  const uint64_t offset = address - at.sp;
  if (bytes.size() < sizeof word || offset > bytes.size() - sizeof word) return std::nullopt;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

Walk walk(const CodeMap& code, const StackCopy& stack, std::vector<ModuleText>& new_modules) {
  return Walker(code, stack, new_modules).walk();
}

std::string_view read_memory(int64_t tid, uint64_t address, std::span<char> into) {
  const iovec here = {into.data(), into.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process
  const iovec there = {reinterpret_cast<void*>(address), into.size()};
  const ssize_t size = process_vm_readv(static_cast<pid_t>(tid), &here, 1, &there, 1, 0);
  return {into.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace skein::collector
