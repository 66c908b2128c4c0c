#include "view/lanes/stack_labels.hpp"

#include <fmt/core.h>

#include "questions/shared/own_code.hpp"

namespace skein::view {

const StackLabels::Written& StackLabels::of(StackId stack) {
  const auto [entry, is_new] = written_.try_emplace(stack);
  Written& written = entry->second;
  if (!is_new || stack == StackId{}) return written;
  const CallStacks::Frames frames = code_.frames_of(stack);
  RowWriter rows;
  for (size_t i = 0; i < frames.size(); ++i) {
    const Frame& frame = *frames[i];
    const bool is_of_system = questions::is_of_system(code_, frame) || frame.function == "_start";
    rows.event(
        StackFrame{frame.function, frame.file, frame.line, code_.module_of(frame), is_of_system});
    if (i == 0 || !is_of_system) written.depth = i + 1;
  }
  const Frame& own = *questions::own_frame_of(code_, stack);
  written.frames = out_.add_record(rows.bytes());
  written.own = {frames[0]->function, "", own.function, own.file, own.line};
  return written;
}

Offset StackLabels::label_of(const CpuSample& sample) {
  const Written& stack = of(sample.stack);
  Label label = {.site = stack.own, .stack = stack.frames, .samples = sample.count};
  if (stack.frames == 0) label.site.name = unsampled_function;
  return out_.add(label);
}

Offset StackLabels::label_of(const CpuWait& wait) {
  const Written& stack = of(wait.stack);
  Label label = {stack.own, stack.frames, wait.object, 0, wait.is_estimate};
  label.site.category = wait.preempted ? "runnable" : "waiting";
  label.site.name = name_of(wait.reason());
  return out_.add(label);
}

// Most waits repeat an earlier one.
Offset StackLabels::details_of(const CpuWait& wait) {
  const std::string key =
      fmt::format("{} {} {} {}", wait.awaited_tid, wait.is_estimate, wait.call, wait.object);
  if (const Offset* known = wait_details_.find(key)) return *known;
  if (wait_details_.is_full()) wait_details_.clear();
  std::vector<Arg> facts;
  if (!wait.object.empty()) facts.push_back({"object", wait.object});
  if (!wait.call.empty()) facts.push_back({"system call", wait.call});
  if (wait.awaited_tid != 0) facts.push_back({"awaited thread", wait.awaited_tid});
  if (wait.is_estimate) facts.push_back({"estimated", true});
  const Details details = {.awaited_tid = wait.awaited_tid, .facts = facts};
  return wait_details_.add(key, facts.empty() ? 0 : out_.add(details));
}

}  // namespace skein::view
