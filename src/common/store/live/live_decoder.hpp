// Turns views of the live buffers into parcels. The collector uses it as the program runs, and a
// reader uses it on buffers that were left behind: recovery is no special case.
#pragma once

#include <functional>
#include <unordered_map>

#include "store/live/thread_state.hpp"
#include "store/live/view.hpp"

namespace skein::store {

class LiveDecoder {
 public:
  // Is to store the builder's parcel and checkpoints; the builder is cleared afterwards.
  using Store = std::function<void(ParcelBuilder& builder)>;

  LiveDecoder(const live::Buffers& buffers, Store store)
      : header_(buffers.header), builder_(buffers.sites), store_(std::move(store)) {}

  // Brings the view's processes into the table. It comes before decode(), since a new one may
  // reveal that an old one has gone through exec.
  void meet(const LiveView& view, const TickMap& clock);
  // Decodes whatever in the view is new, and stores each parcel that fills up.
  void decode(const LiveView& view, const TickMap& clock);
  // After a last decode() of the view: closes what is still open at `now` or the latest record.
  void finish(const LiveView& view, const TickMap& clock, Nanos now);
  // Adds every living thread and process to the parcel, with the zones that are open at `now`, so
  // that the trace from here on can do without what came before.
  void restate(const LiveView& view, const TickMap& clock, Nanos now);
  // The same for the call stacks.
  void restate_stacks();
  // Stores what has been decoded so far, and anything that the caller added to the builder.
  void flush();
  void flush_if_full() {
    if (builder_.is_full()) flush();
  }

  ParcelBuilder& builder() { return builder_; }
  ProcessTable& processes() { return processes_; }
  // For a reader to take up where the collector stopped.
  ThreadState& thread_state(Key thread) { return threads_[thread]; }
  ThreadContext context_for(const ThreadView& view, const TickMap& clock);

 private:
  void decode_thread(const ThreadView& view, const TickMap& clock);
  void end_thread(const ThreadContext& context, const ThreadView& view, Nanos time);
  void count_session_losses();

  const live::Header& header_;
  ParcelBuilder builder_;
  ZoneStack zones_{builder_};
  Store store_;
  ProcessTable processes_;
  std::unordered_map<Key, ThreadState> threads_;
  Nanos latest_ = 0;
};

}  // namespace skein::store
