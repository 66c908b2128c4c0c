// What threads did, in words.
#pragma once

#include "questions/shared/own_code.hpp"
#include "questions/waits/figures.hpp"

namespace skein::questions {

inline std::string_view state_of(const Doing& doing) {
  if (!doing.reason) return "running";
  return doing.reason == WaitReason::preempted ? "runnable" : name_of(*doing.reason);
}

// Such as "a wait for the disk (/tmp/log) in flush (log.cpp:12)".
inline std::string words_for(const Doing& doing) {
  constexpr std::array waits = {"a wait of unknown kind", "a wait for a lock",
                                "a wait for a condition", "sleep",
                                "a wait for the disk",    "a wait for the network",
                                "a wait for a pipe",      "a wait for a child",
                                "a wait for the GPU",     "a wait for the GIL",
                                "a wait for a processor", "a wait"};
  std::string text = !doing.reason
                         ? "computing"
                         : waits.at(std::min(static_cast<size_t>(*doing.reason), waits.size() - 1));
  if (!doing.object.empty() && doing.reason != WaitReason::gil) text += " (" + doing.object + ")";
  const bool has_place = !doing.function.empty() && doing.function != unsampled_function;
  return text + (has_place ? " in " + place_text(doing.function, doing.file, doing.line)
                           : " on thread " + doing.thread);
}

}  // namespace skein::questions
