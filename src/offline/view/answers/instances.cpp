// One event among all of its kind and name.
#include "view/answers/answers.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

// From 1, in the order of a search.
uint64_t rank_of(const Found& event, const Chapters& chapters, EventKind kind,
                 std::string_view name) {
  const LaneFile& file = chapters.file();
  const Nanos start = event.item.start;
  ByLabel<bool> has_name = labels_named(file, name);
  uint64_t rank = chapters.count_before(kind, name, start);
  for (const Lane* lane : file.lanes_of(kind)) {
    file.each(*lane, {start, start}, [&](const Item& item, ItemId place) {
      rank += item.start == start && place <= event.place && has_name(item.label) ? 1 : 0;
    });
  }
  return rank;
}

}  // namespace

std::string instances_json(const Asking& ask) {
  const Found event = ask.event();
  const EventKind kind = ask.file.lane(event.place.lane)->kind();
  Records records(ask.file);
  const std::string_view name = records.name(event.item.label);
  const Chapters& chapters = ask.trace.chapters();
  const Lengths lengths = chapters.lengths_of(kind, name);
  if (lengths.count() == 0) return "null\n";

  render::Json json;
  const auto describe = [&](const Instance& instance) {
    json.field("lane", instance.place.lane)
        .field("ordinal", instance.place.ordinal)
        .field("start", instance.start)
        .field("end", instance.start + instance.duration);
  };
  std::vector<Lengths::Bucket> buckets = lengths.buckets();
  std::erase_if(buckets, [](const Lengths::Bucket& bucket) { return bucket.count == 0; });
  json.object([&] {
    json.field("count", lengths.count()).field("rank", rank_of(event, chapters, kind, name));
    json.key("typical").object([&] { describe(lengths.typical()); });
    json.rows("buckets", buckets, [&](const Lengths::Bucket& bucket) {
      json.field("count", bucket.count);
      describe(bucket.example);
    });
    json.rows("longest", lengths.longest, describe);
    json.rows("shortest", lengths.shortest, describe);
    json.rows("earliest", lengths.earliest, describe);
  });
  return json.text();
}

}  // namespace skein::view
