// Python 3.10 knows a function's code by its bare name. The source tells the rest.
#pragma once

#include <map>

#include "model/call_stacks.hpp"

namespace skein::collector {

class QualifiedNames {
 public:
  // Such as "Model.forward". The bare name if the file cannot be read, or does not define the
  // function at that line.
  std::string operator()(const Frame& names, uint32_t first_line);

 private:
  std::map<std::tuple<std::string, uint32_t, std::string>, std::string> known_;
};

}  // namespace skein::collector
