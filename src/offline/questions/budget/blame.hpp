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
  [[nodiscard]] Frames of(uint32_t activity) const;

 private:
  using Times = std::unordered_map<uint32_t, Nanos>;  // by activity

  // Returns false if there is none that has not been found.
  bool find_helper(const Times& times, double least_share);

  const Cast& cast_;
  std::set<std::string_view> helpers_;
};

}  // namespace skein::questions
