#include "io/copies.hpp"

#include <set>

#include "base/error.hpp"
#include "formats/intake.hpp"
#include "io/filters.hpp"
#include "model/memory.hpp"
#include "model/vocabulary.hpp"
#include "model/words.hpp"

namespace skein::io {
namespace {

// Where a feed's events happened. Most pairs of feeds are told apart by this alone.
struct Whereabouts {
  explicit Whereabouts(Feed& feed) {
    feed.read(Feed::Detail::outline, [&](const Parcel& parcel, double /*done*/) {
      if (!parcel.info.empty()) info = parcel.info.back();
      has_times &= std::ranges::count(parcel.findings, "no_timestamps", &Finding::kind) == 0;
      for (const Process& process : parcel.processes) {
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
  bool has_times = true;
  std::set<int64_t> pids;
  std::set<int64_t> ranks;
};

enum class EventKind : uint8_t {
  zone,
  async_zone,
  mark,
  counter,
  gpu_op,
  activity,
  allocation,
  sample,
  wait,
  // The start of a request or of its phase. Formats state different ones, as requests or as async
  // zones, and each may be the time of an activity.
  request,
};

// Of its start alone, since an export may escape or mask what follows.
uint64_t hash_of_name(std::string_view name) {
  const auto* end = std::ranges::find_if_not(
      name, [](char c) { return is_alphanumeric(c) || c == '_' || c == ':' || c == ' '; });
  return mix(0, std::string_view(name.begin(), end));
}

// Calls add(kind, start, more) for each event. Every export keeps the times to the nanosecond.
void add_events(const Parcel& parcel, auto&& add) {
  using enum EventKind;
  std::vector<uint64_t> names(parcel.sites.size());
  std::ranges::transform(parcel.sites, names.begin(), hash_of_name, &Site::name);
  for (const Zone& each : parcel.zones) {
    if (!each.continues) add(zone, each.start, mix(names[each.site], each.duration));
  }
  // A recording has the ends of these apart.
  for (const AsyncZone& each : parcel.async_zones) {
    if (each.site.category == "request" || each.site.category == "phase") {
      add(request, each.start, 0);
    } else {
      add(async_zone, each.start, hash_of_name(each.site.name));
    }
  }
  for (const Request& each : parcel.requests) add(request, each.start, 0);
  for (const Mark& each : parcel.marks) add(mark, each.time, hash_of_name(each.site.name));
  for (const CounterSample& each : parcel.counters) {
    if (!each.name.starts_with(live_bytes_prefix)) add(counter, each.time, 0);
  }
  for (const GpuOp& each : parcel.gpu_ops)
    add(gpu_op, each.start, mix(hash_of_name(each.name), each.duration));
  for (const RequestActivity& each : parcel.request_activities) {
    if (each.kind == ActivityKind::timestamp) add(activity, each.time, 0);
  }
  for (const Allocation& each : parcel.allocations) add(allocation, each.start, each.address);
  // Not by their tids, which an export may have to replace.
  for (const CpuSample& each : parcel.cpu_samples) add(sample, each.time, each.period);
  for (const CpuWait& each : parcel.cpu_waits) add(wait, each.start, each.duration);
}

// Calls visit(kind, hash) for each event.
void for_each_fingerprint(Feed& feed, auto&& visit) {
  feed.read(Feed::Detail::all, [&](const Parcel& parcel, double /*done*/) {
    add_events(parcel, [&](EventKind kind, Nanos start, uint64_t more) {
      const EventKind likeness = kind == EventKind::request ? EventKind::activity : kind;
      visit(kind, mix(mix(static_cast<uint64_t>(likeness), start), more));
    });
  });
}

// The lowest hashes, which are a fair sample of the events.
class Probes {
 public:
  void add(uint64_t hash) {
    constexpr size_t most = 1024;
    if (hashes_.size() == most && hash >= *hashes_.rbegin()) return;
    hashes_.insert(hash);
    if (hashes_.size() > most) hashes_.erase(std::prev(hashes_.end()));
  }

  [[nodiscard]] bool empty() const { return hashes_.empty(); }

  [[nodiscard]] double share_found_in(Feed& other) const {
    if (empty()) return 0;
    std::set<uint64_t> found;
    for_each_fingerprint(other, [&](EventKind /*kind*/, uint64_t hash) {
      if (hash <= *hashes_.rbegin() && hashes_.contains(hash)) found.insert(hash);
    });
    return static_cast<double>(found.size()) / static_cast<double>(hashes_.size());
  }

 private:
  std::set<uint64_t> hashes_;
};

struct Digest {
  explicit Digest(Feed& feed) {
    for_each_fingerprint(feed, [&](EventKind kind, uint64_t hash) {
      events.add(hash);
      if (kind == EventKind::request) return requests.add(hash);
      sums[static_cast<size_t>(kind)] += hash;
    });
  }

  std::array<uint64_t, static_cast<size_t>(EventKind::request)> sums{};
  Probes events;
  Probes requests;
};

struct Candidate {
  std::unique_ptr<Feed> feed;  // null once it has turned out to be a copy
  std::string path;
  Whereabouts where;
  std::optional<Digest> known_digest;

  const Digest& digest() { return known_digest ? *known_digest : known_digest.emplace(*feed); }

  // Whether each kind of event is either absent here, or the same there.
  bool is_within(Candidate& other) {
    const auto is_matched = [](uint64_t own, uint64_t theirs) { return own == 0 || own == theirs; };
    const Digest& own = digest();
    return !own.events.empty() && std::ranges::equal(own.sums, other.digest().sums, is_matched) &&
           (own.requests.empty() || own.requests.share_found_in(*other.feed) == 1);
  }
};

void leave_out(Candidate& copy, Candidate& kept) {
  Findings findings;
  findings.add(
      "duplicate_input", 1,
      in_quotes(copy.path) + " repeats events of " + in_quotes(kept.path) + ", and was left out.");
  kept.feed = with_findings(std::move(kept.feed), std::move(findings));
  copy.feed.reset();
}

void compare(Candidate& first, Candidate& second) {
  if (!first.feed || !second.feed) return;
  if (first.where.has_times != second.where.has_times) {
    throw Error(in_quotes((first.where.has_times ? second : first).path) +
                    " has no times, so it cannot share a timeline with " +
                    in_quotes((first.where.has_times ? first : second).path),
                "name only one of them");
  }
  if (!first.where.may_share_events_with(second.where)) return;
  if (second.is_within(first)) return leave_out(second, first);
  if (first.is_within(second)) return leave_out(first, second);
  if (!first.where.has_times) return;

  // Times that count from zero may be the same by chance, and so may a few others.
  const bool have_dates = first.where.info.has_date() && second.where.info.has_date();
  const double by_chance = have_dates ? 0.01 : 0.5;
  if (first.digest().events.share_found_in(*second.feed) > by_chance ||
      second.digest().events.share_found_in(*first.feed) > by_chance) {
    throw Error(in_quotes(first.path) + " and " + in_quotes(second.path) +
                    " have events in common, which would count twice",
                "name only one of them, or first cut them apart with --from and --to");
  }
}

}  // namespace

Feeds without_copies(Feeds feeds, std::span<const std::string> paths) {
  if (feeds.size() < 2) return feeds;
  std::vector<Candidate> all;
  for (std::unique_ptr<Feed>& feed : feeds) {
    Whereabouts where(*feed);
    all.push_back({std::move(feed), paths[all.size()], std::move(where)});
    for (Candidate& earlier : std::span(all).first(all.size() - 1)) compare(earlier, all.back());
  }
  feeds.clear();
  for (Candidate& each : all) {
    if (each.feed) feeds.push_back(std::move(each.feed));
  }
  return feeds;
}

}  // namespace skein::io
