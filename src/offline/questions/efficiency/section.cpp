#include "base/units.hpp"
#include "questions/sections.hpp"

namespace skein::questions {

void write_efficiency(Page& page, const Report& report) {
  const EfficiencyFigures& figures = report.evidence.efficiency;
  page.list("efficiency", "Efficiency, where sizes are known", figures.rates,
            [](Fields& row, const RateRow& rate) {
              row.word("family", {"family", 2}, rate.family)
                  .name("name", "name", rate.name)
                  .field("on_cpu", rate.is_on_cpu)
                  .field("message_bytes", rate.size)
                  .cell("size", rate.size == 0 ? "" : format_bytes(rate.size))
                  .count("count", {"count", 1}, rate.sum.count)
                  .time("time_ns", "time", rate.sum.time)
                  .field(rate.is_transfer() ? "bytes" : "flops", rate.amount)
                  .field(rate.is_transfer() ? "bytes_per_second" : "flops_per_second",
                         rate.per_second())
                  .cell("rate", rate.rate_text())
                  .leads_to(lead_to_longest(rate.sum));
            });
  write_shares(page, report, figures.unfused_attention,
               {"unfused_attention", "Attention that is not fused: the time between its products",
                "launched in", sum_of(report.evidence.gpu.families).time});
}

}  // namespace skein::questions
