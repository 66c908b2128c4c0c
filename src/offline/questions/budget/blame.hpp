// Which function of a stack is to be named for its time.
#pragma once

#include <set>

#include "questions/path/cast.hpp"

namespace skein::questions {

// It is the innermost of the program's own, with two exceptions. A lambda stands for the function
// around it. And a helper stands for its caller: that is a function through which several others
// sleep, or do nearly all of their computing, so that its name would tell nothing.
class Blame {
 public:
  // The scenes cover the whole run.
  Blame(const Cast& cast, const Scenes& scenes);

  struct Frames {
    const Frame* function = nullptr;  // null if the stack has no name that the user would know
    const Frame* line = nullptr;
    const Frame* caller = nullptr;
    const Frame* callee = nullptr;
  };
  // If the stack has the function `focus`, that is the one.
  [[nodiscard]] Frames of(uint32_t activity, std::string_view focus = {}) const;

  using Times = std::unordered_map<uint32_t, Nanos>;  // by activity
  // The function that most of that time lies in, or under. It is `wanted` if that will do. Empty if
  // there is none but the program's outermost.
  [[nodiscard]] std::string_view focus_of(const Times& times, std::string_view wanted) const;

 private:
  void find_shared(const Times& times);
  // Returns false if there is none that has not been found.
  bool find_helper(const Times& times, double least_share);

  const Cast& cast_;
  std::set<std::string_view> helpers_;
  std::set<std::string_view> shared_;  // functions that have several callers
};

}  // namespace skein::questions
