// The labels of samples and waits, and the stacks that they and launches refer to.
#pragma once

#include <unordered_map>

#include "model/call_stacks.hpp"
#include "model/samples.hpp"
#include "view/lanes/appender.hpp"

namespace skein::view {

class StackLabels {
 public:
  struct Written {
    Offset frames = 0;
    size_t depth = 0;  // from the outermost frame that is not the system's
    Site own;          // named for the innermost function
  };

  StackLabels(Appender& out, const CallStacks& code) : out_(out), code_(code) {}

  // It lasts as long as this. All is zero for no stack.
  const Written& of(StackId stack);
  Offset label_of(const CpuSample& sample);
  Offset label_of(const CpuWait& wait);
  Offset details_of(const CpuWait& wait);

 private:
  Appender& out_;
  const CallStacks& code_;
  std::unordered_map<StackId, Written> written_;
  TextMap<Offset> wait_details_;  // by all that they are made of
};

}  // namespace skein::view
