// Reads a .skein file, along with its live buffers if it still has them.
#pragma once

#include <memory>

#include "base/file.hpp"
#include "model/stream.hpp"

namespace skein::store {

// Its own readings pass over the blocks of OpenTelemetry's spans, which formats/otlp interprets.
class StoredFeed : public Feed {
 public:
  using SpanReceiver = std::function<void(std::string_view payload)>;

  // Like read_zones_between().
  virtual void read_with_spans(uint64_t from, uint64_t to, const Receiver& receive,
                               const SpanReceiver& receive_spans) = 0;
  // A parcel whose origin ends after this is from the live buffers, and may yet change.
  [[nodiscard]] virtual uint64_t stored_bytes() const = 0;
};

struct CollectorState;

// The first blocks of a file, which a reader has seen before.
struct Skipped {
  uint64_t bytes = 0;  // the end of the last one's origin
  TraceInfo info;      // as that reader found it
};

// Shows the trace as it is now, even if it goes on growing. Damage gives findings, not errors.
// Several threads may read it at once.
std::unique_ptr<StoredFeed> open_feed(File file);
// The same, for a reader that comes back to one file again and again, and keeps `state` for it.
std::unique_ptr<StoredFeed> open_rest(File file, Skipped skipped, CollectorState& state);

}  // namespace skein::store
