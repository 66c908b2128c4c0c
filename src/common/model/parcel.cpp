#include "model/parcel.hpp"

#include <algorithm>

namespace skein {

Site copy_to(Arena& arena, const Site& site) {
  return {arena.copy(site.name), arena.copy(site.category), arena.copy(site.function),
          arena.copy(site.file), site.line};
}

Value copy_to(Arena& arena, const Value& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return arena.copy(*text);
  return value;
}

Args copy_to(Arena& arena, Args args) {
  const std::span<Arg> kept = arena.make<Arg>(args.size());
  for (size_t i = 0; i < args.size(); ++i)
    kept[i] = {arena.copy(args[i].key), copy_to(arena, args[i].value), arena.copy(args[i].type)};
  return kept;
}

Request copy_to(Arena& arena, const Request& request) {
  Request kept = request;
  kept.model = arena.copy(request.model);
  kept.caller_id = arena.copy(request.caller_id);
  const std::span<RequestActivity> activities =
      arena.make<RequestActivity>(request.activities.size());
  std::ranges::transform(request.activities, activities.begin(), [&](RequestActivity each) {
    each.name = arena.copy(each.name);
    each.args = copy_to(arena, each.args);
    return each;
  });
  kept.activities = activities;
  return kept;
}

RequestBatch copy_to(Arena& arena, const RequestBatch& batch) {
  RequestBatch kept = batch;
  kept.name = arena.copy(batch.name);
  const std::span<BatchMember> members = arena.make<BatchMember>(batch.members.size());
  std::ranges::copy(batch.members, members.begin());
  kept.members = members;
  return kept;
}

uint32_t Parcel::add_zone_args(Args args) {
  if (args.empty()) return 0;
  zone_args.push_back(args);
  return static_cast<uint32_t>(zone_args.size());
}

size_t Parcel::row_count() const {
  size_t rows = zones.size();
  for_each(tables(*this), [&](const auto& table) { rows += table.size(); });
  return rows;
}

bool Parcel::is_full() const {
  constexpr size_t max_other_rows = 16'000;
  constexpr size_t max_text_bytes = size_t{4} << 20;
  return zones.size() >= max_zones || row_count() - zones.size() + sites.size() >= max_other_rows ||
         arena.bytes_used() >= max_text_bytes;
}

TimeRange Parcel::time_range() const {
  TimeRange range;
  if (!zones.empty()) {
    for_each_run([&](Key /*thread*/, std::span<const Zone> run) {
      // Zones are in order of start, and the last outermost one ends last.
      for (const Zone& zone : run) {
        range.include(zone.began_earlier ? zone.end() : zone.start);
        if (!zone.began_earlier) break;
      }
      const auto last =
          std::find_if(run.rbegin(), run.rend(), [](auto& z) { return z.depth == 0; });
      if (last != run.rend()) range.include(last->end());
    });
  }
  for_each(tables(*this), [&](const auto& table) {
    for (const auto& row : table) {
      if constexpr (requires { row.time; }) range.include(row.time);
      if constexpr (requires { row.duration; }) range.include({row.start, row.end()});
    }
  });
  return range;
}

void Parcel::clear_entities() {
  for_each(std::tie(info, processes, threads, devices, queues, definitions, findings, modules,
                    frames, stacks),
           [](auto& table) { table.clear(); });
}

void Parcel::clear() {
  for_each(kinds(*this), [](auto& table) { table.clear(); });
  runs.clear();
  zone_args.clear();
  arena.clear();
}

}  // namespace skein
