#include "render/json_page.hpp"
#include "view/answers/answers.hpp"
#include "view/answers/sums.hpp"

namespace skein::view {

std::string totals_json(const Asking& ask) {
  Sums sums = sums_of(ask.trace.chapters(), ask.lanes(), ask.window());
  return render::json_page(0, [&](render::Page& page) {
    for (const auto& [kind, title] : summed_kinds) {
      using Row = std::pair<std::string_view, NamedSum>;
      std::vector<Row> rows(sums[kind].begin(), sums[kind].end());
      std::ranges::sort(rows, [](const Row& a, const Row& b) {
        return std::tie(b.second.time, b.second.count, a.first) <
               std::tie(a.second.time, a.second.count, b.first);
      });
      const bool lasts = kind != EventKind::marks;
      const bool is_nested = kind == EventKind::zones;
      const bool has_longest = lasts && kind != EventKind::samples;
      page.list("", title_of(title, sums[kind]), rows, [&](render::Fields& row, const Row& named) {
        const NamedSum& sum = named.second;
        row.name("", "name", named.first)
            .count("", "count", sum.count)
            .time("", lasts ? "total" : "", sum.time)
            .time("", is_nested ? "self" : "", sum.self)
            .time("", has_longest ? "longest" : "", sum.longest)
            .leads_to(sum.lead(sum.time));
      });
    }
  });
}

}  // namespace skein::view
