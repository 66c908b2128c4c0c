// What programs record on their threads.
#include "formats/tables/declaring.hpp"
#include "model/vocabulary.hpp"

namespace skein::tables {
namespace {

void zones(Rows& rows, const Batch& batch) {
  std::vector<Cell> collectives;
  collectives.reserve(batch.sites.size());
  for (const Site& site : batch.sites)
    collectives.push_back(unless_empty(collective_of_zone(site.name)));
  batch.for_each_run([&](Key thread, std::span<const Zone> run) {
    const Owner owner = rows.of_thread(thread);
    for (const Zone& each : run) {
      if (each.continues) continue;
      const Site& site = batch.sites[each.site];
      rows.add_for(owner, each.id, owner.pid, owner.tid, site.name, site.category, each.start,
                   each.duration, each.self, each.depth, unless_zero(each.parent), each.unfinished,
                   unless_empty(site.file), unless_zero(site.line), collectives[each.site]);
    }
  });
}

void async_zones(Rows& rows, const Batch& batch) {
  for (const AsyncZone& each : batch.async_zones) {
    const Owner owner = rows.of_thread(each.thread);
    rows.add_for(owner, each.id, owner.pid, owner.tid, each.site.name, each.site.category,
                 each.start, each.duration, each.unfinished);
  }
}

void marks(Rows& rows, const Batch& batch) {
  for (const Mark& each : batch.marks) {
    const Owner owner = rows.of_thread(each.thread);
    rows.add_for(owner, each.id, owner.pid, owner.tid, name_of(each.kind), each.site.name,
                 each.site.category, each.time);
  }
}

void counters(Rows& rows, const Batch& batch) {
  for (const CounterSample& each : batch.counters) {
    const Owner& owner = rows.of_process(rows.catalog.process_of(each).key);
    rows.add_for(owner, owner.pid, each.name, each.time, each.value);
  }
}

void args(Rows& rows, const Batch& batch) {
  const auto add = [&](EventId id, Args all) {
    for (const Arg& arg : all) rows.add(id, arg.key, arg.value);
  };
  for (const Zone& zone : batch.zones) {
    if (!zone.continues) add(zone.id, batch.args_of(zone));
  }
  for (const AsyncZone& each : batch.async_zones) add(each.id, each.args);
  for (const Mark& each : batch.marks) add(each.id, each.args);
  for (const GpuOp& each : batch.gpu_ops) add(each.id, each.args);
  for (const GpuRange& each : batch.gpu_ranges) add(each.id, each.args);
}

void links(Rows& rows, const Batch& batch) {
  for (const Link& each : batch.links) rows.add(each.from_id, each.to_id);
}

}  // namespace

std::vector<Table> event_tables() {
  using enum Type;
  return {
      {"zones",
       "Stretches of time that nest on a thread, such as functions and calls of a GPU API.",
       owned({column::id,
              column::process,
              column::thread,
              column::name,
              column::category,
              column::start,
              column::duration,
              {"self_ns", integer, "Its duration less that of the zones directly inside it"},
              {"depth", integer, "0 for a zone that no other holds"},
              {"parent_id", integer, "The zone that holds it, or NULL"},
              column::unfinished,
              {"file", text, "Where it stands in the source, or NULL"},
              {"line", integer, "Its line there, or NULL"},
              {"collective", text,
               "The [collective](../analysing/ranks.md) that it calls, or NULL"}}),
       Need::own_zones, zones},
      {"async_zones", "Stretches of time that may overlap, and end on any thread.",
       owned({column::id,
              column::process,
              {"thread", integer, "The id of the thread that began it"},
              column::name,
              column::category,
              column::start,
              column::duration,
              column::unfinished}),
       Need::events, async_zones},
      {"marks", "Instants.",
       owned({column::id,
              column::process,
              column::thread,
              {"kind", text, "`mark`, `message` or `frame`"},
              {"name", text, "Its name, or a message's text"},
              column::category,
              column::time}),
       Need::events, marks},
      {"counters", "One row for each value that a counter took.",
       owned({column::process,
              column::name,
              column::time,
              {"value", number, "An integer or a real number"}}),
       Need::events, counters},
      {"args",
       "The arguments of zones, async zones, marks and GPU work.",
       {{"event_id", integer, "The `id` of the event"},
        {"key", text, "The argument's name"},
        {"value", any, "A number or a text"}},
       Need::all_zones,
       args},
      {"links",
       "Arrows from one event to another.",
       {{"from_id", integer, "The `id` of the cause"},
        {"to_id", integer, "The `id` of the effect"}},
       Need::all_zones,
       links},
  };
}

}  // namespace skein::tables
