#include <fmt/core.h>

#include "base/units.hpp"
#include "model/sums.hpp"
#include "questions/sections.hpp"
#include "questions/waits/wording.hpp"

namespace skein::questions {
namespace {

// People are spared what is below a hundredth, unless they ask for a number of rows.
auto is_minor(const Page& page, Nanos whole) {
  return [least = page.style().rows.asked ? 0 : std::max<Nanos>(whole / 100, 1'000'000)](
             const auto& row) { return row.time < least; };
}

void describe_place(Fields& row, const auto& place) {
  row.field("function", place.function)
      .field("file", place.file)
      .field("line", place.line)
      .name("", "in", place_text(place.function, place.file, place.line));
}

void write_doings(Page& page, std::string_view key, std::string_view title,
                  const std::vector<Doing>& doings, Nanos whole) {
  page.list(key, title, page.without(doings, is_minor(page, whole)),
            [&](Fields& row, const Doing& doing) {
              row.word("state", "state", state_of(doing));
              describe_place(row, doing);
              row.name("object", {"object", 1}, doing.object)
                  .name("thread", {"thread", 2}, doing.thread)
                  .field("tid", doing.tid)
                  .time("time_ns", "time", doing.time)
                  .cell("share", percent(std::min(doing.time, whole), whole));
            });
}

void write_contention(Page& page, const WaitFigures& figures) {
  constexpr size_t most_explained = 3;
  const std::vector<Contention> locks =
      page.without(figures.locks, is_minor(page, figures.at_work));
  page.list(
      "contended_locks", "Locks that threads slept on", locks,
      [&](Fields& row, const Contention& lock) {
        const Doing& waiter = lock.waiters[0];
        row.name("name", "lock", lock.lock)
            .id("pid", {"pid", 3}, lock.pid)
            .name("", "mostly awaited in", place_text(waiter.function, waiter.file, waiter.line))
            .id("holder_tid", unless_zero({"holder", 2}), lock.holder_tid)
            .count("count", {"waits", 1}, lock.count)
            .time("wait_ns", "waited", lock.time);
        if (page.is_for_people() && static_cast<size_t>(&lock - locks.data()) >= most_explained)
          return;
        row.below([&] {
          write_doings(page, "waiters", "", lock.waiters, lock.time);
          write_doings(page, "holders",
                       fmt::format("What the holder of {} did meanwhile", lock.lock), lock.holders,
                       lock.time);
        });
      });
}

}  // namespace

void write_path(Page& page, const Report& report) {
  const std::vector<Doing>& path = report.waits.path;
  Nanos whole = 0;
  for (const Doing& doing : path) add_to(whole, doing.time);
  write_doings(page, "path", "The first thread's time, followed to whoever it waited for", path,
               whole);
}

void write_waits(Page& page, const Report& report) {
  const WaitFigures& figures = report.waits;
  const auto is_small = is_minor(page, figures.at_work);
  const bool shows_all = page.style().rows.asked.has_value();
  const std::vector<WaitSite> sites = page.without(figures.sites, [&](const WaitSite& site) {
    return is_small(site) || (site.is_idle && !shows_all);
  });
  page.list("waits", "Waits", sites, [&](Fields& row, const WaitSite& site) {
    row.field("reason", name_of(site.reason))
        .word("", "reason", std::string(name_of(site.reason)) + (site.is_idle ? ", idle" : ""));
    describe_place(row, site);
    row.field("object", site.object)
        .field("objects", site.objects)
        .name("", {"object", 1},
              site.objects > 1 && !site.object.empty()
                  ? fmt::format("{} and {} more", site.object, site.objects - 1)
                  : site.object)
        .count("threads", {"threads", 2}, site.threads)
        .count("count", {"count", 3}, site.count)
        .time("time_ns", "time", site.time)
        .field("idle", site.is_idle);
  });
  Nanos idle = 0;
  for (const WaitSite& site : figures.sites) add_to(idle, site.is_idle ? site.time : 0);
  std::string note =
      figures.has_estimates
          ? "A thread's total of waiting is exact; how it divides is estimated from looks at it."
          : "";
  if (idle > 0 && !shows_all)
    note +=
        fmt::format("{}Threads that were out of work waited {} more; --rows 0 lists those waits.",
                    note.empty() ? "" : " ", format_duration(idle));
  if (!sites.empty() && !note.empty()) page.note(note);
  write_contention(page, figures);
}

void write_process_tree(Page& page, const Report& report) {
  std::vector<ProcessNode> nodes = report.waits.processes;
  const size_t all = nodes.size();
  if (page.is_for_people() && all < 2) return;
  // The longest stay, and one on the chain counts as longer.
  if (const size_t room = page.room_for(all); room < all) {
    const auto weight_of = [](const ProcessNode& node) {
      return std::pair(static_cast<double>(node.end - node.start) * (node.is_on_chain ? 4 : 1),
                       node.pid);
    };
    std::vector<std::pair<double, int64_t>> weights(all);
    std::ranges::transform(nodes, weights.begin(), weight_of);
    std::ranges::sort(weights, std::greater());
    std::erase_if(nodes,
                  [&](const ProcessNode& node) { return weight_of(node) < weights[room - 1]; });
  }
  page.list("process_tree", "Process tree", nodes, [&](Fields& row, const ProcessNode& node) {
    constexpr uint32_t deepest_indent = 10;
    row.id("pid", {"pid", 3}, node.pid)
        .field("parent_pid", node.parent_pid)
        .field("depth", node.depth)
        .field("on_chain", node.is_on_chain)
        .field("command", node.command)
        .time("start_ns", {"start", 2}, node.start - report.info.start)
        .time("wall_ns", "wall", node.end - node.start)
        .time("cpu_ns", "CPU", node.cpu)
        .time("tree_cpu_ns", {"with children", 1}, node.tree_cpu)
        .name("", "command",
              (node.is_on_chain ? "* " : "- ") +
                  std::string(2 * size_t{std::min(node.depth, deepest_indent)}, ' ') +
                  node.command);
  });
  page.note("A * marks the chain of processes that decided the length." +
            (nodes.size() < all
                 ? fmt::format(" {} shorter ones are left out.", format_count(all - nodes.size()))
                 : ""));
}

}  // namespace skein::questions
