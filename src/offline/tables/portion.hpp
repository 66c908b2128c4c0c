// Divides a timeline into the pieces that tables are made of, and that the index keeps.
#pragma once

#include <unordered_set>

#include "model/stream.hpp"
#include "tables/sampled_threads.hpp"

namespace skein::tables {

// Neighbouring rows of one kind in a parcel. They are few enough for their cells to stay in a
// processor's cache.
struct Portion {
  const Parcel* parcel = nullptr;
  size_t kind = 0;
  size_t first = 0;
  size_t count = 0;
  // These three are for zones.
  std::span<const Site> sites;
  std::vector<ZoneRun> runs;
  bool resumes_run = false;  // the portion before it has the beginning of its first run

  // Empty if it is of another kind.
  template <class Row>
  [[nodiscard]] std::span<const Row> rows() const {
    if (kind != kind_of<Row>()) return {};
    return std::span(std::get<kind_of<Row>()>(Parcel::kinds(*parcel))).subspan(first, count);
  }
};

// All rows of that kind.
Portion whole_portion(const Parcel& parcel, size_t kind);

// All of the parcel. Its sites come first, undivided.
std::vector<Portion> portions_of(const Parcel& parcel);

// A sink that gets portions of everything that tables show. So unlike other sinks, it also gets the
// entities, the stacks that events name, and the findings as rows.
class PortionSink : public Sink {
 public:
  [[nodiscard]] Wishes wishes() const override { return {.blocks = true}; }
  void begin(const Catalog& catalog) final;
  void write(const Parcel& parcel) final;
  void finish(Findings& findings) final;

 private:
  virtual void open(const Catalog& catalog) = 0;
  virtual void take(const Parcel& parcel) = 0;
  virtual void close(const Findings& findings) = 0;

  std::unordered_set<StackId> stacks_;
  SampledThreads sampled_threads_;
};

}  // namespace skein::tables
