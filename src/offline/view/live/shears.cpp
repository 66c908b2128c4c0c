#include "view/live/shears.hpp"

#include "view/live/moments.hpp"

namespace skein::view {
namespace {

// For what may never happen.
constexpr Nanos longest_wait = 60'000'000'000;

}  // namespace

void Shears::begin(const Catalog& catalog) {
  catalog_ = &catalog;
  notes.info = catalog.info;
  notes.final_until = catalog.info.end - lag_;
  notes.needed_from = to_;
  sink_.begin(catalog);
}

void Shears::note_reference(Nanos moment, const Anchor& earlier) {
  const Nanos target = moment_of(earlier);
  notes.across_from += target < from_ && moment >= from_ ? 1 : 0;
  if (target >= to_ || moment < to_) return;
  ++notes.across_to;
  if (earlier.kind != AnchorKind::none) notes.needed_from = std::min(notes.needed_from, target);
}

// Of an event that is put together from several rows.
void Shears::note_extent(const auto& event) {
  bool may_change = event.end() >= notes.info.end - lag_;
  if constexpr (requires { event.unfinished; }) {
    // It is settled, and its end lies in an earlier block than its begin.
    if (event.unfinished && event.start < from_) return;
    may_change |= event.unfinished;
  } else {
    // A batch may have been made and not yet entered.
    may_change |= event.duration == 0 && event.start >= notes.info.end - longest_wait;
  }
  if (may_change && event.start >= from_)
    notes.final_until = std::min(notes.final_until, event.start);
  if (event.end() < to_) return;
  notes.needed_from = std::min(notes.needed_from, event.start);
  notes.later.insert(event.id);
}

void Shears::note_live(const MemoryBlock& block) {
  if (to_ == time_limit || block.allocated >= to_ || block.freed.value_or(to_) < to_) return;
  const Process& process = catalog_->process_of(block.thread);
  if (process.ending == Ending::none || process.end >= to_) notes.memory.add(block, to_);
}

void Shears::note_stack(Nanos moment, StackId stack) {
  if (stack == StackId{} || moment < std::max(from_, notes.info.end - longest_wait)) return;
  const auto [known, is_new] = is_named_.try_emplace(stack);
  if (is_new) {
    known->second = std::ranges::none_of(catalog_->code.frames_of(stack), [&](const Frame* frame) {
      return frame->key == 0 || feed_.lacks_name(frame->key);
    });
  }
  if (!known->second) notes.final_until = std::min(notes.final_until, moment);
}

// The others stay as the context of those that are kept, which is all that a sink makes of a zone
// that continues.
void Shears::cut_zones(Parcel& parcel) {
  const bool is_stored = feed_.is_stored(parcel);
  for (Zone& zone : parcel.zones) {
    const Nanos moment = zone.unfinished && !is_stored ? time_limit - 1 : moment_of(zone);
    if (zone.start < from_) zone.referenced |= awaited_.contains(zone.id);
    if (zone.referenced && zone.start < to_ && moment >= to_) notes.awaited.insert(zone.id);
    zone.continues |= !keeps(moment);
  }
}

void Shears::cut(Parcel& parcel) {
  for_each(std::tie(parcel.async_zones, parcel.gpu_ranges, parcel.requests, parcel.request_batches),
           [&](const auto& table) {
             for (const auto& event : table) note_extent(event);
           });
  for_each(std::tie(parcel.cpu_samples, parcel.cpu_waits, parcel.gpu_ops), [&](const auto& table) {
    for (const auto& event : table) note_stack(moment_of(event), event.stack);
  });
  for (const GpuOp& op : parcel.gpu_ops) {
    if (op.launch_id != 0) note_reference(moment_of(op), op.launch);
  }
  for (const std::vector<Link>* links : {&parcel.links, &parcel.request_arrows}) {
    for (const Link& link : *links)
      note_reference(moment_of(link),
                     moment_of(link.from) < moment_of(link.to) ? link.from : link.to);
  }
  for (const Link& link : parcel.links) notes.early_links += moment_of(link) < from_ ? 1 : 0;
  for (const MemoryBlock& block : parcel.blocks) note_live(block);

  cut_zones(parcel);
  for_each(std::tuple_cat(timed_tables(parcel), std::tie(parcel.requests, parcel.request_batches,
                                                         parcel.links, parcel.request_arrows)),
           [&](auto& table) {
             std::erase_if(table, [&](const auto& event) { return !keeps(moment_of(event)); });
           });
}

void Shears::finish(Findings& findings) {
  for (const Finding& finding : findings.all())
    notes.early_links += finding.kind == "dangling_link" ? finding.count : 0;
  if (from_ > -time_limit) findings = feed_.findings();
  sink_.finish(findings);
}

}  // namespace skein::view
