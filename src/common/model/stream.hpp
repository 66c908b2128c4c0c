// The two ends of every pipeline. src/offline/timeline/ reads Feeds and writes to a Sink.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/catalog.hpp"
#include "model/findings.hpp"
#include "model/parcel.hpp"

namespace skein {

// A trace as its format holds it. It can be read any number of times, with the same result. The
// last TraceInfo that it states covers all its events.
class Feed {
 public:
  enum class Detail {
    all,
    outline,  // entities, GPU work, links and scopes of batches; all else, which is the bulk, may
              // be left out. One that has any sites has them all, and its marks and samples
  };
  // The receiver may change the parcel, which is valid until it returns. `done` runs from 0 to 1.
  // It may be called from several threads, but by one at a time, and so may a sink's write().
  using Receiver = std::function<void(Parcel& parcel, double done)>;

  virtual ~Feed() = default;
  virtual void read(Detail detail, const Receiver& receive) = 0;
  // Reads all, but a parcel may lack its zones unless its origin ends after `from` and by `to`.
  virtual void read_zones_between(uint64_t /*from*/, uint64_t /*to*/, const Receiver& receive) {
    read(Detail::all, receive);
  }

  // Whether it has events from outside its file, which may change while the file does not.
  [[nodiscard]] virtual bool is_live() const { return false; }
};

using Feeds = std::vector<std::unique_ptr<Feed>>;

// Takes a whole timeline, with every derived member filled in.
//
// Parcels bring first the nested zones, marks, counters, samples, clock points and gaps, each in
// time order for its thread, and the allocations, of which a device's may be late. Then come the
// peaks and counters of pools and their blocks; the async zones, the requests with their
// activities, the batches with their members, the GPU ranges and the GPU operations, each sorted by
// start, and last the links and the arrows of requests. Entities and findings never come in
// parcels, and nor does an AsyncEnd or a QueueWait.
class Sink {
 public:
  struct Wishes {
    bool blocks = false;        // with the peaks of their pools; they cost two sorts
    bool live_bytes = false;    // a counter for each pool
    bool drops_stacks = false;  // and samples, so that the user is to be told
  };

  virtual ~Sink() = default;

  [[nodiscard]] virtual Wishes wishes() const { return {}; }

  // The catalog stays valid until finish() returns.
  virtual void begin(const Catalog& catalog) = 0;
  virtual void write(const Parcel& parcel) = 0;
  // A sink adds a finding of its own for whatever it could not represent.
  virtual void finish(Findings& findings) = 0;
};

}  // namespace skein
