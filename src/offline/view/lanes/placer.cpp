#include "view/lanes/placer.hpp"

#include <fmt/core.h>

#include <cmath>

#include "model/phases.hpp"
#include "model/timeless.hpp"
#include "model/values.hpp"
#include "model/vocabulary.hpp"
#include "questions/requests/explanation.hpp"
#include "render/lead.hpp"

namespace skein::view {
namespace {

bool may_overlap(EventKind role) {
  using enum EventKind;
  return role == async || role == ranges || role == operations || role == requests ||
         role == batches;
}

bool is_empty(const Details& details) {
  return details.id == 0 && details.launch_id == 0 && details.facts.empty() &&
         details.args.empty() && details.stack == 0;
}

}  // namespace

Placer::Placer(Appender& out, const Catalog& catalog, Settled earlier)
    : out_(out),
      catalog_(catalog),
      origin_(catalog.info.start),
      parts_(std::move(earlier.parts)),
      tracks_(out, catalog, std::move(earlier.tracks)),
      overview_(std::move(earlier.overview)),
      arrow_runs_(std::move(earlier.arrows)),
      left_out_(earlier.left_out),
      has_waits_(earlier.has_waits),
      stacks_(out, catalog.code) {
  overview_.lengthen(catalog.info.end - origin_);
}

void Placer::add(const Parcel& parcel) {
  if (is_timeless(catalog_)) return void(has_waits_ |= !parcel.cpu_waits.empty());
  zone_sites_.clear();
  zone_coverage_.clear();
  for (const Site& site : parcel.sites) zone_sites_.emplace_back(0, &zone_coverage_[site.name]);
  parcel.for_each_run(
      [&](Key thread, std::span<const Zone> zones) { add_zones(parcel, thread, zones); });
  for_each(std::tie(parcel.marks, parcel.counters, parcel.gaps, parcel.cpu_samples,
                    parcel.cpu_waits, parcel.async_zones, parcel.gpu_ranges, parcel.gpu_ops,
                    parcel.requests, parcel.request_batches, parcel.links, parcel.request_arrows),
           [&](const auto& events) {
             for (const auto& event : events) add(event);
           });
  tracks_.limit_memory(parcel.row_count());
}

void Placer::add_zones(const Parcel& parcel, Key thread, std::span<const Zone> zones) {
  Track* track = tracks_.of_thread(thread);
  if (track == nullptr) {
    left_out_ += std::ranges::count(zones, false, &Zone::continues);
    return;
  }
  std::vector<LaneWriter>& rows = track->lanes[EventKind::zones];
  const uint64_t run = ++runs_;
  for (const Zone& zone : zones) {
    // Another core has decoded them, so they are not in this one's cache.
    __builtin_prefetch(&zone + std::min<ptrdiff_t>(48, &zones.back() - &zone));
    auto& [site, coverage] = zone_sites_[zone.site];
    const bool is_recursive = coverage->add(zone, run) < zone.duration;
    if (zone.continues) continue;
    if (site == 0) site = out_.add(parcel.sites[zone.site]);
    Item item = {.start = zone.start - origin_,
                 .duration = zone.duration,
                 .label = site,
                 .extra = static_cast<uint64_t>(zone.duration - zone.self),
                 .unfinished = zone.unfinished,
                 .is_recursive = is_recursive};
    if (zone.referenced || zone.args != 0)
      item.details = out_.add({.id = zone.referenced ? zone.id : 0, .args = parcel.args_of(zone)});
    LaneWriter& lane = zone.depth < rows.size()
                           ? rows[zone.depth]
                           : tracks_.lane(*track, EventKind::zones, zone.depth);
    const ItemId place = lane.add(item);
    if (zone.referenced) add_arrows(place, {.id = zone.id});
    overview_.count(item.start);
  }
}

Item Placer::item_of(Nanos start, Nanos duration, const Site& site, bool unfinished) {
  return {start - origin_, duration, out_.add(site), 0, 0, unfinished};
}

size_t Placer::place(Track* track, EventKind role, Item item, const Details& details) {
  if (track == nullptr) {
    ++left_out_;
    return 0;
  }
  if (!is_empty(details)) item.details = out_.add(details);
  const size_t row = may_overlap(role) ? Tracks::free_row(*track, role, item.start) : 0;
  add_arrows(tracks_.lane(*track, role, row).add(item), details);
  if (role != EventKind::operations) overview_.count(item.start);
  return row;
}

void Placer::add_arrows(ItemId place, const Details& details) {
  using enum ArrowRecord::Kind;
  if (details.id != 0) add_arrow({details.id, is_at, place});
  if (details.launch_id != 0) add_arrow({details.launch_id, launches, place});
}

void Placer::add_arrow(const ArrowRecord& record) {
  arrows_.add(SortKey{static_cast<int64_t>(record.id), static_cast<int64_t>(record.kind)},
              bytes_of(record));
}

void Placer::add(const Link& link) {
  add_arrow({link.from_id, ArrowRecord::Kind::leads_to, {}, link.to_id});
  add_arrow({link.to_id, ArrowRecord::Kind::comes_from, {}, link.from_id});
}

// A frame lasts from one mark to the next, so the first of a series is a mark like any other.
void Placer::add(const Mark& mark) {
  const Details details = {.id = mark.referenced ? mark.id : 0, .args = mark.args};
  Site site = mark.site;
  if (mark.kind == MarkKind::frame) {
    site.name = frames_of(mark);
    Track* track =
        tracks_.named(catalog_.threads.at(mark.thread).process, TrackKind::frames, site.name);
    const Nanos last = track != nullptr ? track->last_frame.value_or(mark.time) : mark.time;
    const Nanos start = std::min(last, mark.time);
    if (track != nullptr) track->last_frame = std::max(last, mark.time);
    Item item = item_of(start, mark.time - start, site);
    item.extra = catalog_.threads.at(mark.thread).tid;
    place(track, mark.time > start ? EventKind::frames : EventKind::marks, item, details);
  } else {
    place(tracks_.of_thread(mark.thread), EventKind::marks, item_of(mark.time, 0, site), details);
  }
}

void Placer::add(const CounterSample& sample) {
  Track* track = tracks_.named(catalog_.process_of(sample).key, TrackKind::counter, sample.name);
  const double value = as_double(sample.value);
  if (track == nullptr || !std::isfinite(value)) {
    ++left_out_;
    return;
  }
  const auto [entry, is_new] = counter_numbers_.try_emplace(track, std::ssize(counters_));
  if (is_new) counters_.push_back(track);
  counter_samples_.add(SortKey{entry->second, sample.time - origin_}, bytes_of(value));
}

// A value lasts until the next, so that a window need not look for the one before it.
void Placer::write_counters() {
  Track* track = nullptr;
  Offset label = 0;
  counter_samples_.read([&](SortKey key, std::string_view record) {
    if (counters_[key.first] != track) {
      if (track != nullptr) tracks_.lane(*track, EventKind::counter).free_memory();
      track = counters_[key.first];
      label = out_.add(Site{track->name});
    }
    if (std::optional<Item>& last = track->last_value) {
      last->duration = std::max<Nanos>(key.second - last->start, 0);
      tracks_.lane(*track, EventKind::counter).add(*last);
    }
    track->last_value = {key.second, 0, label, ByteReader(record).plain<uint64_t>()};
  });
}

void Placer::add(const Gap& gap) {
  const Arg lost = {"events lost", gap.events};
  place(gap.thread == 0 ? tracks_.named(0, TrackKind::gaps, "gaps") : tracks_.of_thread(gap.thread),
        EventKind::gaps, item_of(gap.start, gap.duration, {name_of(gap.kind)}),
        {.facts = {&lost, gap.events == 0 ? 0U : 1U}});
}

void Placer::add(const CpuSample& sample) {
  const Nanos period = std::max<Nanos>(sample.period, 0);
  const Nanos duration = std::clamp<Nanos>(sample.time - origin_, 0, period);
  Track* track = tracks_.of_tid(sample.process, sample.tid, sample.thread_name);
  if (track != nullptr)
    track->deepest_stack = std::max(track->deepest_stack, stacks_.of(sample.stack).depth);
  place(track, EventKind::samples,
        {sample.time - origin_ - duration, duration, stacks_.label_of(sample),
         static_cast<uint64_t>(period - duration)});
}

void Placer::add(const CpuWait& wait) {
  has_waits_ |= wait.duration > 0;
  place(tracks_.of_tid(wait.process, wait.tid, wait.thread_name), EventKind::waits,
        {wait.start - origin_, wait.duration, stacks_.label_of(wait), 0, stacks_.details_of(wait)});
}

void Placer::add(const AsyncZone& zone) {
  const std::string_view name = zone.site.category.empty() ? "async zones" : zone.site.category;
  place(tracks_.named(catalog_.threads.at(zone.thread).process, TrackKind::async, name),
        EventKind::async, item_of(zone.start, zone.duration, zone.site, zone.unfinished),
        {.id = zone.referenced ? zone.id : 0, .args = zone.args});
}

void Placer::add(const GpuRange& range) {
  Item item =
      item_of(range.start, range.duration, {range.name, name_of(range.kind)}, range.unfinished);
  const std::string key = fmt::format("{} {}", range.queue, range.name);
  item.extra = range.duration - range_coverage_[key].add(range.start, range.end());
  place(tracks_.of_queue(range.queue), EventKind::ranges, item,
        {.launch_id = range.launch_id, .args = range.args});
}

void Placer::add(const GpuOp& op) {
  const Arg size = {"size_bytes", op.bytes};
  const Track* launcher =
      op.launch.kind == AnchorKind::zone ? tracks_.of_thread(op.launch.thread) : nullptr;
  place(tracks_.of_queue(op.queue), EventKind::operations,
        item_of(op.start, op.duration, {op.name, name_of(op.kind)}),
        {.id = op.referenced ? op.id : 0,
         .launch_id = op.launch.kind == AnchorKind::none ? 0 : op.launch_id,
         .launch_track = launcher == nullptr ? 0 : launcher->id,
         .launch_start = launcher == nullptr ? 0 : op.launch.start - origin_,
         .launch_duration = op.launch.duration,
         .facts = {&size, op.bytes == 0 ? 0U : 1U},
         .args = op.args,
         .stack = stacks_.of(op.stack).frames});
  overview_.add_gpu_work(op.start - origin_, op.end() - origin_);
}

void Placer::add(const Request& request) {
  const Process& process = catalog_.process_of(request.thread);
  const std::string_view model = request.model.empty() ? "(no model)" : request.model;
  Track* track = tracks_.named(process.key, TrackKind::requests, model);
  const Nanos latency = Phases(request).latency();
  std::vector<Arg> facts = {{"id", request.number}, {"latency_ns", latency}};
  if (!request.caller_id.empty()) facts.push_back({"caller's id", request.caller_id});
  if (request.gpu > 0) facts.push_back({"GPU time_ns", request.gpu});
  if (request.cpu > 0) facts.push_back({"CPU time_ns", request.cpu});
  if (const Tokens tokens = Tokens::of(request); tokens.generates()) {
    if (tokens.prompt) facts.push_back({"prompt tokens", *tokens.prompt});
    facts.push_back({"output tokens", tokens.output});
  }
  if (request.cancelled) facts.push_back({"cancelled", true});
  const std::string key = render::request_key(process.pid, request.number);

  Item item = item_of(request.start, request.duration, {model, "request"}, !request.is_whole());
  item.extra = latency;
  const size_t row =
      place(track, EventKind::requests, item, {.id = request.id, .facts = facts, .request = key});
  if (track == nullptr) return;
  const LaneWriter& lane = tracks_.lane(*track, EventKind::requests, row);
  for (const std::string& name : questions::Explainer::names_of(request)) {
    add_arrow({ArrowRecord::id_of_name(name),
               ArrowRecord::Kind::is_named,
               {lane.id(), lane.count() - 1}});
  }
  const Offset details = out_.add(Details{.request = key});
  for (const Stretch& stretch : row_of_stretches(request)) {
    item = item_of(stretch.start, stretch.end - stretch.start, {stretch.name, "phase"});
    item.details = details;
    tracks_.lane(*track, EventKind::phases, row).add(item);
  }
}

void Placer::add(const RequestBatch& batch) {
  const std::array<Arg, 3> facts = {{{"requests", uint64_t{batch.members.size()}},
                                     {"GPU operations", batch.operations},
                                     {"GPU time_ns", batch.gpu}}};
  const Thread& thread = catalog_.threads.at(batch.thread);
  Item item = item_of(batch.start, batch.duration, {batch.name, "batch"});
  item.extra = thread.tid;
  place(tracks_.named(thread.process, TrackKind::batches, batch.name), EventKind::batches, item,
        {.facts = facts});
}

void Placer::write_arrows() {
  if (arrows_.size() == 0) return;
  arrow_runs_.push_back({{out_.offset(), arrows_.size()}, parts_.size()});
  arrows_.drain([&](int64_t /*id*/, std::string_view record) { out_.buffer() += record; });
}

void Placer::finish(Contents& contents, render::Json& json) {
  write_counters();
  overview_.write(json);
  contents.lanes = out_.add_array(tracks_.finish(json));
  write_arrows();
  std::vector<ArrowRun> runs;
  for (const Settled::Arrows& each : arrow_runs_) runs.push_back(each.run);
  contents.arrows = out_.add_array(runs);
}

Placer::Settled Placer::settle() {
  write_counters();
  // Every run is searched for an arrow, so each is kept at over twice the length of the next.
  for (; !arrow_runs_.empty() && arrow_runs_.back().run.count <= 2 * arrows_.size();
       arrow_runs_.pop_back()) {
    const auto [run, part] = arrow_runs_.back();
    index::PartReader reader(*parts_[part]);
    for (uint64_t i = 0; i < run.count; ++i) {
      add_arrow(ByteReader(reader.read(run.offset + i * sizeof(ArrowRecord), sizeof(ArrowRecord)))
                    .plain<ArrowRecord>());
    }
  }
  write_arrows();
  return {std::move(parts_),      tracks_.settle(), std::move(overview_),
          std::move(arrow_runs_), left_out_,        has_waits_};
}

}  // namespace skein::view
