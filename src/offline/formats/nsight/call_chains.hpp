// One of the tables of call stacks.
#pragma once

#include "formats/import/import.hpp"
#include "formats/nsight/strings.hpp"

namespace skein::nsight {

class CallChains {
 public:
  CallChains(const std::string& table, Tables& tables, Strings& strings, Import& import);

  // {} if there is none.
  StackId operator[](int64_t id);

 private:
  struct Chain {
    int64_t id;
    StackId stack;
  };

  Records<Chain> chains_{64};
};

}  // namespace skein::nsight
