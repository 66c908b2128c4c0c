#include "base/units.hpp"
#include "questions/sections.hpp"

namespace skein::questions {

void write_ranks(Page& page, const Report& report) {
  const RankFigures& figures = report.ranks;
  std::vector<RankRow> ranks =
      page.without(figures.ranks, [&](const RankRow& /*rank*/) { return figures.waits.empty(); });
  if (page.is_for_people())
    std::ranges::stable_sort(ranks, std::greater(),
                             [](const RankRow& rank) { return rank.caused.time; });
  page.list("ranks", "Ranks", ranks, [&](Fields& row, const RankRow& rank) {
    row.id("rank", "rank", rank.rank)
        .count("collectives", {"collectives", 2}, rank.collectives)
        .time("in_collectives_ns", {"in them", 1}, rank.in_collectives)
        .time("waited_ns", "waited", rank.waited)
        .count("times_last", "came last", rank.times_last)
        .time("caused_ns", "made others wait", rank.caused.time)
        .field("straggler", figures.stragglers.contains(rank.rank))
        .leads_to(lead_to_longest(rank.caused));
  });
  write_shares(page, report, figures.waits,
               {"collectives", "Waiting, by collective", "collective", sum_of(figures.waits).time});
  page.list("mpi_processes", "Time in MPI, by samples and waits", figures.imbalance.processes,
            [](Fields& row, const MpiProcessRow& process) {
              row.id("pid", "pid", process.pid)
                  .cell("rank", process.rank ? std::to_string(*process.rank) : "")
                  .time("in_mpi_ns", "in MPI", process.in_mpi)
                  .time("elsewhere_ns", "elsewhere", process.elsewhere);
            });
}

void write_clocks(Page& page, const Report& report) {
  const std::vector<Alignment>& all = report.alignments;
  page.list("clocks", all.size() > 1 ? "Clocks" : "", all,
            [&](Fields& row, const Alignment& clock) {
              row.id("", "file", &clock - all.data() + 1)
                  .cell("rank", clock.rank ? std::to_string(*clock.rank) : "-")
                  .name("host", "host", clock.host)
                  .field("method", clock.method)
                  .word("", "aligned by", spaced(clock.method))
                  .time("offset_ns", "offset", clock.offset)
                  .cell("error", clock.error ? format_duration(*clock.error) : "unknown");
              if (clock.rank) row.field("rank", *clock.rank);
              if (clock.error) row.field("error_ns", *clock.error);
            });
}

}  // namespace skein::questions
