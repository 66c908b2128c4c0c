#include "collector/symbols/generated/frame_edges.hpp"

#include <algorithm>
#include <array>

namespace skein::symbols {
namespace {

using namespace std::string_view_literals;

constexpr char push_rbp = 0x55;
constexpr char pop_rbp = 0x5d;

// In a pattern, a dot stands for any byte.
bool has_at(std::string_view code, size_t place, std::string_view pattern) {
  return place <= code.size() &&
         std::ranges::equal(pattern, code.substr(place, pattern.size()),
                            [](char wanted, char byte) { return wanted == '.' || wanted == byte; });
}

// push rbp; mov rbp, rsp, in both its encodings.
bool has_frame_setup_at(std::string_view code, size_t place) {
  return has_at(code, place, "\x55\x48\x89\xe5") || has_at(code, place, "\x55\x48\x8b\xec");
}

// Each goes from the `pop rbp` or `leave` to the first byte of the return.
constexpr std::array epilogues = {
    "\x5d\xc3"sv,
    "\xc9\xc3"sv,
    "\x5d\xc2"sv,
    // V8 first compares the number of arguments.
    "\x5d\x48\x83\xf9.\x7f.\xc2"sv,
    // HotSpot polls for a safepoint, in the ways of Java 8, 11 and later.
    "\x5d\x85\x05....\xc3"sv,
    "\x5d\x49\xba........\x41\x85\x02\xc3"sv,
    "\x5d\x4d\x8b\x97....\x41\x85\x02\xc3"sv,
    "\x5d\x49\x3b\xa7....\x0f\x87....\xc3"sv,
    "\x5d\x49\x3b\x67.\x0f\x87....\xc3"sv,
};

// The two other ways in which HotSpot begins a method, with -XX:+PreserveFramePointer.
std::optional<unwind::Rule> rule_in_preserving_prologue(std::string_view code, size_t at) {
  // It touches the stack far below, and then pushes rbp.
  if (has_at(code, at, "\x89\x84\x24....\x55")) return frameless_rule;
  // sub rsp, N; mov [rsp + N - 8], rbp; mov rbp, rsp; add rbp, N - 8
  for (const size_t into : {0, 7, 12, 15}) {
    if (!has_at(code, at - into, "\x48\x81\xec....\x48\x89\x6c\x24.\x48\x8b\xec")) continue;
    if (into == 0) return frameless_rule;
    unwind::Rule rule = rule_for_frame_of(static_cast<uint8_t>(code[at - into + 11]) + 16);
    if (into == 7) rule.fp_base = unwind::unsaved;
    return rule;
  }
  return std::nullopt;
}

}  // namespace

unwind::Rule rule_for_frame_of(uint64_t bytes) {
  if (bytes < 16 || bytes >= unwind::max_frame_size) return {};
  unwind::Rule rule = {0, -2, -1, unwind::from_sp, unwind::from_cfa, unwind::from_cfa};
  rule.cfa_offset = static_cast<int64_t>(bytes) & 0x7fffff;
  return rule;
}

std::optional<unwind::Rule> rule_at_edge(std::string_view code, size_t at) {
  if (!knows_instructions) return std::nullopt;
  if (has_frame_setup_at(code, at)) return frameless_rule;
  if (has_frame_setup_at(code, at - 1)) return rule_for_frame_of(16);
  if (const std::optional<unwind::Rule> rule = rule_in_preserving_prologue(code, at)) return rule;
  for (const std::string_view epilogue : epilogues) {
    for (size_t into = 0; into < epilogue.size(); ++into) {
      if (!has_at(code, at - into, epilogue)) continue;
      if (into != 0) return frameless_rule;
      if (epilogue[0] == pop_rbp) return rule_for_frame_of(16);
    }
  }
  return std::nullopt;
}

unwind::Rule rule_around(const OtherProcess& process, uint64_t address) {
  constexpr size_t reach = 16;
  std::string code = process.read(address - reach, 2 * reach);
  // Nothing may be mapped before it.
  if (code.empty()) code = std::string(reach, '\0') + process.read(address, reach);
  return rule_at_edge(code, reach).value_or(unwind::frame_pointer_rule);
}

bool is_before_frame(std::string_view code, size_t at) {
  for (size_t place = 0; knows_instructions && place < code.size(); ++place) {
    if (has_frame_setup_at(code, place)) return at <= place;
  }
  return false;
}

// It is `push rbp; [mov rbp, rsp;] sub rsp, N`, or else `sub rsp, N; mov [rsp + N - 8], rbp`.
unwind::Rule rule_in_java_prologue(std::string_view code, size_t at, uint64_t frame_size) {
  const size_t small = code.find("\x48\x83\xec");
  const size_t growth = std::min(small, code.find("\x48\x81\xec"));
  if (growth == std::string_view::npos) return {};
  const size_t push = has_frame_setup_at(code, growth - 4) ? growth - 4 : growth - 1;
  const bool pushes = push < code.size() && code[push] == push_rbp;
  if (at <= (pushes ? push : growth)) return frameless_rule;
  if (at <= growth) return rule_for_frame_of(16);
  unwind::Rule rule = rule_for_frame_of(frame_size);
  if (!pushes && at == growth + (growth == small ? 4 : 7)) rule.fp_base = unwind::unsaved;
  return rule;
}

bool ends_in_call(std::string_view code) {
  const bool is_through_register =
      has_at(code, code.size() - 2, "\xff.") && (code.back() & 0xf8) == 0xd0;
  return is_through_register || has_at(code, code.size() - 5, "\xe8....");
}

}  // namespace skein::symbols
