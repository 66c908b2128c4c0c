// Decodes the backlog of several threads at once, when one core cannot keep up with them.
//
// Each member of the crew takes one recorded thread at a time, and makes blocks of its own. It
// stops at a record that concerns more than that thread, and leaves the rest to the LiveDecoder.
#pragma once

#include <deque>

#include "base/worker.hpp"
#include "store/event_block.hpp"
#include "store/live/live_decoder.hpp"

namespace skein::store {

class Crew {
 public:
  // Like LiveDecoder::Store, but several threads call it at once, each with its own encoder.
  using Store = std::function<void(ParcelBuilder& builder, BlockEncoder& encoder)>;

  // `most` counts the calling thread. The others are started when they are first needed.
  Crew(const live::SiteTable& sites, size_t most, Store store)
      : sites_(sites), most_(most), store_(std::move(store)) {}

  // Between the decoder's meet() and its decode(). It does nothing unless the backlog is large.
  void catch_up(LiveDecoder& decoder, const LiveView& view, const TickMap& clock);

 private:
  struct Job {
    const ThreadView* view;
    ThreadContext context;  // the decoder's
    size_t chunks;
  };

  struct Member {
    explicit Member(const live::SiteTable& sites) : builder(sites) {}

    ParcelBuilder builder;
    ZoneStack zones{builder};
    BlockEncoder encoder;
    std::map<Key, ProcessTable::Entry> processes;
    Worker worker;
  };

  void work(Member& member, std::span<const Job* const> jobs, std::atomic<size_t>& next) const;
  void flush(Member& member) const;

  const live::SiteTable& sites_;
  size_t most_;
  Store store_;
  std::deque<Member> members_;
};

}  // namespace skein::store
