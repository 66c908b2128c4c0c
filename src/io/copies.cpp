#include "io/copies.hpp"

#include <set>

#include "base/error.hpp"
#include "formats/intake.hpp"
#include "io/filters.hpp"
#include "model/vocabulary.hpp"

namespace skein::io {
namespace {

// Where a source's events happened. Most pairs of sources are told apart by this alone.
struct Whereabouts {
  explicit Whereabouts(Source& source) {
    source.read(Source::Detail::outline, [&](const Batch& batch, double /*done*/) {
      if (!batch.info.empty()) info = batch.info.back();
      for (const Process& process : batch.processes) {
        if (process.pid != 0) pids.insert(process.pid);
        if (const std::optional<int64_t> rank = rank_of(process)) ranks.insert(*rank);
      }
    });
  }

  [[nodiscard]] bool may_share_events_with(const Whereabouts& other) const {
    const auto may_meet = [](const std::set<int64_t>& a, const std::set<int64_t>& b) {
      return a.empty() || b.empty() ||
             std::ranges::any_of(a, [&](auto n) { return b.contains(n); });
    };
    return info.start <= other.info.end && other.info.start <= info.end &&
           (info.host.empty() || other.info.host.empty() || info.host == other.info.host) &&
           may_meet(pids, other.pids) && may_meet(ranks, other.ranks);
  }

  TraceInfo info;
  std::set<int64_t> pids;
  std::set<int64_t> ranks;
};

enum class EventKind : uint8_t {
  zone,
  async_zone,
  mark,
  gpu_op,
  activity,
  allocation,
  sample,
  count
};

// Calls visit(kind, hash) for each event. The hash is of its times, which every export keeps to the
// nanosecond; names may come back escaped.
void for_each_fingerprint(Source& source, auto&& visit) {
  using enum EventKind;
  const auto add = [&](EventKind kind, Nanos start, uint64_t extent) {
    visit(kind, mix(mix(static_cast<uint64_t>(kind), start), extent));
  };
  source.read(Source::Detail::all, [&](const Batch& batch, double /*done*/) {
    for (const Zone& each : batch.zones) {
      if (!each.continues) add(zone, each.start, each.duration);
    }
    // A recording has the end apart, and an export shows requests as async zones.
    for (const AsyncZone& each : batch.async_zones) {
      if (each.site.category != "request" && each.site.category != "phase")
        add(async_zone, each.start, 0);
    }
    for (const Mark& each : batch.marks) add(mark, each.time, 0);
    for (const GpuOp& each : batch.gpu_ops) add(gpu_op, each.start, each.duration);
    for (const RequestActivity& each : batch.request_activities) {
      if (each.kind == ActivityKind::timestamp) add(activity, each.time, 0);
    }
    for (const Allocation& each : batch.allocations) add(allocation, each.start, each.address);
    for (const CpuSample& each : batch.cpu_samples) add(sample, each.time, each.tid);
  });
}

struct Digest {
  static constexpr size_t most_probes = 1024;

  explicit Digest(Source& source) {
    for_each_fingerprint(source, [&](EventKind kind, uint64_t hash) {
      sums[static_cast<size_t>(kind)] += hash;
      if (probes.size() == most_probes && hash >= *probes.rbegin()) return;
      probes.insert(hash);
      if (probes.size() > most_probes) probes.erase(std::prev(probes.end()));
    });
  }

  // Whether each kind of event is either absent here, or the same there.
  [[nodiscard]] bool is_within(const Digest& other) const {
    return !probes.empty() &&
           std::ranges::equal(sums, other.sums, [](uint64_t own, uint64_t theirs) {
             return own == 0 || own == theirs;
           });
  }

  [[nodiscard]] double share_found_in(Source& other) const {
    if (probes.empty()) return 0;
    std::set<uint64_t> found;
    for_each_fingerprint(other, [&](EventKind /*kind*/, uint64_t hash) {
      if (hash <= *probes.rbegin() && probes.contains(hash)) found.insert(hash);
    });
    return static_cast<double>(found.size()) / static_cast<double>(probes.size());
  }

  std::array<uint64_t, static_cast<size_t>(EventKind::count)> sums{};
  std::set<uint64_t> probes;  // the lowest hashes, which are a fair sample of the events
};

struct Candidate {
  std::unique_ptr<Source> source;  // null once it has turned out to be a copy
  std::string path;
  Whereabouts where;
  std::optional<Digest> known_digest;

  const Digest& digest() { return known_digest ? *known_digest : known_digest.emplace(*source); }
};

void leave_out(Candidate& copy, Candidate& kept) {
  Findings findings;
  findings.add(
      "duplicate_input", 1,
      in_quotes(copy.path) + " repeats events of " + in_quotes(kept.path) + ", and was left out.");
  kept.source = with_findings(std::move(kept.source), std::move(findings));
  copy.source.reset();
}

void compare(Candidate& first, Candidate& second) {
  if (!first.source || !second.source || !first.where.may_share_events_with(second.where)) return;
  if (second.digest().is_within(first.digest())) return leave_out(second, first);
  if (first.digest().is_within(second.digest())) return leave_out(first, second);

  // Times that count from zero may be the same by chance, and so may a few others.
  const bool have_dates = first.where.info.has_date() && second.where.info.has_date();
  const double by_chance = have_dates ? 0.01 : 0.5;
  if (first.digest().share_found_in(*second.source) > by_chance ||
      second.digest().share_found_in(*first.source) > by_chance) {
    throw Error(in_quotes(first.path) + " and " + in_quotes(second.path) +
                    " have events in common, which would count twice",
                "name only one of them, or first cut them apart with --from and --to");
  }
}

}  // namespace

Sources without_copies(Sources sources, std::span<const std::string> paths) {
  if (sources.size() < 2) return sources;
  std::vector<Candidate> all;
  for (std::unique_ptr<Source>& source : sources) {
    Whereabouts where(*source);
    all.push_back({std::move(source), paths[all.size()], std::move(where)});
    for (Candidate& earlier : std::span(all).first(all.size() - 1)) compare(earlier, all.back());
  }
  sources.clear();
  for (Candidate& each : all) {
    if (each.source) sources.push_back(std::move(each.source));
  }
  return sources;
}

}  // namespace skein::io
