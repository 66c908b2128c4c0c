// Takes events one at a time, in any order, as readers and the writer API come by them.
#pragma once

#include <algorithm>
#include <functional>

#include "model/catalog.hpp"
#include "model/findings.hpp"

namespace skein {

// A zone whose place among the others is yet to be worked out.
using Slice = AsyncZone;

// Ties GPU work to the zone that launched it, where a format has numbers of its own for that.
// Zero is none.
using Correlation = uint64_t;

// For making keys out of what a format has. Never zero.
constexpr uint64_t mix(uint64_t scope, uint64_t number) {
  uint64_t bits = (scope ^ scope >> 29) * 0x9e3779b97f4a7c15 + number;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return std::max<uint64_t>(bits ^ bits >> 31, 1);
}

inline uint64_t mix(uint64_t scope, std::string_view text) {
  return mix(scope, std::hash<std::string_view>()(text));
}

// For a format's own number of a call, of which zero is none. Within a scope it keeps their order,
// so that GPU work stays nearly sorted, and finds its launches in few pages.
constexpr Correlation correlation_in(uint64_t scope, uint64_t number) {
  return number == 0 ? 0 : std::max<uint64_t>(mix(scope, 0) + number, 1);
}

// Texts need last only for the call. Events that can have an id must have one.
class Intake {
 public:
  virtual ~Intake() = default;

  // The caller describes entities here. The writer API does so before their first event.
  Catalog catalog;
  Findings findings;

  EventId new_id() { return ++last_id_; }
  // For a format that brings ids of its own: new_id() gives none of those up to `id`.
  void reserve_ids(EventId id) { last_id_ = std::max(last_id_, id); }
  [[nodiscard]] EventId last_id() const { return last_id_; }

  virtual void add_zone(const Slice& zone, Correlation launches) = 0;
  virtual void add_async(const AsyncZone& zone) = 0;
  // With a correlation, `launch_id` is left for the intake to find.
  virtual void add(const GpuOp& op, Correlation launch) = 0;
  virtual void add(const GpuRange& range, Correlation launch) = 0;
  virtual void add(const Mark& mark) = 0;
  virtual void add(const CounterSample& sample) = 0;
  virtual void add(const Allocation& call) = 0;
  virtual void add(const Link& link) = 0;
  virtual void add(const Gap& gap) = 0;

 private:
  EventId last_id_ = 0;
};

}  // namespace skein
