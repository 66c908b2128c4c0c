// Charges GPU and CPU time to requests: joins operations to batches, batches to members, and
// children to parents, in bounded memory.
#pragma once

#include "timeline/anchor_index.hpp"
#include "timeline/requests/assembly.hpp"
#include "timeline/requests/families.hpp"
#include "timeline/requests/inference.hpp"
#include "timeline/requests/ownership.hpp"
#include "timeline/requests/service.hpp"

namespace skein::timeline {

// Call its functions in this order.
class Charges {
 public:
  using PassOn = std::function<void(Parcel&)>;

  Charges(const Catalog& catalog, AnchorIndex& anchors, Findings& findings);

  // Moves all that concerns requests out of the batch.
  void take_from(Parcel& parcel);
  void end_feed(Window window, bool is_partial);

  // If not, the rest can be skipped.
  [[nodiscard]] bool is_needed() const { return requests_.size() + batches_.size() > 0; }
  // Each operation, in order of start and with its launch.
  void add(const GpuOp& op);
  // With `only_served`, requests and batches without GPU work are left out.
  void deliver(bool only_served, const PassOn& pass_on);
  // The same operations again, in the same order.
  void complete(GpuOp& op);
  void deliver_arrows(const PassOn& pass_on);

 private:
  struct Extent {
    EventId batch;
    Nanos start;
    Nanos end;
    Nanos cpu;
  };
  struct Arrow {
    EventId from;  // a batch at first, and then each of its members
    EventId op;
    Nanos start;
    Nanos duration;
  };
  struct Verdict {
    uint64_t place;
    EventId batch;
    Nanos charged;
    bool has_arrows;
  };

  void add_batch(const RequestBatch& batch);
  void place_scopes(Parcel& out, const PassOn& pass_on);
  void charge_batches(Sorted<Work>& by_batch);
  void charge(RequestBatch batch, Sorted<Work>& by_batch);
  void add_members(EventId batch, std::span<const BatchMember> members);
  RequestBatch with_members(std::string_view record, Arena& arena);
  Sorted<Service> serve_members();
  void charge_requests(bool only_served);

  const Catalog& catalog_;
  AnchorIndex& anchors_;
  Findings& findings_;
  RowWriter row_;
  Arena arena_;

  Assembly assembly_;
  Inference inference_;
  Ownership ownership_;
  Families families_;
  Roster roster_;
  std::vector<Roster::Entry> entries_;  // of the members of the batch in hand
  BusyTime busy_time_;
  uint64_t operations_ = 0;

  // Packed. They are sorted by id at first, and in the end by start. By id, a batch's members are
  // records of their own, which follow it.
  SpillSort requests_{size_t{4} << 20};
  SpillSort batches_{size_t{4} << 20};

  Sorted<BatchScope> scopes_;
  Sorted<Extent> extents_;          // by batch
  Sorted<Arrow> first_operations_;  // in the order of their batches
  Sorted<Arrow> arrows_;            // by request
  Sorted<Link> links_;
  Sorted<Verdict> verdicts_;  // by place
};

}  // namespace skein::timeline
