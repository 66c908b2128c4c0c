// Whether a process's resident memory keeps growing. Every recording can tell that much.
#pragma once

#include <array>
#include <unordered_map>

#include "model/catalog.hpp"
#include "model/parcel.hpp"

namespace skein::questions {

struct ResidentGrowth {
  std::string process;
  Nanos from = 0;  // the stretch that was judged
  Nanos to = 0;
  uint64_t gained = 0;    // zero if no process keeps growing
  uint64_t level = 0;     // at its end
  bool is_child = false;  // of another process in the trace
};

class ResidentGrowthBuilder {
 public:
  void add(const Parcel& parcel, const Catalog& catalog);
  // Of the process that gained most.
  [[nodiscard]] ResidentGrowth finish(const Catalog& catalog) const;

 private:
  static constexpr size_t stretches = 8;

  // The last reading in each equal stretch of a process's life.
  std::unordered_map<Key, std::array<int64_t, stretches>> levels_;
};

}  // namespace skein::questions
