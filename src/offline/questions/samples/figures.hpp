// Where CPU time went, from samples, and how long threads were without a processor.
#pragma once

#include <map>

#include "model/catalog.hpp"
#include "model/parcel.hpp"
#include "model/sums.hpp"

namespace skein::questions {

struct SampleCount {
  uint64_t samples = 0;
  Nanos time = 0;

  SampleCount& operator+=(const SampleCount& other) {
    samples += other.samples;
    add_to(time, other.time);
    return *this;
  }
};

struct FunctionRow {
  std::string name;
  std::string module;
  SampleCount self;
  SampleCount total;  // a stack that has it several times counts once
};

// A line of the program's own code, with all that it calls outside of that code.
struct LineRow {
  std::string function;
  std::string file;
  uint32_t line = 0;
  SampleCount own;
};

struct SampledThreadRow {
  int64_t pid = 0;
  int64_t tid = 0;
  std::string name;
  SampleCount running;
  uint64_t blocked = 0;  // in nanoseconds
  uint64_t preempted = 0;
  uint64_t switches = 0;
  uint64_t cycles = 0;
  uint64_t instructions = 0;
  uint64_t cache_misses = 0;
};

struct SampleFigures {
  SampleCount all;
  Nanos unsampled = 0;                    // running time beyond that of the samples
  uint64_t cut_short = 0;                 // samples whose outermost callers are unknown
  std::vector<FunctionRow> functions;     // the most self time first
  std::vector<LineRow> lines;             // the most time first
  std::vector<SampledThreadRow> threads;  // the busiest first
};

class SampleFiguresBuilder {
 public:
  void add(const Parcel& parcel);
  [[nodiscard]] SampleFigures finish(const Catalog& catalog) const;

 private:
  SampledThreadRow& row_of(const auto& event);

  std::unordered_map<StackId, SampleCount> by_stack_;
  Nanos unsampled_ = 0;
  std::map<std::pair<Key, int64_t>, SampledThreadRow> threads_;
};

}  // namespace skein::questions
