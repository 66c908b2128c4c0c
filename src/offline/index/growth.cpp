#include "index/growth.hpp"

#include <fmt/core.h>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/spool.hpp"
#include "store/event_block.hpp"
#include "store/framing.hpp"
#include "timeline/self_time.hpp"
#include "timeline/zone_repair.hpp"

namespace skein::index {
namespace {

// A stretch ends at a multiple of about so many zones. A new one is made when it would hold that
// share of the trace, which keeps their number small.
constexpr uint64_t zones_per_step = 1 << 19;
constexpr size_t least_share = 16;

// After the bytes of its sink a stretch has the skeletons, each after one of these, and last the
// offset of the first.
struct SkeletonHeader {
  uint64_t block_end;
  uint64_t size;
};

// Keeps the ancestors that a run begins with, and the zones that outlast its block.
void add_skeleton(std::span<const Zone> run, std::vector<Zone>& zones) {
  // The timeline counts unfinished zones.
  const bool keeps_all = std::ranges::any_of(run, &Zone::unfinished);
  uint32_t stand_in_depth = UINT32_MAX;
  for (const Zone& zone : run) {
    if (keeps_all || zone.continues || zone.depth == &zone - run.data()) {
      zones.push_back(zone);
      stand_in_depth = UINT32_MAX;
    } else if (zone.depth < stand_in_depth) {
      zones.push_back({zone.id, zone.start, zone.duration, 0, 0, 0, zone.site, 0, zone.depth});
      stand_in_depth = zone.depth;
    } else if (zone.depth == stand_in_depth) {
      zones.back().duration += zone.duration;
    }
  }
}

// It gives the zones of later blocks the same self times as the whole would.
Parcel skeleton_of(const Parcel& whole) {
  Parcel skeleton;
  whole.for_each_run([&](Key thread, std::span<const Zone> run) {
    const size_t before = skeleton.zones.size();
    add_skeleton(run, skeleton.zones);
    skeleton.runs.push_back({thread, static_cast<uint32_t>(skeleton.zones.size() - before)});
  });
  std::unordered_map<uint32_t, uint32_t> kept_sites;
  for (Zone& zone : skeleton.zones) {
    const auto [kept, is_new] = kept_sites.try_emplace(zone.site, skeleton.sites.size());
    if (is_new) skeleton.sites.push_back(whole.sites[zone.site]);
    zone.site = kept->second;
    zone.args = skeleton.add_zone_args(whole.args_of(zone));
  }
  return skeleton;
}

void swap_zones(Parcel& one, Parcel& other) {
  one.sites.swap(other.sites);
  one.runs.swap(other.runs);
  one.zones.swap(other.zones);
  one.zone_args.swap(other.zone_args);
}

// Its outline could be read, and its zones could not.
Error malformed_block() {
  return {"a block of the live trace is malformed", "give --no-cache to read past it"};
}

// The stretches that there are, from the start of the trace.
struct Settled {
  [[nodiscard]] bool has(const Parcel& parcel) const {
    return parcel.origin.end != 0 && parcel.origin.end <= end;
  }

  // The trace, with skeletons in place of their zones. The zones after `to` are left out.
  void read(Feed& trace, uint64_t to, const Feed::Receiver& receive) const {
    size_t number = 0;
    uint64_t offset = stretches.empty() ? 0 : stretches[0].end;
    store::BlockDecoder decoder;
    Parcel skeleton;
    trace.read_zones_between(end, to, [&](Parcel& parcel, double done) {
      if (!has(parcel)) return receive(parcel, done);
      const Stretch* stretch = &stretches[number];
      if (offset == stretch->start + stretch->part->size() - sizeof offset) {
        if (++number == stretches.size()) throw malformed_block();
        stretch = &stretches[number];
        offset = stretch->end;
      }
      const auto header = stretch->part->plain_at<SkeletonHeader>(offset);
      if (header.block_end != parcel.origin.end) throw malformed_block();
      decoder.decode(stretch->part->read(offset + sizeof header, header.size), Feed::Detail::all,
                     skeleton);
      offset += sizeof header + header.size;
      swap_zones(parcel, skeleton);
      receive(parcel, done);
    });
  }

  std::vector<Stretch> stretches;
  uint64_t end = 0;  // of the last of their blocks
};

// Passes on the bytes of a stretch's sink, and then adds the skeletons.
class WithSkeletons final : public Output {
 public:
  WithSkeletons(std::unique_ptr<Output> output, const Spool& skeletons)
      : output_(std::move(output)), skeletons_(skeletons) {}

  void write(std::string_view bytes) override {
    output_->write(bytes);
    size_ += bytes.size();
  }

  void commit() override {
    constexpr uint64_t piece = 1 << 20;
    for (uint64_t done = 0; done < skeletons_.size(); done += piece)
      output_->write(skeletons_.read(done, std::min(piece, skeletons_.size() - done)));
    output_->write(bytes_of(size_));
    output_->commit();
  }

