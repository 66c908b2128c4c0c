// Rare operations that take far longer than their kind.
#pragma once

#include <map>

#include "model/events.hpp"
#include "questions/shared/shares.hpp"

namespace skein::questions {

struct OutlierRow {
  std::string name;
  Sum excess;          // what they take beyond the usual
  uint64_t among = 0;  // operations of that name
  Nanos usual = 0;
  bool has_first = false;  // the first operation of that name is one of them
};

// The operations of one name. One that is given more work, as a larger grid or more bytes, may take
// as much longer without being an outlier.
class OutlierSearch {
 public:
  // `launcher` is a place.
  void add(const GpuOp& op, uint32_t launcher);
  // Adds the excess of each outlier to its launcher's, too.
  OutlierRow row(std::string_view name, Nanos shortest, std::map<uint32_t, Sum>& by_launcher) const;

 private:
  using Bin = std::pair<int, int>;  // the powers of two of the duration and of the size
  struct Members {
    Sum sum;
    uint32_t launcher = 0;  // of the longest
  };

  std::map<Bin, Members> bins_;
  Bin first_;
  uint64_t count_ = 0;
};

}  // namespace skein::questions
