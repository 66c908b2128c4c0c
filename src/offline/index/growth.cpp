#include "index/growth.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "index/derived_writer.hpp"
#include "store/event_block.hpp"
#include "store/framing.hpp"
#include "timeline/self_time.hpp"

namespace skein::index {
namespace {

// A stretch ends at a multiple of about so many zones. A new one is made when it would hold that
// share of the trace, which keeps their number small.
constexpr uint64_t zones_per_step = 1 << 19;
constexpr size_t least_share = 16;

// It is one of the ancestors that a run begins with, or it outlasts its block.
bool is_at_edge(std::span<const Zone> run, const Zone& zone) {
  return zone.continues || zone.depth == &zone - run.data();
}

// A parcel with the zones that choose(run, zones) appends for each run. Its texts are the whole's.
Parcel part_of(const Parcel& whole, auto&& choose) {
  Parcel part;
  part.sites = whole.sites;
  part.zone_args = whole.zone_args;
  whole.for_each_run([&](Key thread, std::span<const Zone> run) {
    const size_t before = part.zones.size();
    choose(run, part.zones);
    if (part.zones.size() > before)
      part.runs.push_back({thread, static_cast<uint32_t>(part.zones.size() - before)});
  });
  return part;
}

Parcel zones_of(const Parcel& whole, bool at_edges) {
  return part_of(whole, [&](std::span<const Zone> run, std::vector<Zone>& zones) {
    std::ranges::copy_if(run, std::back_inserter(zones),
                         [&](const Zone& zone) { return is_at_edge(run, zone) == at_edges; });
  });
}

// It gives the zones at the edges the same self times as the whole would.
Parcel skeleton_of(const Parcel& whole) {
  Parcel skeleton = part_of(whole, [](std::span<const Zone> run, std::vector<Zone>& zones) {
    // The timeline counts unfinished zones.
    const bool keeps_all = std::ranges::any_of(run, &Zone::unfinished);
    uint32_t stand_in_depth = UINT32_MAX;
    for (const Zone& zone : run) {
      if (keeps_all || is_at_edge(run, zone)) {
        zones.push_back(zone);
        stand_in_depth = UINT32_MAX;
      } else if (zone.depth < stand_in_depth) {
        zones.push_back({zone.id, zone.start, zone.duration, 0, 0, 0, zone.site, 0, zone.depth});
        stand_in_depth = zone.depth;
      } else if (zone.depth == stand_in_depth) {
        zones.back().duration += zone.duration;
      }
    }
  });
  skeleton.zone_args.clear();
  for (Zone& zone : skeleton.zones) zone.args = skeleton.add_zone_args(whole.args_of(zone));
  return skeleton;
}

// What is known of the trace without its zones.
struct Outline {
  explicit Outline(Feed& trace) {
    uint64_t zones = 0;
    trace.read(Feed::Detail::outline, [&](Parcel& parcel, double /*done*/) {
      if (!parcel.info.empty()) catalog.info = parcel.info.back();
      refers_to_zones |= parcel.gpu_ops.size() + parcel.gpu_ranges.size() + parcel.links.size() +
                             parcel.batch_scopes.size() + parcel.allocations.size() >
                         0;
      for (const ZoneRun& run : parcel.runs) {
        catalog.processes[catalog.threads[run.thread].process];
        zones += run.count;
      }
      if (zones < zones_per_step) return;
      steps.push_back(parcel.origin);
      zones = 0;
    });
  }

