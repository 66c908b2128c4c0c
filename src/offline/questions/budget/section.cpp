#include <fmt/core.h>

#include "base/units.hpp"
#include "questions/sections.hpp"

namespace skein::questions {
namespace {

std::string title_of(const Budget& budget) {
  if (budget.count == 1)
    return fmt::format("Where the {}'s {} went", budget.subject, format_duration(budget.time));
  return fmt::format("Where the {} of a {} went, as the mean of {}",
                     format_duration(budget.time / static_cast<Nanos>(budget.count)),
                     budget.subject, format_count(budget.count));
}

// A model's time is spread over a hundred kernels, which would hide that it is the GPU's.
void gather_gpu_work(std::vector<BudgetPart>& parts, Nanos whole) {
  const auto is_small = [&](const BudgetPart& part) {
    return part.spending == Spending::gpu && part.time < whole / 10;
  };
  const auto count = std::ranges::count_if(parts, is_small);
  if (count < 2) return;
  BudgetPart all = {.spending = Spending::gpu,
                    .object = format_count(count) + " kinds of operation, each under 10%"};
  for (const BudgetPart& part : parts) add_to(all.time, is_small(part) ? part.time : 0);
  std::erase_if(parts, is_small);
  parts.insert(std::ranges::lower_bound(parts, all.time, std::greater(), &BudgetPart::time), all);
}

// The smallest parts become one, so that what is shown still adds up.
std::vector<BudgetPart> shown_parts(const Page& page, const Budget& budget) {
  constexpr size_t usual = 7;
  const render::RowLimit rows =
      page.style().has_brief_budget ? render::RowLimit() : page.style().rows;
  std::vector<BudgetPart> parts = budget.parts;
  if (rows.room_for(parts.size(), usual) < parts.size()) gather_gpu_work(parts, budget.time);
  size_t kept = rows.room_for(parts.size(), usual);
  while (!rows.asked && kept > 1 && parts[kept - 1].time < budget.time / 50) --kept;
  if (kept + 1 >= parts.size() && rows.room_for(parts.size()) == parts.size()) return parts;
  kept -= kept == rows.room_for(parts.size()) ? 1 : 0;
  BudgetPart rest = {.object = format_count(parts.size() - kept, "smaller part")};
  for (const BudgetPart& part : std::span(parts).subspan(kept)) add_to(rest.time, part.time);
  parts.resize(kept);
  parts.push_back(rest);
  return parts;
}

}  // namespace

void write_budget(Page& page, const Report& report) {
  const Budget& budget = report.budget;
  page.object("budget", [&] {
    page.field("of", budget.subject).field("count", budget.count).field("time_ns", budget.time);
    page.list("parts", title_of(budget), shown_parts(page, budget),
              [&](Fields& row, const BudgetPart& part) {
                const bool is_rest = part.spending == Spending::unseen && !part.object.empty();
                row.field("kind", words_for(part.spending).name)
                    .field("function", part.place.function)
                    .field("file", part.place.file)
                    .field("line", part.place.line)
                    .field("object", part.object)
                    .field("program", part.program)
                    .field("time_ns", part.time)
                    .name("", "part", is_rest ? part.object : words_for(part))
                    .time("", "time", part.time / static_cast<Nanos>(budget.count))
                    .cell("share", percent(part.time, budget.time))
                    .leads_to(lead_to_longest({1, part.time, part.longest, part.longest_at}));
              });
  });
}

}  // namespace skein::questions
