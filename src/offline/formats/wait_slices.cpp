#include "formats/wait_slices.hpp"

#include <algorithm>

#include "model/values.hpp"

namespace skein {

std::vector<Arg> args_of_wait(const CpuWait& wait, uint32_t row_tid) {
  std::vector<Arg> args = {{"thread", int64_t{row_tid}}};
  if (!wait.object.empty()) args.push_back({"object", wait.object});
  if (!wait.call.empty()) args.push_back({"call", wait.call});
  if (wait.awaited_tid != 0) args.push_back({"awaited_thread", wait.awaited_tid});
  if (wait.switches != 1) args.push_back({"switches", int64_t{wait.switches}});
  if (wait.is_estimate) args.push_back({"estimated", true});
  return args;
}

std::string stack_in_a_line(const CallStacks& code, StackId stack) {
  constexpr size_t longest_line = 1000;
  constexpr size_t longest_name = 100;
  std::string line;
  for (const Frame* frame : code.frames_of(stack)) {
    if (!line.empty()) line += " ← ";
    if (line.size() >= longest_line) return line + "…";
    const std::string& name = frame->function;
    size_t size = std::min(name.size(), longest_name);
    while (size > 0 && (name[size] & 0xc0) == 0x80) --size;
    line.append(name, 0, size).append(size < name.size() ? "…" : "");
  }
  return line;
}

CpuWait wait_of_slice(const Slice& slice) {
  const auto text = [&](std::string_view key) {
    const auto* found = std::get_if<std::string_view>(find_arg(slice.args, key));
    return found != nullptr ? *found : std::string_view();
  };
  const auto number = [&](std::string_view key, int64_t otherwise = 0) {
    return integer_of(slice.args, key).value_or(otherwise);
  };
  const WaitReason reason = kind_named<WaitReason>(slice.site.name).value_or(WaitReason::other);
  const bool preempted = reason == WaitReason::preempted;
  return {
      .tid = number("thread"),
      .start = slice.start,
      .duration = slice.duration,
      .preempted = preempted,
      .blocked_for = preempted ? WaitReason::unknown : reason,
      .object = text("object"),
      .call = text("call"),
      .awaited_tid = number("awaited_thread"),
      .switches = static_cast<uint32_t>(std::clamp<int64_t>(number("switches", 1), 0, UINT32_MAX)),
      .is_estimate = number("estimated") != 0};
}

}  // namespace skein
