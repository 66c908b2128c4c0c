#include "view/live/shears.hpp"

#include "view/live/moments.hpp"

namespace skein::view {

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
  if constexpr (requires { event.unfinished; }) may_change |= event.unfinished;
  if (may_change && event.start >= from_)
    notes.final_until = std::min(notes.final_until, event.start);
  if (event.end() >= to_) notes.needed_from = std::min(notes.needed_from, event.start);
}

void Shears::note_stack(Nanos moment, StackId stack) {
  constexpr Nanos longest_naming = 60'000'000'000;
  if (stack == StackId{} || moment < std::max(from_, notes.info.end - longest_naming)) return;
  const auto [known, is_new] = is_named_.try_emplace(stack);
  if (is_new) {
    known->second = std::ranges::none_of(catalog_->code.frames_of(stack), [&](const Frame* frame) {
      return frame->key == 0 || feed_.lacks_name(frame->key);
    });
  }
  if (!known->second) notes.final_until = std::min(notes.final_until, moment);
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
  for (const MemoryBlock& block : parcel.blocks) {
    if (to_ < time_limit && block.allocated < to_ && block.freed.value_or(to_) >= to_)
      notes.memory.add(block, to_);
  }

  // The others stay as the context of those that are kept, which is all that a sink makes of a zone
  // that continues.
  const bool is_stored = feed_.is_stored(parcel);
  for (Zone& zone : parcel.zones)
    zone.continues |= !keeps(zone.unfinished && !is_stored ? time_limit - 1 : moment_of(zone));
  for_each(std::tuple_cat(timed_tables(parcel), std::tie(parcel.requests, parcel.request_batches,
                                                         parcel.links, parcel.request_arrows)),
           [&](auto& table) {
             std::erase_if(table, [&](const auto& event) { return !keeps(moment_of(event)); });
           });
}

void Shears::finish(Findings& findings) {
  for (const Finding& finding : findings.all())
    notes.dangling_links += finding.kind == "dangling_link" ? finding.count : 0;
  if (from_ > -time_limit) findings = feed_.findings();
  sink_.finish(findings);
}

}  // namespace skein::view
