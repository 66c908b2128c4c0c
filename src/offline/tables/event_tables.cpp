// What programs record on their threads.
#include "model/vocabulary.hpp"
#include "tables/declaring.hpp"

namespace skein::tables {
namespace {

std::vector<Row<Zone>> ended_zones(const Portion& portion, Context& context) {
  std::span<const Zone> zones = portion.rows<Zone>();
  std::vector<Row<Zone>> rows;
  rows.reserve(zones.size());
  for (const ZoneRun& run : portion.runs) {
    const Owner& owner = context.of_thread(run.thread);
    for (const Zone& zone : zones.first(run.count)) {
      if (!zone.continues) rows.push_back({&zone, &owner, &portion, &context});
    }
    zones = zones.subspan(run.count);
  }
  return rows;
}

struct ArgRow {
  EventId id;
  const Arg* arg;

  const Arg& operator*() const { return *arg; }
};

std::vector<ArgRow> all_args(const Portion& portion, Context& /*context*/) {
  std::vector<ArgRow> rows;
  const auto add = [&](EventId id, Args args) {
    for (const Arg& arg : args) rows.push_back({id, &arg});
  };
  for (const Zone& zone : portion.rows<Zone>()) {
    if (!zone.continues) add(zone.id, portion.parcel->args_of(zone));
  }
  for (const AsyncZone& zone : portion.rows<AsyncZone>()) add(zone.id, zone.args);
  for (const Mark& mark : portion.rows<Mark>()) add(mark.id, mark.args);
  for (const GpuOp& op : portion.rows<GpuOp>()) add(op.id, op.args);
  for (const GpuRange& range : portion.rows<GpuRange>()) add(range.id, range.args);
  return rows;
}

}  // namespace

std::vector<Table> event_tables() {
  using enum Type;
  return {
      table("zones",
            "Stretches of time that nest on a thread, such as functions and calls of a GPU API.",
            ended_zones,
            {column::id,
             column::process,
             column::thread,
             column::site_name,
             column::category,
             column::start,
             column::duration,
             {"self_ns", integer, "Its duration less that of the zones directly inside it",
              &Zone::self},
             {"depth", integer, "0 for a zone that no other holds", &Zone::depth},
             {"parent_id", integer, "The zone that holds it, or NULL", or_null(&Zone::parent)},
             column::unfinished,
             {"file", text, "Where it stands in the source, or NULL",
              [](const auto& row) { return unless_empty(row.site().file); }},
             {"line", integer, "Its line there, or NULL",
              [](const auto& row) { return unless_zero(row.site().line); }},
             {"collective", text, "The [collective](../analysing/ranks.md) that it calls, or NULL",
              [](const auto& row) { return unless_empty(collective_of_zone(row.site().name)); }},
             column::rank,
             column::process_key,
             column::args}),
      table("async_zones", "Stretches of time that may overlap, and end on any thread.",
            each<AsyncZone>,
            {column::id,
             column::process,
             {"thread", integer, "The id of the thread that began it", column::tid_of},
             column::site_name,
             column::category,
             column::start,
             column::duration,
             column::unfinished,
             column::rank,
             column::process_key,
             column::args}),
      table("marks", "Instants.", each<Mark>,
            {column::id,
             column::process,
             column::thread,
             {"kind", text, "`mark`, `message` or `frame`", column::kind_word},
             {"name", text, "Its name, or a message's text", column::site_name.get},
             column::category,
             column::time,
             column::rank,
             column::process_key,
             column::args}),
      table("counters", "One row for each value that a counter took.", each<CounterSample>,
            {column::process,
             column::name,
             column::time,
             {"value", number, "An integer or a real number", &CounterSample::value},
             column::rank,
             column::process_key,
             for_csv("thread", integer,
                     [](const auto& row) { return row.context->of_thread(row->thread).tid; }),
             // SQL has no unsigned numbers.
             for_csv("value", number,
                     [](const auto& row) {
                       const auto* whole = std::get_if<uint64_t>(&row->value);
                       return whole != nullptr ? Cell(row.context->arena.copy(digits_of(*whole)))
                                               : cell_of(row->value);
                     })}),
      table("args", "The arguments of zones, async zones, marks and GPU work.", all_args,
            {{"event_id", integer, "The `id` of the event", [](const auto& row) { return row.id; }},
             {"key", text, "The argument's name", &Arg::key},
             {"value", any, "A number or a text", &Arg::value}}),
      table("links", "Arrows from one event to another.", each<Link>,
            {{"from_id", integer, "The `id` of the cause", &Link::from_id},
             {"to_id", integer, "The `id` of the effect", &Link::to_id}}),
  };
}

}  // namespace skein::tables
