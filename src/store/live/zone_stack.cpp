#include "store/live/zone_stack.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "live/records.hpp"

namespace skein::store {
namespace {

size_t text_size(Args args) {
  size_t size = 0;
  for (const Arg& arg : args) {
    const auto* text = std::get_if<std::string_view>(&arg.value);
    size += arg.key.size() + (text == nullptr ? 0 : text->size());
  }
  return size;
}

std::string shortened(std::string_view name) {
  constexpr size_t longest = 60;
  return in_quotes(name.substr(0, longest)) + (name.size() > longest ? "..." : "");
}

}  // namespace

void ZoneStack::open_run(BatchBuilder& builder, Key thread) {
  builder_ = &builder;
  Batch& batch = builder.batch;
  zones_ = &batch.zones;
  run_start_ = batch.zones.size();
  batch.runs.push_back({thread});
  for (size_t depth = 0; depth < kept_.size(); ++depth) {
    open_.push_back(static_cast<uint32_t>(batch.zones.size()));
    batch.zones.push_back(kept_.restated(depth, batch));
  }
  kept_.clear();
}

void ZoneStack::close_run(Nanos time) {
  Batch& batch = builder_->batch;
  for (const uint32_t index : open_) kept_.add(batch, batch.zones[index]);
  while (!open_.empty()) pop(time).continues = true;
  batch.runs.back().count = static_cast<uint32_t>(batch.zones.size() - run_start_);
  if (batch.runs.back().count == 0) batch.runs.pop_back();
}

void ZoneStack::add_args(EventId id, Args args) {
  Zone* zone = find_open(id);
  if (zone == nullptr) {
    return builder_->findings.add("stray_arguments", 1,
                                  "Arguments were given to a zone that was not open on that "
                                  "thread, and were left out; add them before the zone ends.");
  }
  Batch& batch = builder_->batch;
  const Args earlier = batch.args_of(*zone);
  if (earlier.empty()) {
    zone->args = batch.add_zone_args(args);
    return;
  }

  // A key that is given again takes the later value.
  std::vector<Arg> all(earlier.begin(), earlier.end());
  for (const Arg& arg : args) {
    std::erase_if(all, [&](const Arg& known) { return known.key == arg.key; });
    all.push_back(arg);
  }
  if (all.size() > live::max_args || text_size(all) > live::max_text_per_payload) {
    return builder_->findings.add("truncated", 1,
                                  "A zone was given more than 256 arguments, or 1 MiB of them; "
                                  "the later ones were left out.");
  }
  const std::span<Arg> joined = batch.arena.make<Arg>(all.size());
  std::copy(all.begin(), all.end(), joined.begin());
  batch.zone_args[zone->args - 1] = joined;
}

void ZoneStack::abandon_all(Nanos time) {
  while (!open_.empty()) pop(time).unfinished = true;
}

Zone* ZoneStack::find_open(EventId id) const {
  // Ids grow with depth.
  const auto place = std::partition_point(open_.begin(), open_.end(),
                                          [&](uint32_t index) { return (*zones_)[index].id < id; });
  return place != open_.end() && (*zones_)[*place].id == id ? &(*zones_)[*place] : nullptr;
}

bool ZoneStack::unwind_to(EventId id, Nanos time) {
  const Zone* wanted = find_open(id);
  if (wanted == nullptr) {
    builder_->findings.add("unmatched_end", 1,
                           "A zone was ended twice, after its parent, or on another thread; that "
                           "end was ignored. A zone that changes threads must be async.");
    return false;
  }
  while (open_.size() > wanted->depth + 1) {
    Zone& zone = pop(time);
    zone.unfinished = true;
    builder_->findings.add("missing_end", 1,
                           "Zone " + shortened(builder_->batch.sites[zone.site].name) +
                               " was still open when its parent ended, and ends with it.");
  }
  return true;
}

void ZoneStack::give_up_innermost(Nanos time) {
  pop(time).unfinished = true;
  builder_->findings.add("too_deep", 1,
                         "Zones were nested more than 16,384 deep, and each deeper one ended the "
                         "one before; look for a begin without its end.");
}

}  // namespace skein::store
