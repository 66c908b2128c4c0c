#include "model/call_stacks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace skein {

std::string_view CallStacks::module_of(const Frame& frame) const {
  if (frame.language == Language::python)
    return std::string_view(frame.file).substr(frame.file.rfind('/') + 1);
  const Module* module = modules.find(frame.module);
  return module == nullptr ? "" : module->file_name();
}

size_t CallStacks::name_by_offsets() {
  size_t count = 0;
  for (const Frame& frame : frames) {
    if (!frame.function.empty()) continue;
    frames[frame.key].function = fmt::format("{}+{:#x}", module_of(frame), frame.offset);
    ++count;
  }
  return count;
}

CallStacks::Frames CallStacks::frames_of(StackId stack) const {
  static const Frame none = {.function = "(no stack)"};
  static const Frame lost = {.function = "(stack not stored)"};
  constexpr size_t max_frames = 2048;  // a damaged tree may have cycles

  if (stack == StackId{}) return {&none};
  Frames all;
  for (auto key = static_cast<Key>(stack); key != 0 && all.size() < max_frames;) {
    const Stack* node = stacks.find(key);
    const Frame* frame = node != nullptr ? frames.find(node->frame) : nullptr;
    if (frame == nullptr) {
      all.push_back(&lost);
      break;
    }
    for (; frame != nullptr && all.size() < max_frames; frame = frames.find(frame->inlined_into))
      all.push_back(frame);
    key = node->caller;
  }
  return all;
}

CallStacks::Frames CallStacks::allocating_frames_of(StackId stack) const {
  Frames all = frames_of(stack);
  const Frame* outermost = all.back();
  std::erase_if(all, [&](const Frame* frame) {
    return module_of(*frame).starts_with("libskein") ||
           frame->function.find("skein::detail::") != std::string::npos;
  });
  all.erase(all.begin(), std::ranges::find_if_not(all, [](const Frame* frame) {
              return frame->function.starts_with("operator new");
            }));
  if (all.empty()) all.push_back(outermost);
  return all;
}

}  // namespace skein
