// Where memory went: by pool, function, zone and call stack.
#pragma once

#include <map>

#include "model/catalog.hpp"
#include "model/parcel.hpp"
#include "questions/shared/by_name.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::questions {

// In a sampled pool all of these are estimates.
struct MemoryUse {
  uint64_t peak = 0;  // bytes that were live at their pool's peak
  uint64_t leaked = 0;
  uint64_t allocated = 0;
  double blocks = 0;
  double leaked_blocks = 0;
  double temporary_blocks = 0;
  uint64_t live = 0;  // allocated in the trace and not freed in it, whether or not that is a leak
  double live_blocks = 0;
  uint64_t older = 0;       // the part of the peak that was allocated before the trace
  uint64_t at_failure = 0;  // bytes that were live when their pool first ran out

  MemoryUse& operator+=(const MemoryUse& other);
};

struct PoolRow {
  std::string pool;
  int64_t pid = 0;
  std::string process;
  Nanos peak_time = 0;
  bool is_sampled = false;
  MemoryUse use;
};

struct MemoryRow {
  std::string pool;
  std::string name;
  MemoryUse use;
};

struct FrameRow {
  Frame frame;
  std::string module;
  bool is_runtime = false;  // of the C or C++ library, or a wrapper of malloc
};

struct StackRow {
  std::string pool;
  std::vector<FrameRow> frames;  // from the innermost
  MemoryUse use;
};

// The first time that a pool ran out.
struct ShortageRow {
  std::string pool;
  Key process = 0;
  Nanos time = 0;
  uint64_t count = 0;  // with the later ones
  uint64_t wanted = 0;
  uint64_t live = 0;
  uint64_t reserved = 0;
  uint64_t free = 0;  // outside the pool
  CodeLine place;
};

// Rows other than pools add up all processes. They are in order of their largest share of the peak,
// the leaks, the bytes or the blocks.
struct MemoryFigures {
  static constexpr size_t stacks_per_ranking = 100;

  std::vector<PoolRow> pools;
  std::vector<MemoryRow> functions;  // the innermost outside the runtime
  std::vector<MemoryRow> zones;
  std::vector<StackRow> stacks;  // the largest by each figure
  std::vector<ShortageRow> failures;
  bool is_timeless = false;
};

// Such as xmalloc and PyMem_RawRealloc.
bool wraps_malloc(std::string_view name);

// The innermost outside the runtime, if there is one.
std::string_view allocating_function(const CallStacks& code, StackId stack);

// What a block adds to the figures.
MemoryUse use_of(const MemoryBlock& block);

class MemoryFiguresBuilder {
 public:
  // For blocks that are like that one, but for their sizes and times.
  void add(const MemoryBlock& like, const MemoryUse& use, const Catalog& catalog);
  void add(const Parcel& parcel, const Catalog& catalog);
  MemoryFigures finish(const Catalog& catalog);

 private:
  struct Pool {
    std::unordered_map<Key, PoolRow> by_process;
    std::unordered_map<StackId, MemoryUse> by_stack;
    ByName<MemoryUse> by_zone;
    std::map<Key, ShortageRow> failures;  // by process

    void add(Key process, const MemoryBlock& block, const MemoryUse& use);
  };

  Pool& pool_named(std::string_view name);
  void add_failure(const Mark& mark, Key process);

  std::map<std::string, Pool, std::less<>> pools_;
};

}  // namespace skein::questions
