#include <bit>

#include "model/values.hpp"
#include "view/answers/answers.hpp"
#include "view/answers/arrows.hpp"

namespace skein::view {
namespace {

bool lies_in(const Item& inner, const Item& outer) {
  return outer.start <= inner.start && inner.end() <= outer.end();
}

// From the outermost. A sample, a wait or a mark has the zones of its thread that are around it.
std::vector<Found> parents_of(const LaneFile& file, const Lane& lane, Item item) {
  const bool is_beside_zones =
      lane.is(EventKind::samples) || lane.is(EventKind::waits) || lane.is(EventKind::marks);
  if (lane.is(EventKind::samples)) item = {item.end()};
  // The edges of a wait may be estimates.
  if (lane.is(EventKind::waits)) item = {item.start + item.duration / 2};
  Lanes outer;
  for (const Lane* row = file.lane(lane.above); row != nullptr; row = file.lane(row->above))
    outer.insert(outer.begin(), row);
  if (is_beside_zones) {
    outer = file.lanes_that(
        [&](const Lane& each) { return each.track == lane.track && each.is(EventKind::zones); });
  }
  std::vector<Found> parents;
  for (const Lane* row : outer) {
    const std::optional<Found> parent = file.item_until(*row, item.start);
    if (parent && lies_in(item, parent->item)) parents.push_back(*parent);
  }
  return parents;
}

// As texts, since JavaScript would round an address.
void write_args(render::Json& json, std::string_view name, Args args) {
  json.rows(name, args,
            [&](const Arg& arg) { json.field("key", arg.key).field("value", as_text(arg.value)); });
}

void write_statistics(render::Json& json, const Statistics& figures) {
  json.key("statistics").object([&] {
    json.field("count", figures.count)
        .field("total", figures.total)
        .field("mean", figures.mean)
        .field("min", figures.min)
        .field("p50", figures.p50)
        .field("p99", figures.p99)
        .field("max", figures.max);
  });
}

}  // namespace

std::string event_json(const LaneFile& file, std::optional<ItemId> place) {
  if (!place) return "null\n";
  const std::optional<Item> item = file.item_at(*place);
  if (!item) return "null\n";
  const Lane& lane = *file.lane(place->lane);
  Records records(file);
  const Label label = records.label(item->label);
  const Site& site = label.site;
  const Details details = records.details(item->details);
  const Arrows arrows = arrows_of(file, {*item, *place});

  render::Json json;
  const auto write_spot = [&](const Found& spot) {
    const Site its = records.label(spot.item.label).site;
    json.field("lane", spot.place.lane)
        .field("ordinal", spot.place.ordinal)
        .field("start", spot.item.start)
        .field("end", spot.item.end())
        .field("name", its.name)
        .field("category", its.category);
  };
  json.object([&] {
    write_spot({*item, *place});
    json.field("role", name_of(lane.kind()))
        .field("below", lane.below)
        .field("function", site.function)
        .field("file", site.file)
        .field("line", site.line)
        .field("unfinished", item->unfinished)
        .field("request", details.request);
    if (lane.is(EventKind::zones))
      json.field("self", item->duration - static_cast<Nanos>(item->extra));
    if (lane.is(EventKind::counter)) json.field("value", std::bit_cast<double>(item->extra));
    write_args(json, "facts", details.facts);
    write_args(json, "args", details.args);
    json.rows("stack", records.stack_of(*item), [&](const StackFrame& frame) {
      json.field("function", frame.function)
          .field("file", frame.file)
          .field("line", frame.line)
          .field("module", frame.module);
    });
    if (const auto figures = file.statistics_of(lane.kind(), site.name))
      write_statistics(json, *figures);
    json.rows("parents", parents_of(file, lane, *item), write_spot);
    json.rows("arrows", arrows.all, [&](const Arrow& arrow) {
      json.field("kind", arrow.kind);
      write_spot(arrow.end);
    });
    json.field("abridged", arrows.is_abridged);
  });
  return json.text();
}

}  // namespace skein::view
