#include "store/live/zone_stack.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "live/records.hpp"
#include "model/values.hpp"

namespace skein::store {
namespace {

// How many of the first arguments are within the limits.
size_t count_within_limits(Args args) {
  size_t size = 0;
  size_t count = 0;
  for (const Arg& arg : args.first(std::min(args.size(), live::max_args))) {
    const auto* text = std::get_if<std::string_view>(&arg.value);
    size += arg.key.size() + (text == nullptr ? 0 : text->size());
    if (size > live::max_text_per_payload) break;
    ++count;
  }
  return count;
}

std::string shortened(std::string_view name) {
  constexpr size_t longest = 60;
  return in_quotes(name.substr(0, longest)) + (name.size() > longest ? "..." : "");
}

}  // namespace

void ZoneStack::open_run(Key thread, const OpenZones& open) {
  builder_.parcel.runs.push_back({thread});
  builder_.steps.begin_run();
  run_start_ = builder_.steps.step_count();
  restated_ = std::min(open.size(), max_depth);
  for (size_t depth = 0; depth < restated_; ++depth) push(open.restated(depth, builder_.parcel));
}

void ZoneStack::close_run(Nanos time, OpenZones& open) {
  Parcel& parcel = builder_.parcel;
  open.clear();
  for (size_t depth = 1; depth <= depth_; ++depth) {
    join_args(depth);
    open.add(parcel, zone_at(depth, time, How::continues));
  }
  while (depth_ > 0) pop(time, How::continues);

  const size_t count = (builder_.steps.step_count() - run_start_) / 2;
  parcel.runs.back().count = static_cast<uint32_t>(count);
  if (count == 0) parcel.runs.pop_back();
  builder_.new_zones += count - restated_;
}

void ZoneStack::begin(EventId id, uint32_t site, Nanos time) {
  if (depth_ == max_depth) {
    pop(time, How::unfinished);
    builder_.findings.add("too_deep", 1,
                          "Zones were nested more than 16,384 deep, and each deeper one ended the "
                          "one before; look for a begin without its end.");
  }
  builder_.zone_range.include(time);
  push({.id = id, .start = time, .site = site});
}

void ZoneStack::end(EventId id, Nanos time) {
  const size_t depth = depth_of(id);
  if (depth == 0) {
    return builder_.findings.add(
        "unmatched_end", 1,
        "A zone was ended twice, after its parent, or on another thread; that "
        "end was ignored. A zone that changes threads must be async.");
  }
  while (depth_ > depth) {
    builder_.findings.add("missing_end", 1,
                          "Zone " + shortened(builder_.parcel.sites[open_[depth_].site].name) +
                              " was still open when its parent ended, and ends with it.");
    pop(time, How::unfinished);
  }
  pop(time, How::ended);
}

void ZoneStack::add_args(EventId id, Args args) {
  const size_t depth = depth_of(id);
  if (depth == 0) {
    return builder_.findings.add("stray_arguments", 1,
                                 "Arguments were given to a zone that was not open on that "
                                 "thread, and were left out; add them before the zone ends.");
  }
  Open& zone = open_[depth];
  if (zone.args == 0) {
    zone.args = builder_.parcel.add_zone_args(args);
    zone.tagged_id |= has_args;
    return;
  }
  std::vector<Arg>& added = added_args_[depth];
  added.insert(added.end(), args.begin(), args.end());
  if (added.size() >= 4 * live::max_args) join_args(depth);
}

void ZoneStack::rename(EventId id, std::string_view name) {
  const size_t depth = depth_of(id);
  if (depth == 0) return;
  Site site = builder_.parcel.sites[open_[depth].site];
  site.name = name;
  new_sites_[id] = open_[depth].site = builder_.site_index(site);
}

void ZoneStack::apply_names() {
  if (new_sites_.empty()) return;
  builder_.unpack_zones();
  for (Zone& zone : builder_.parcel.zones) {
    if (const auto site = new_sites_.find(zone.id); site != new_sites_.end())
      zone.site = site->second;
  }
  builder_.steps.clear();
  builder_.steps.write_all(builder_.parcel);
  builder_.parcel.zones.clear();
  new_sites_.clear();
}

void ZoneStack::join_args(size_t depth) {
  if (added_args_.empty()) return;
  auto added = added_args_.extract(depth);
  if (!added) return;
  Args& kept = builder_.parcel.zone_args[open_[depth].args - 1];
  std::vector<Arg>& all = added.mapped();
  all.insert(all.begin(), kept.begin(), kept.end());
  merge_repeated_keys(all);
  const std::span<Arg> joined = builder_.parcel.arena.make<Arg>(count_within_limits(all));
  std::copy_n(all.begin(), joined.size(), joined.begin());
  kept = joined;
  builder_.findings.add("truncated", all.size() - joined.size(),
                        "A zone was given more than 256 arguments, or 1 MiB of them; the later "
                        "ones were left out.");
}

void ZoneStack::abandon_all(Nanos time) {
  while (depth_ > 0) pop(time, How::unfinished);
}

// The collector's inner loop. Every record does the work of both a begin and an end, so that
// nothing is predicted: an end, too, fills in the place above the top of the stack. Most zones end
// again within the loop, so it keeps only their records, and works out the rest for those that
// stay.
size_t ZoneStack::take_plain(std::span<const uint64_t> words, TickMap::Line clock, Checkpoint& at) {
  StepWriter& writer = builder_.steps;
  const size_t limit = std::min(words.size(), max_depth - depth_);
  const StepWriter::Cursor cursor = writer.reserve(limit);
  if (cursor.next_id != at.next_id || cursor.now != static_cast<uint64_t>(at.time)) return 0;
  clock.ticks -= at.era_ticks;
  if (!clock.is_near(0)) return 0;

  // Locals, since a store through char* makes the compiler reload every member.
  const uint8_t* const known_steps = builder_.steps_by_tag();
  char* const steps = writer.steps() + cursor.count;
  char* const delays = writer.delays() + cursor.count;
  Open* top = &open_[depth_];
  EventId next_id = at.next_id;
  Nanos now = at.time - clock.ns;

  size_t taken = 0;
  for (; taken < limit; ++taken) {
    const uint64_t word = words[taken];
    const uint32_t tag = std::min(static_cast<uint32_t>(word), ParcelBuilder::unknown_tag);
    const uint64_t is_begin = word & 1;
    if (((top->tagged_id + live::operand_of(word) - next_id) & (is_begin - 1)) != 0) [[unlikely]]
      break;
    const Nanos time = clock.ns_until_near(live::amount_of(word));
    uint64_t step = known_steps[tag];
    auto delay = static_cast<uint64_t>(time - now);
    if (step >= long_end_step || delay >= long_delay) [[unlikely]] {
      if (time < now || step == ParcelBuilder::unknown_step) break;
      if (step == long_begin_step)
        writer.describe_begin(builder_.site_index(live::operand_of(word)), 0, false);
      if (delay >= long_delay) delay = writer.describe_delay(delay);
    }
    steps[taken] = static_cast<char>(step);
    delays[taken] = static_cast<char>(delay);
    top[1].tagged_id = next_id;
    top[1].start = static_cast<Nanos>(word);
    top[1].args = only_record;
    top += 2 * static_cast<std::ptrdiff_t>(is_begin) - 1;
    next_id += is_begin;
    now = time;
  }
  now += clock.ns;

  depth_ = top - open_.data();
  for (; top->args == only_record; --top) {
    const auto word = static_cast<uint64_t>(top->start);
    *top = {top->tagged_id, clock.to_ns(live::amount_of(word)),
            builder_.site_index(live::operand_of(word)), 0};
  }
  if (taken > 0) builder_.zone_range.include({clock.to_ns(live::amount_of(words[0])), now});
  writer.commit({cursor.count + taken, static_cast<uint64_t>(now), next_id});
  at.next_id = next_id;
  at.time = now;
  return taken;
}

void ZoneStack::push(const Zone& zone) {
  open_[++depth_] = {zone.id | (zone.args == 0 ? 0 : has_args), zone.start, zone.site, zone.args};
  builder_.steps.begin(zone);
}

void ZoneStack::pop(Nanos time, How how) {
  join_args(depth_);
  builder_.zone_range.include(time);
  builder_.steps.end(zone_at(depth_--, time, how));
}

Zone ZoneStack::zone_at(size_t depth, Nanos time, How how) const {
  const Open& open = open_[depth];
  return {.id = open.tagged_id & ~has_args,
          .start = open.start,
          .duration = time - open.start,
          .site = open.site,
          .args = open.args,
          .depth = static_cast<uint32_t>(depth - 1),
          .continues = how == How::continues,
          .unfinished = how == How::unfinished};
}

size_t ZoneStack::depth_of(EventId id) const {
  const auto id_of = [](const Open& open) { return open.tagged_id & ~has_args; };
  if (id_of(open_[depth_]) == id) return depth_;
  // Ids grow with depth.
  const std::span<const Open> open = std::span(open_).first(depth_ + 1);
  const auto place =
      std::partition_point(open.begin(), open.end(), [&](const Open& o) { return id_of(o) < id; });
  return place != open.end() && id_of(*place) == id ? place - open.begin() : 0;
}

}  // namespace skein::store