  Catalog catalog;  // only as much as the bounds of zones need
  std::vector<Parcel::Origin> steps = {{}};
  bool refers_to_zones = false;
};

void write_stretch(Feed& trace, const Catalog& catalog, uint64_t from, uint64_t to,
                   std::unique_ptr<Output> output, const timeline::Progress& progress) {
  PortionWriter writer(std::move(output), catalog);
  store::BlockEncoder encoder;
  trace.read_zones_between(from, to, [&](Parcel& parcel, double done) {
    progress(done);
    if (parcel.origin.end <= from || parcel.origin.end > to) return;
    writer.add_skeleton(store::payload_of(encoder.encode(skeleton_of(parcel))), parcel.origin.end);
    timeline::SelfTime().derive(parcel);
    const Parcel settled = zones_of(parcel, false);
    writer.add(tables::portions_of(settled));
  });
  // The catalog grows, and a part must come out the same each time that it is made.
  writer.close({}, {});
}

struct Settled {
  std::vector<std::shared_ptr<Part>> stretches;
  uint64_t end = 0;  // of the last of their blocks
};

Settled settle(Feed& trace, const std::shared_ptr<const Outline>& outline, Cache& cache,
               const timeline::Progress& progress) {
  const std::vector<Parcel::Origin>& steps = outline->steps;
  Settled settled;
  // A flight recording cuts zones at its start, which moves.
  for (size_t first = 0; first + 1 < steps.size() && !outline->catalog.info.windowed;) {
    const auto path_up_to = [&](size_t last) {
      return cache.path_for(fmt::format("settled {} {} {}", steps[first].digest, steps[last].digest,
                                        outline->catalog.info.start));
    };
    const auto maker_up_to = [&](size_t last) -> Part::Make {
      return [&trace, outline, progress, from = steps[first].end,
              to = steps[last].end](std::unique_ptr<Output> output) {
        write_stretch(trace, outline->catalog, from, to, std::move(output), progress);
      };
    };
    std::shared_ptr<Part> part;
    size_t last = steps.size();
    while (!part && --last > first) part = Part::find(path_up_to(last), maker_up_to(last));
    if (!part) {
      last = steps.size() - 1;
      if ((last - first) * least_share < last || !path_up_to(last)) break;
      part = Part::build(path_up_to(last), maker_up_to(last));
      cache.note_growth();
    }
    settled.stretches.push_back(part);
    settled.end = steps[last].end;
    first = last;
  }
  return settled;
}

// Its outline could be read, and its zones could not.
Error malformed_block() {
  return {"a block of the live trace is malformed", "give --no-cache to read past it"};
}

// The trace, with skeletons in place of the settled blocks' zones. If anything may refer to one of
// those zones, they are all read.
class Skeletons final : public Feed {
 public:
  Skeletons(Feed& trace, const Settled& settled, bool needs_all)
      : trace_(trace), settled_(settled), needs_all_(needs_all) {}

  void read(Detail detail, const Receiver& receive) override {
    if (detail == Detail::outline || needs_all_) return trace_.read(detail, receive);
    auto next_stretch = settled_.stretches.begin();
    std::optional<Derived> stretch;
    std::optional<EntryReader> entries;
    size_t next = 0;
    store::BlockDecoder decoder;
    Parcel skeleton;
    trace_.read_zones_between(settled_.end, UINT64_MAX, [&](Parcel& parcel, double done) {
      if (parcel.origin.end == 0 || parcel.origin.end > settled_.end) return receive(parcel, done);
      if (!entries || next == entries->size()) {
        if (next_stretch == settled_.stretches.end()) throw malformed_block();
        stretch.emplace(*next_stretch++);
        entries.emplace(*stretch, stretch->directories().at(tables::all_tables().size()));
        next = 0;
      }
      const Entry& entry = entries->at(next++);
      if (std::cmp_not_equal(entry.bounds[0].high, parcel.origin.end)) throw malformed_block();
      decoder.decode(stretch->read(entry, entry.portion), Detail::all, skeleton);
      std::tie(parcel.sites, parcel.runs, parcel.zones, parcel.zone_args) =
          std::tie(skeleton.sites, skeleton.runs, skeleton.zones, skeleton.zone_args);
      receive(parcel, done);
    });
  }

 private:
  Feed& trace_;
  const Settled& settled_;
  bool needs_all_;
};

// Writes all that the settled stretches lack.
class RestWriter final : public tables::PortionSink {
 public:
  RestWriter(std::unique_ptr<Output> output, const Settled& settled)
      : output_(std::move(output)), settled_(settled) {}

 private:
  void open(const Catalog& catalog) override {
    writer_ = std::make_unique<PortionWriter>(std::move(output_), catalog);
    for (size_t i = 0; i < settled_.stretches.size(); ++i)
      writer_->adopt(Derived(settled_.stretches[i]), i + 1);
  }

  void take(const Parcel& parcel) override {
    std::vector<tables::Portion> portions = tables::portions_of(parcel);
    if (parcel.origin.end != 0 && parcel.origin.end <= settled_.end) {
      const Parcel edges = zones_of(parcel, true);
      writer_->add(tables::portions_of(edges));
      std::erase_if(portions, [](const tables::Portion& portion) {
        return portion.kind == kind_of<Zone>() || portion.kind == kind_of<Site>();
      });
    }
    writer_->add(portions);
  }

  void close(const Findings& findings) override { writer_->close(writer_->catalog(), findings); }

  std::unique_ptr<Output> output_;
  const Settled& settled_;
  std::unique_ptr<PortionWriter> writer_;
};

}  // namespace

Derived derive_live(Feed& trace, Cache& cache, const timeline::Progress& progress) {
  const auto outline = std::make_shared<const Outline>(trace);
  const Settled settled = settle(trace, outline, cache, progress);
  const Part::Make make = [=, &trace](std::unique_ptr<Output> output) {
    Feeds feeds;
    feeds.push_back(std::make_unique<Skeletons>(trace, settled, outline->refers_to_zones));
    RestWriter writer(std::move(output), settled);
    timeline::replay(feeds, {}, writer, progress);
  };
  return Derived(Part::build(std::nullopt, make), settled.stretches);
}

}  // namespace skein::index
