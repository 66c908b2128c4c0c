#include "view/answers/event.hpp"

#include <bit>

#include "base/bytes.hpp"
#include "model/values.hpp"
#include "render/json.hpp"

namespace skein::view {
namespace {

struct Arrow {
  std::string_view kind;
  ItemId place;
};

class Arrows {
 public:
  static constexpr size_t most = 200;

  explicit Arrows(const LaneFile& file) : file_(file) {}

  void add_own(const Details& details) {
    using enum ArrowRecord::Kind;
    add_to("launched by", details.launch_id);
    if (details.id == 0) return;
    for (const ArrowRecord& record : file_.arrows_of(details.id, most)) {
      if (record.kind == launches) all_.push_back({"launches", record.place});
      if (record.kind == leads_to) add_to("leads to", record.other);
      if (record.kind == comes_from) add_to("comes from", record.other);
    }
  }

  // What a zone's descendants launch is its work too.
  void add_below(const Lane& lane, const Item& zone) {
    size_t pages_left = 500;
    const auto has_room = [&](const Summary& summary) {
      if (pages_left == 0 || all_.size() >= most) return false;
      if (summary.height == 0) --pages_left;
      return true;
    };
    const auto add = [&](const Item& item, ItemId /*place*/) {
      if (item.start >= zone.start && item.end() <= zone.end()) add_launches(item);
    };
    for (const Lane* row = file_.lane(lane.below); row != nullptr; row = file_.lane(row->below))
      file_.each(*row, {zone.start, zone.end()}, add, has_room);
    is_abridged_ = pages_left == 0;
  }

  [[nodiscard]] std::span<const Arrow> all() const {
    return std::span(all_).first(std::min(all_.size(), most));
  }
  [[nodiscard]] bool is_abridged() const { return is_abridged_ || all_.size() >= most - 1; }

 private:
  void add_to(std::string_view kind, EventId id) {
    if (id == 0) return;
    for (const ArrowRecord& record : file_.arrows_of(id, 1)) {
      if (record.kind == ArrowRecord::Kind::is_at) all_.push_back({kind, record.place});
    }
  }

  void add_launches(const Item& item) {
    Arena arena;
    const EventId id = file_.details(item.details, arena).id;
    if (id == 0) return;
    for (const ArrowRecord& record : file_.arrows_of(id, most)) {
      if (record.kind == ArrowRecord::Kind::launches) all_.push_back({"launches", record.place});
    }
  }

  const LaneFile& file_;
  std::vector<Arrow> all_;
  bool is_abridged_ = false;
};

void write_spot(render::Json& json, ItemId place, const Item& item, std::string_view name) {
  json.field("lane", place.lane)
      .field("ordinal", place.ordinal)
      .field("start", item.start)
      .field("end", item.end())
      .field("name", name);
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
  const auto role = static_cast<Role>(lane.role);
  Arena arena;
  const Site site = file.site(item->site, arena);
  const Details details = file.details(item->details, arena);
  Arrows arrows(file);
  arrows.add_own(details);
  arrows.add_below(lane, *item);

  render::Json json;
  json.object([&] {
    write_spot(json, *place, *item, site.name);
    json.field("role", name_of(role))
        .field("category", site.category)
        .field("function", site.function)
        .field("file", site.file)
        .field("line", site.line)
        .field("unfinished", item->unfinished)
        .field("request", details.request)
        .field("stack", details.stack);
    if (role == Role::zones) json.field("self", item->duration - static_cast<Nanos>(item->extra));
    if (role == Role::counter) json.field("value", std::bit_cast<double>(item->extra));
    write_args(json, "facts", details.facts);
    write_args(json, "args", details.args);
    if (const auto figures = file.statistics_of(role, site.name)) write_statistics(json, *figures);
    json.rows("arrows", arrows.all(), [&](const Arrow& arrow) {
      const std::optional<Item> end = file.item_at(arrow.place);
      if (!end) throw Malformed("an arrow leads nowhere");
      write_spot(json.field("kind", arrow.kind), arrow.place, *end,
                 file.site(end->site, arena).name);
    });
    json.field("abridged", arrows.is_abridged());
  });
  return json.text();
}

}  // namespace skein::view
