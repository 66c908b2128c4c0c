// Writes CTF from events that come in any order; docs/formats/ctf.md describes the result.
#pragma once

#include "base/text_map.hpp"
#include "formats/ctf/encoder.hpp"
#include "formats/ctf/streams.hpp"
#include "formats/options.hpp"
#include "model/time_range.hpp"

namespace skein::ctf {

// Throws an Error for an option that the tracer would refuse.
void check_options(const WriteOptions& options);

class Tracer final : public Intake {
 public:
  // Creates the folder if need be, and replaces only the stream files with the options' prefix.
  // Timestamps count from `origin`, and no event may lie before it.
  Tracer(const std::string& folder, const WriteOptions& options, Nanos origin = 0,
         Nanos unix_offset = 0);

  void add_zone(const Slice& zone, Correlation launches) override;
  void add_async(const AsyncZone& zone) override;
  void add(const GpuOp& op, Correlation launch) override;
  void add(const GpuRange& range, Correlation launch) override;
  void add(const Mark& mark) override;
  void add(const CounterSample& sample) override;
  void add(const Allocation& call) override;
  void add(const Link& link) override;
  void add(const Gap& gap) override;

  // For many zones of one thread and few sites: the caller looks up the record's other members.
  void add(Record<NestedZone>& zone) { write(zone, zone.event.start); }
  Owner owner_of_thread(Key thread);
  uint32_t location_of(const Site& site);

  void write_in_background() { streams_.write_in_background(); }
  // Afterwards the folder is a whole trace with all events, entities and findings so far.
  void flush();

 private:
  Owner owner_of_queue(Key queue);
  void write(auto&& record, Nanos time, uint64_t discarded = 0) {
    range_.include(time);
    streams_.add({static_cast<uint64_t>(time - origin_), discarded, encoder_.encode(record)});
  }

  Streams streams_;
  Encoder encoder_;
  Nanos origin_;
  TimeRange range_;
  TextMap<uint32_t> location_ids_;
  SpillSort locations_{size_t{1} << 20};  // their records, in order
};

}  // namespace skein::ctf
