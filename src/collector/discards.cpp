#include "collector/discards.hpp"

namespace skein::collector {
namespace {

// Threads and processes past this many share one account, so that memory stays bounded.
constexpr size_t max_entities = 1024;

template <class Entity>
void remember(std::map<Key, Entity>& known, const std::vector<Entity>& entities) {
  for (const Entity& entity : entities) {
    if (known.size() < max_entities || known.contains(entity.key)) known[entity.key] = entity;
  }
}

}  // namespace

void Discards::add(const Parcel& parcel) {
  ++parcels_;
  remember(threads_, parcel.threads);
  remember(processes_, parcel.processes);
  for (const Finding& finding : parcel.findings) findings_.add(finding);

  constexpr GapKind dropped = GapKind::dropped;
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) { count(thread, zones); });
  for (const AsyncZone& zone : parcel.async_zones)
    count(zone.thread, dropped, {zone.start, zone.start}, 1);
  for (const Mark& mark : parcel.marks) count(mark.thread, dropped, {mark.time, mark.time}, 1);
  for (const CounterSample& sample : parcel.counters) {
    if (sample.thread != 0) count(sample.thread, dropped, {sample.time, sample.time}, 1);
  }
  for (const Allocation& call : parcel.allocations) {
    count(call.thread, dropped, {call.start, call.end()}, 1);
  }
  for (const Request& request : parcel.requests)
    count(request.thread, dropped, {request.start, request.start}, 1);
  for (const RequestBatch& each : parcel.request_batches)
    count(each.thread, dropped, {each.start, each.start}, 1);
  findings_.add("lost_details", parcel.request_activities.size(),
                "Activities of requests could not be stored.");
  findings_.add("samples_lost", parcel.cpu_samples.size() + parcel.cpu_waits.size(),
                "Samples or context switches could not be stored.");
  if (!parcel.links.empty()) count(0, dropped, parcel.time_range(), parcel.links.size());
  for (const GpuOp& op : parcel.gpu_ops) count(0, GapKind::gpu_dropped, {op.start, op.end()}, 1);
  for (const Gap& gap : parcel.gaps) {
    if (gap.events > 0) count(gap.thread, gap.kind, {gap.start, gap.end()}, gap.events);
  }
}

void Discards::note_stored(const Parcel& parcel) {
  for (const ZoneRun& run : parcel.runs) first_unstored_.erase(run.thread);
  if (empty()) return;
  parcels_ = 0;
  losses_.clear();
  threads_.clear();
  processes_.clear();
  findings_.clear();
}

// Ids grow with depth. A zone that continues is not counted, since a later parcel may yet store it.
void Discards::count(Key thread, std::span<const Zone> zones) {
  const auto before = first_unstored_.extract(thread);
  Loss& loss = losses_[{threads_.contains(thread) ? thread : 0, GapKind::dropped}];
  for (const Zone& zone : zones) {
    const bool is_stored = zone.began_earlier && (!before || zone.id < before.mapped());
    if (is_stored) continue;
    loss.range.include({zone.start, zone.end()});
    if (zone.continues) {
      first_unstored_.try_emplace(thread, zone.id);
    } else {
      ++loss.events;
    }
  }
}

void Discards::count(Key thread, GapKind kind, TimeRange range, uint64_t events) {
  Loss& loss = losses_[{threads_.contains(thread) ? thread : 0, kind}];
  loss.range.include(range);
  loss.events += events;
}

Parcel Discards::account() const {
  Parcel parcel;
  for (const auto& [key, thread] : threads_) parcel.threads.push_back(thread);
  for (const auto& [key, process] : processes_) parcel.processes.push_back(process);
  parcel.findings = findings_.all();
  for (const auto& [key, loss] : losses_) {
    if (loss.range.empty()) continue;
    parcel.gaps.push_back(
        {key.first, key.second, loss.range.start, loss.range.end - loss.range.start, loss.events});
  }
  return parcel;
}

}  // namespace skein::collector