 private:
  std::unique_ptr<Output> output_;
  const Spool& skeletons_;
  uint64_t size_ = 0;
};

// Writes the stretch that follows the earlier ones. It is called again if that is found damaged.
struct StretchMaker {
  void operator()(std::unique_ptr<Output> output) const {
    Spool skeletons;
    const std::unique_ptr<Sink> sink =
        make_sink({std::make_unique<WithSkeletons>(std::move(output), skeletons),
                   Part::start_of_stretch(earlier.stretches.size()),
                   earlier.stretches.empty() ? nullptr : &earlier.stretches.back()});
    sink->begin(*catalog);
    store::BlockEncoder encoder;
    timeline::ZoneRepair repair;
    timeline::SelfTime self_time;
    Parcel zones;
    earlier.read(*trace, to, [&](Parcel& parcel, double done) {
      progress(done);
      if (parcel.origin.end == 0 || parcel.origin.end > to) return;
      if (!earlier.has(parcel)) {
        const std::string block = encoder.encode(skeleton_of(parcel));
        const std::string_view payload = store::payload_of(block);
        skeletons.append(bytes_of(SkeletonHeader{parcel.origin.end, payload.size()}));
        skeletons.append(payload);
      }
      repair.repair(parcel);
      self_time.derive(parcel);
      if (earlier.has(parcel)) return;
      swap_zones(parcel, zones);
      sink->write(zones);
      swap_zones(parcel, zones);
    });
    Findings none;
    sink->finish(none);
  }

  Feed* trace;
  std::shared_ptr<const Catalog> catalog;
  decltype(Adopter::Recipe::make_sink) make_sink;
  timeline::Progress progress;
  Settled earlier;
  uint64_t to = 0;
};

// The trace as the timeline is to see it. Its first reading finds where stretches may end, and its
// second begins by settling them.
class GrowingFeed final : public Feed {
 public:
  GrowingFeed(Feed& trace, Adopter& adopter, Cache& cache, const timeline::Progress& progress)
      : trace_(trace), adopter_(adopter), cache_(cache), progress_(progress) {}

  void read(Detail detail, const Receiver& receive) override {
    if (detail == Detail::outline) {
      return trace_.read(detail, [&](Parcel& parcel, double done) {
        note(parcel);
        receive(parcel, done);
      });
    }
    // A flight recording cuts zones at its start, which moves.
    const std::optional<Adopter::Recipe> recipe = adopter_.recipe(are_referred_to_);
    if (recipe && !catalog_->info.windowed) settle(*recipe);
    if (!settled.stretches.empty()) adopter_.adopt(settled.stretches);
    are_referred_to_ ? trace_.read(detail, receive) : settled.read(trace_, UINT64_MAX, receive);
  }

  Settled settled;

 private:
  void note(const Parcel& parcel) {
    if (!parcel.info.empty()) catalog_->info = parcel.info.back();
    are_referred_to_ |= parcel.gpu_ops.size() + parcel.gpu_ranges.size() + parcel.links.size() +
                            parcel.batch_scopes.size() + parcel.allocations.size() >
                        0;
    for (const Thread& thread : parcel.threads) catalog_->threads.state(thread);
    for (const ZoneRun& run : parcel.runs) {
      catalog_->threads[run.thread];
      zones_in_step_ += run.count;
    }
    if (zones_in_step_ < zones_per_step) return;
    steps_.push_back(parcel.origin);
    zones_in_step_ = 0;
  }

  void settle(const Adopter::Recipe& recipe) {
    for (const Thread& thread : catalog_->threads) catalog_->processes[thread.process];
    for (size_t first = 0; first + 1 < steps_.size();) {
      const auto path_up_to = [&](size_t last) {
        return cache_.path_for(fmt::format("settled {} {} {} {} {}", settled.stretches.size(),
                                           steps_[first].digest, steps_[last].digest,
                                           catalog_->info.start, recipe.name));
      };
      const auto maker_up_to = [&](size_t last) {
        return StretchMaker{&trace_,   catalog_, recipe.make_sink,
                            progress_, settled,  steps_[last].end};
      };
      std::shared_ptr<Part> part;
      size_t last = steps_.size();
      while (!part && --last > first) part = Part::find(path_up_to(last), {});
      if (part) {
        part->make_with(maker_up_to(last));
      } else {
        last = steps_.size() - 1;
        if ((last - first) * least_share < last || !path_up_to(last)) return;
        part = Part::build(path_up_to(last), maker_up_to(last));
        cache_.note_growth();
      }
      const uint64_t start = Part::start_of_stretch(settled.stretches.size());
      settled.stretches.push_back(
          {part, start, start + part->plain_at<uint64_t>(part->size() - sizeof(uint64_t))});
      settled.end = steps_[last].end;
      first = last;
    }
  }

  Feed& trace_;
  Adopter& adopter_;
  Cache& cache_;
  const timeline::Progress& progress_;
  std::shared_ptr<Catalog> catalog_ = std::make_shared<Catalog>();
  std::vector<Parcel::Origin> steps_ = {{}};
  uint64_t zones_in_step_ = 0;
  bool are_referred_to_ = false;  // then the timeline must see all zones, though the sink need not
};

}  // namespace

Replayed replay_live(Feed& trace, Sink& sink, Adopter& adopter, Cache& cache,
                     const timeline::Progress& progress) {
  auto growing = std::make_unique<GrowingFeed>(trace, adopter, cache, progress);
  const Settled& settled = growing->settled;
  const std::unique_ptr<Feed> feed = std::move(growing);
  Replayed result = {timeline::replay({&feed, 1}, {}, sink, progress, [&](Parcel& parcel) {
    if (!settled.has(parcel)) return;
    parcel.runs.clear();
    parcel.zones.clear();
  })};
  for (const Stretch& stretch : settled.stretches) result.stretches.push_back(stretch.part);
  return result;
}

}  // namespace skein::index
