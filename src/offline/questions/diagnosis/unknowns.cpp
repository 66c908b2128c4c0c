#include "questions/diagnosis/unknowns.hpp"

#include <fmt/core.h>

#include "base/units.hpp"
#include "model/words.hpp"
#include "questions/report.hpp"
#include "render/page.hpp"

namespace skein::questions {
namespace {

// A trace may come from anyone, so its texts go in a command only if a shell takes them as words.
bool is_plain(std::string_view text) {
  constexpr size_t longest = 60;
  return !text.empty() && text.size() <= longest && std::ranges::all_of(text, [](char c) {
    return is_alphanumeric(c) || std::string_view("_-./=:,+ ").find(c) != std::string_view::npos;
  });
}

std::string record_command(const Report& report, std::string_view options = "") {
  const std::string& command = report.info.command;
  return fmt::format("skein record {}-- {}", options, is_plain(command) ? command : "PROGRAM");
}

// Zones are compared only if their name is known before the trace is read.
void check_repeated_zones(const Report& report, std::vector<Unknown>& unknowns) {
  constexpr Nanos shortest_step = 100'000;
  const Nanos duration = report.info.end - report.info.start;
  const auto zone = std::ranges::find_if(report.zones, [&](const TimeRow& row) {
    return row.count >= 20 && row.p50 >= shortest_step && row.p50 >= row.mean / 2 &&
           row.total >= duration / 2 && row.total <= duration && row.max / 5 >= row.p50 &&
           row.max - row.p50 >= std::max<Nanos>(duration / 50, 10'000'000);
  });
  if (zone == report.zones.end() || !report.evidence.steps.empty()) return;
  // The steps of a language model differ by their tokens, as its own figures tell.
  if (!report.requests.load.empty()) return;
  unknowns.push_back(
      {"steps",
       fmt::format("The zone {} repeats, and its longest takes {} where {} is usual.", zone->name,
                   format_duration(zone->max), format_duration(zone->p50)),
       fmt::format("skein report TRACE --step '{}'", is_plain(zone->name) ? zone->name : "NAME")});
}

bool has_finding(const Report& report, std::string_view kind) {
  return std::ranges::count(report.findings, kind, &Finding::kind) > 0;
}

bool lacks_many_samples(const Report& report) {
  const auto thinned = std::ranges::find(report.findings, "samples_thinned", &Finding::kind);
  return thinned != report.findings.end() && thinned->count >= report.samples.all.samples / 4;
}

void check_budget(const Report& report, std::vector<Unknown>& unknowns) {
  const Budget& budget = report.host.budget;
  const auto is_large = [&](Spending spending) {
    return ratio(budget.time_of(spending), budget.time) >= 0.25 &&
           budget.time_of(spending) >= 100'000'000;
  };
  const auto share = [&](Spending spending) {
    return render::percent(budget.time_of(spending), budget.time);
  };
  if (is_large(Spending::unsampled)) {
    const std::string start = "Which code runs for " + share(Spending::unsampled) + " is unknown";
    if (has_finding(report, "no_cpu_stacks") || has_finding(report, "sampling_refused")) {
      unknowns.push_back({"stacks", start + ", since the kernel refused to take samples.",
                          "sudo sysctl kernel.perf_event_paranoid=2; " + record_command(report)});
    } else if (lacks_many_samples(report)) {
      unknowns.push_back({"thinned",
                          start + ", since samples came faster than they could be taken.",
                          record_command(report, "--sample ")});
    } else if (has_finding(report, "short_threads")) {
      unknowns.push_back({"short_threads", start + ": its threads end before they are sampled.",
                          record_command(report, "--sample-rate 10000 ")});
    } else {
      unknowns.push_back({"kernel",
                          start + ". It is mostly the kernel, at system calls and page faults.",
                          "sudo sysctl kernel.perf_event_paranoid=1; " + record_command(report)});
    }
  }
  if (!is_large(Spending::unsampled) && is_large(Spending::idle) &&
      has_finding(report, "short_threads")) {
    unknowns.push_back({"short_threads",
                        "Threads that ended before they were seen worked during the " +
                            share(Spending::idle) + " in which the first one waits for work.",
                        record_command(report, "--sample-rate 10000 ")});
  }
  if (is_large(Spending::waiting)) {
    const BudgetPart& part = *budget.largest({Spending::waiting});
    unknowns.push_back(
        {"waker", fmt::format("For {} the program waits while none of its threads is seen to "
                              "work, mostly by {}. What it waits for is not in the trace.",
                              share(Spending::waiting), words_for(part))});
  }
  if (is_large(Spending::gpu_wait) && report.totals.gpu_ops == 0) {
    unknowns.push_back({"gpu_work",
                        "For " + share(Spending::gpu_wait) +
                            " the program waits for a GPU, whose work is not in the trace.",
                        "skein doctor"});
  }
}

}  // namespace

std::vector<Unknown> unknowns_of(const Report& report) {
  std::vector<Unknown> unknowns;
  check_budget(report, unknowns);
  check_repeated_zones(report, unknowns);
  if (const BudgetPart* gap = report.budget.largest({Spending::gap});
      gap != nullptr && report.causes.empty() && gap->time >= report.budget.time / 4) {
    unknowns.push_back(
        {"gap", fmt::format("The trace does not tell what fills {}, which is {} of the time.",
                            words_for(*gap), render::percent(gap->time, report.budget.time))});
  }
  const auto has_cause = [&](auto&& fits) { return std::ranges::any_of(report.causes, fits); };
  if (report.samples.threads.empty() && has_cause([](const Cause& cause) {
        return cause.subject.name == no_zone && cause.place.function.empty();
      })) {
    unknowns.push_back({"samples", "The trace has no samples to tell what runs outside all zones.",
                        record_command(report)});
  }
  if (report.growth.rows.empty() && !report.growth.was_judged &&
      has_cause([](const Cause& cause) { return cause.kind.name == "memory_growth"; })) {
    unknowns.push_back({"allocations", "Which lines allocate the memory that stays is unknown.",
                        record_command(report, "--heap ")});
  }
  if (std::ranges::any_of(report.host.budget.parts, [&](const BudgetPart& part) {
        return part.lacks_lines && has_cause([&](const Cause& cause) {
                 return cause.place.function == part.place.function && cause.place.line == 0;
               });
      }))
    unknowns.push_back({"lines", "The program has no lines in it. Build it with -g to see them."});
  return unknowns;
}

}  // namespace skein::questions
