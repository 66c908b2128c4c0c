#include "questions/memory/section.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/units.hpp"

namespace skein::questions {
namespace {

uint64_t rounded(double count) {
  return static_cast<uint64_t>(std::min(std::round(count), 1e19));
}

std::string place_of(const FrameRow& row) {
  const std::string& file = row.frame.file;
  if (file.empty()) return row.frame.function.starts_with(row.module) ? "" : row.module;
  return fmt::format("{}:{}", file.substr(file.rfind('/') + 1), row.frame.line);
}

// From the program's call into the runtime, whose insides are the same for every caller.
void write_frames(Page& page, std::span<const FrameRow> frames) {
  constexpr size_t most = 6;
  const auto own = std::ranges::find_if(frames, [](const FrameRow& row) {
    return !row.is_runtime && !row.module.empty() && row.frame.function != "_start";
  });
  if (own != frames.end() && own != frames.begin()) frames = {own - 1, frames.end()};
  for (const FrameRow& row : frames.first(std::min(frames.size(), most))) {
    page.line_with_end("    " + row.frame.function, place_of(row));
    if (row.frame.function == "main") break;
  }
}

std::string bytes_in_blocks(uint64_t bytes, double blocks) {
  return fmt::format("{} in {}", format_bytes(bytes), format_count(rounded(blocks), "block"));
}

std::string live_text(const MemoryUse& use) {
  return bytes_in_blocks(use.live, use.live_blocks);
}

class MemoryPage {
 public:
  MemoryPage(Page& page, const MemoryFigures& figures, Nanos start)
      : page_(page), figures_(figures), start_(start) {
    for (const PoolRow& row : figures_.pools) {
      all_ += row.use;
      has_several_pools_ |= row.pool != figures_.pools[0].pool;
      has_several_processes_ |=
          row.pid != figures_.pools[0].pid || row.process != figures_.pools[0].process;
    }
  }

  void write(const GrowthFigures& growth) {
    pools();
    failures();
    what_grows(growth);
    by_name("function", figures_.functions);
    by_name("zone", figures_.zones);
    stacks_for_scripts();
    stacks("Live when memory ran out", &MemoryUse::at_failure,
           [](const MemoryUse& use) { return format_bytes(use.at_failure); });
    stacks("Live at the peak", &MemoryUse::peak,
           [](const MemoryUse& use) { return format_bytes(use.peak); });
    stacks("Leaked", &MemoryUse::leaked,
           [](const MemoryUse& use) { return bytes_in_blocks(use.leaked, use.leaked_blocks); });
    if (may_be_freed_later()) stacks("Still live at the end", &MemoryUse::live, live_text);
    stacks("Allocated most often", &MemoryUse::blocks, [&](const MemoryUse& use) {
      const std::string all = fmt::format(
          "{}, {} in all", format_count(rounded(use.blocks), "block"), format_bytes(use.allocated));
      return has_times_ ? all + ", " + format_count(rounded(use.temporary_blocks)) + " temporary"
                        : all;
    });
  }

  void write_live(const std::string& title) {
    live(title, "pool", figures_.pools, [&](const PoolRow& row) {
      return has_several_processes_ ? fmt::format("{} of {} {}", row.pool, row.process, row.pid)
                                    : row.pool;
    });
    const auto name_of = [&](const MemoryRow& row) {
      return has_several_pools_ ? fmt::format("{} ({})", row.name, row.pool) : row.name;
    };
    live(title, "function", figures_.functions, name_of);
    live(title, "zone", figures_.zones, name_of);
    stacks(title, &MemoryUse::live, live_text);
  }

 private:
  [[nodiscard]] bool may_be_freed_later() const { return all_.live > all_.leaked; }

  void describe(Fields& row, const MemoryUse& use) const {
    const auto bytes = [&](std::string_view key, const Heading& heading, uint64_t size) {
      row.field(key, size).cell(heading, size == 0 ? "-" : format_bytes(size));
    };
    const auto count = [&](std::string_view key, const Heading& heading, double blocks) {
      row.field(key, rounded(blocks))
          .cell(heading, blocks == 0 ? "-" : format_count(rounded(blocks)));
    };
    if (has_times_) bytes("peak_bytes", "peak", use.peak);
    bytes("leaked_bytes", may_be_freed_later() && all_.leaked == 0 ? "" : "leaked", use.leaked);
    bytes("live_bytes", may_be_freed_later() ? "still live" : "", use.live);
    bytes("allocated_bytes", {"allocated", 2}, use.allocated);
    bytes("older_bytes", "", use.older);
    bytes("at_failure_bytes", "", use.at_failure);
    count("blocks", {"blocks", 1}, use.blocks);
    count("leaked_blocks", "", use.leaked_blocks);
    count("live_blocks", "", use.live_blocks);
    if (has_times_) count("temporary_blocks", {"temporary", 3}, use.temporary_blocks);
  }

  template <class Row>
  void live(const std::string& title, const std::string& noun, std::vector<Row> rows,
            auto&& name_of) {
    std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return row.use.live; });
    page_.list("", title + ", by " + noun, rows, [&](Fields& row, const Row& each) {
      row.name("", noun, name_of(each))
          .bytes("", "bytes", each.use.live)
          .count("", "blocks", rounded(each.use.live_blocks))
          .leads_to({.amount = static_cast<double>(each.use.live)});
    });
  }

  void pools() {
    page_.list("memory_pools", "Memory", figures_.pools, [&](Fields& row, const PoolRow& pool) {
      row.field("pool", pool.pool)
          .field("sampled", pool.is_sampled)
          .name("", "pool", pool.pool + (pool.is_sampled ? " (estimated)" : ""))
          .name("process", {has_several_processes_ ? "process" : "", 5}, pool.process)
          .id("pid", has_several_processes_ ? "pid" : "", pool.pid);
      if (has_times_)
        row.time("peak_ns", {"peak at", 4}, pool.peak_time - start_)
            .leads_to(lead_to(Lead::Kind::counter, std::string(live_bytes_prefix) + pool.pool)
                          .of(Lead::Kind::counter, pool.pid));
      describe(row, pool.use);
    });
    if (all_.older > 0) {
      page_.note(fmt::format("Of the peak{}, {} was allocated before the trace began.",
                             figures_.pools.size() > 1 ? "s" : "", format_bytes(all_.older)));
    }
    if (may_be_freed_later()) {
      page_.note(
          "What is still live need not have leaked: the program ran on while nothing was "
          "recorded.");
    }
  }

  void failures() {
    page_.list("memory_failures", "Out of memory", figures_.failures,
               [&](Fields& row, const ShortageRow& each) {
                 row.name("pool", "pool", each.pool)
                     .time("at_ns", "first at", each.time - start_)
                     .count("count", {"times", 2}, each.count)
                     .bytes("wanted_bytes", "wanted", each.wanted)
                     .bytes("live_bytes", "live", each.live)
                     .bytes("reserved_bytes", "reserved", each.reserved)
                     .bytes("free_bytes", {"free", 1}, each.free)
                     .leads_to(lead_to(each.time, 0));
               });
  }

  void what_grows(const GrowthFigures& growth) {
    page_.list("memory_growth", "Memory that keeps growing", growth.rows,
               [&](Fields& row, const GrowthRow& each) {
                 row.name("", "from", origin_text(each))
                     .field("function", each.function)
                     .field("file", each.file)
                     .field("line", each.line)
                     .field("zone", each.zone)
                     .name("pool", has_several_pools_ ? "pool" : "", each.pool)
                     .field("process", each.process)
                     .id("pid", has_several_processes_ ? "pid" : "", each.pid)
                     .field("per", each.series.empty() ? "second" : "step")
                     .field("series", each.series)
                     .field("rate_bytes", each.rate)
                     .cell("grows by", rate_text(each))
                     .bytes("level_bytes", {"holds", 1}, each.level)
                     .field("gained_bytes", each.gained)
                     .field("from_ns", each.from - start_)
                     .field("to_ns", each.to - start_)
                     .field("certain", !growth.may_lack_frees)
                     .leads_to(lead_to(each.from, each.to - each.from));
               });
    if (growth.rows.empty() && growth.was_judged) {
      page_.note("No line's memory grows steadily through the second half of the run.");
    } else if (!growth.rows.empty() && growth.may_lack_frees) {
      page_.note(
          "The trace lacks some blocks or frees, so those that only replace others may look like "
          "growth. Record a whole run to be sure.");
    }
  }

  void by_name(const std::string& noun, const std::vector<MemoryRow>& rows) {
    page_.list("memory_" + noun + "s", "Memory by " + noun, rows,
               [&](Fields& row, const MemoryRow& each) {
                 row.name("name", noun, each.name)
                     .name("pool", has_several_pools_ ? "pool" : "", each.pool)
                     .leads_to({.amount = static_cast<double>(each.use.peak)});
                 describe(row, each.use);
               });
  }

  // People get a few of them for each figure, below.
  void stacks_for_scripts() {
    page_.list("memory_stacks", "", figures_.stacks, [&](Fields& row, const StackRow& stack) {
      describe(row.field("pool", stack.pool), stack.use);
      page_.each("frames", stack.frames, [&](const FrameRow& each) {
        page_.field("function", each.frame.function)
            .field("file", each.frame.file)
            .field("line", each.frame.line)
            .field("inlined", each.frame.inlined_into != 0)
            .field("module", each.module)
            .field("offset", each.frame.offset);
      });
    });
  }

  void stacks(const std::string& title, auto MemoryUse::*figure, auto&& summary) {
    std::vector<const StackRow*> rows;
    for (const StackRow& row : figures_.stacks) {
      if (row.use.*figure > 0) rows.push_back(&row);
    }
    if (rows.empty()) return;
    std::ranges::stable_sort(rows, std::greater(),
                             [&](const StackRow* row) { return row->use.*figure; });
    // A stack takes as many lines as several rows of a table.
    constexpr size_t lines = 7;
    rows.resize(std::min(rows.size(), (page_.room_for(rows.size() * lines) + lines - 1) / lines));
    page_.heading(title + ", by stack");
    for (const StackRow* row : rows) {
      page_.line("  " + summary(row->use) + (has_several_pools_ ? " (" + row->pool + ")" : ""));
      write_frames(page_, row->frames);
    }
  }

  Page& page_;
  const MemoryFigures& figures_;
  Nanos start_;
  bool has_times_ = !figures_.is_timeless;  // without them there is no peak
  MemoryUse all_;
  bool has_several_pools_ = false;
  bool has_several_processes_ = false;
};

}  // namespace

void write_memory(Page& page, const Report& report) {
  MemoryPage(page, report.memory, report.info.start).write(report.growth);
}

void write_live_memory(Page& page, const std::string& title, const MemoryFigures& figures) {
  MemoryPage(page, figures, 0).write_live(title);
}

}  // namespace skein::questions
