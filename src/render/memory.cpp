#include "render/memory.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/units.hpp"

namespace skein::render {
namespace {

using analysis::FrameRow;
using analysis::MemoryRow;
using analysis::MemoryUse;
using analysis::PoolRow;
using analysis::StackRow;
using Kind = Table::Kind;

uint64_t whole(double count) {
  return static_cast<uint64_t>(std::min(std::round(count), 1e19));
}

std::vector<Table::Column> with_figures(std::vector<Table::Column> columns) {
  columns.insert(columns.end(), {{"peak"},
                                 {"leaked"},
                                 {"still live"},
                                 {"allocated", Kind::figure, 2},
                                 {"blocks", Kind::figure, 1},
                                 {"temporary", Kind::figure, 3}});
  return columns;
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
  return fmt::format("{} in {}", format_bytes(bytes), format_count(whole(blocks), "block"));
}

std::string live_text(const MemoryUse& use) {
  return bytes_in_blocks(use.live, use.live_blocks);
}

class MemoryPage {
 public:
  MemoryPage(Page& page, const analysis::MemoryFigures& figures, Nanos start)
      : page_(page), figures_(figures), start_(start) {
    for (const PoolRow& row : figures_.pools) {
      all_ += row.use;
      has_several_pools_ |= row.pool != figures_.pools[0].pool;
      has_several_processes_ |=
          row.pid != figures_.pools[0].pid || row.process != figures_.pools[0].process;
    }
  }

  void write() {
    pools();
    by_name("function", figures_.functions);
    by_name("zone", figures_.zones);
    stacks("Live at the peak", &MemoryUse::peak,
           [](const MemoryUse& use) { return format_bytes(use.peak); });
    stacks("Leaked", &MemoryUse::leaked,
           [](const MemoryUse& use) { return bytes_in_blocks(use.leaked, use.leaked_blocks); });
    if (may_be_freed_later()) stacks("Still live at the end", &MemoryUse::live, live_text);
    stacks("Allocated most often", &MemoryUse::blocks, [](const MemoryUse& use) {
      return fmt::format("{}, {} in all, {} temporary", format_count(whole(use.blocks), "block"),
                         format_bytes(use.allocated), format_count(whole(use.temporary_blocks)));
    });
  }

  void write_live() {
    if (figures_.pools.empty()) return page_.paragraph("Nothing is live.");
    live("pool", figures_.pools, [&](const PoolRow& row) {
      return has_several_processes_ ? fmt::format("{} of {} {}", row.pool, row.process, row.pid)
                                    : row.pool;
    });
    const auto name_of = [&](const MemoryRow& row) {
      return has_several_pools_ ? fmt::format("{} ({})", row.name, row.pool) : row.name;
    };
    live("function", figures_.functions, name_of);
    live("zone", figures_.zones, name_of);
    stacks("Live", &MemoryUse::live, live_text);
  }

 private:
  [[nodiscard]] bool may_be_freed_later() const { return all_.live > all_.leaked; }

  [[nodiscard]] Cells cells_of(Cells cells, const MemoryUse& use) const {
    const auto bytes = [](uint64_t size) { return size == 0 ? "-" : format_bytes(size); };
    const auto count = [](double blocks) {
      return blocks == 0 ? "-" : format_count(whole(blocks));
    };
    cells.insert(cells.end(), {bytes(use.peak),
                               may_be_freed_later() && all_.leaked == 0 ? "" : bytes(use.leaked),
                               may_be_freed_later() ? bytes(use.live) : "", bytes(use.allocated),
                               count(use.blocks), count(use.temporary_blocks)});
    return cells;
  }

  template <class Row>
  void live(const std::string& noun, std::vector<Row> rows, auto&& name_of) {
    std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return row.use.live; });
    page_.section(
        "Live, by " + noun, {{noun, Kind::name}, {"bytes"}, {"blocks"}}, rows,
        [&](const Row& row) -> Cells {
          return {name_of(row), format_bytes(row.use.live),
                  format_count(whole(row.use.live_blocks))};
        },
        [](const Row& row) { return Lead{.amount = static_cast<double>(row.use.live)}; });
  }

  void pools() {
    page_.section(
        "Memory",
        with_figures({{"pool", Kind::name},
                      {"process", Kind::name, 5},
                      {"pid"},
                      {"peak at", Kind::figure, 4}}),
        figures_.pools,
        [&](const PoolRow& row) {
          return cells_of({row.pool + (row.is_sampled ? " (estimated)" : ""),
                           has_several_processes_ ? row.process : "",
                           has_several_processes_ ? std::to_string(row.pid) : "",
                           format_duration(row.peak_time - start_)},
                          row.use);
        },
        [](const PoolRow& row) { return lead_to(row.peak_time, 0); });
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

  void by_name(const std::string& noun, const std::vector<MemoryRow>& rows) {
    page_.section(
        "Memory by " + noun, with_figures({{noun, Kind::name}, {"pool", Kind::name}}), rows,
        [&](const MemoryRow& row) {
          return cells_of({row.name, has_several_pools_ ? row.pool : ""}, row.use);
        },
        [](const MemoryRow& row) { return Lead{.amount = static_cast<double>(row.use.peak)}; });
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
  const analysis::MemoryFigures& figures_;
  Nanos start_;
  MemoryUse all_;
  bool has_several_pools_ = false;
  bool has_several_processes_ = false;
};

void write_use(Json& json, const MemoryUse& use) {
  json.field("peak_bytes", use.peak)
      .field("leaked_bytes", use.leaked)
      .field("allocated_bytes", use.allocated)
      .field("blocks", whole(use.blocks))
      .field("leaked_blocks", whole(use.leaked_blocks))
      .field("temporary_blocks", whole(use.temporary_blocks))
      .field("live_bytes", use.live)
      .field("live_blocks", whole(use.live_blocks))
      .field("older_bytes", use.older);
}

}  // namespace

void write_memory(Page& page, const analysis::Report& report) {
  MemoryPage(page, report.memory, report.info.start).write();
}

void write_live_memory(Page& page, const analysis::MemoryFigures& figures) {
  MemoryPage(page, figures, 0).write_live();
}

void write_memory(Json& json, const analysis::Report& report) {
  json.rows("memory_pools", report.memory.pools, [&](const PoolRow& row) {
    json.field("pool", row.pool)
        .field("pid", row.pid)
        .field("process", row.process)
        .field("sampled", row.is_sampled);
    write_use(json.field("peak_ns", row.peak_time - report.info.start), row.use);
  });
  const auto named = [&](const MemoryRow& row) {
    write_use(json.field("pool", row.pool).field("name", row.name), row.use);
  };
  json.rows("memory_functions", report.memory.functions, named);
  json.rows("memory_zones", report.memory.zones, named);
  json.rows("memory_stacks", report.memory.stacks, [&](const StackRow& row) {
    write_use(json.field("pool", row.pool), row.use);
    json.rows("frames", row.frames, [&](const FrameRow& each) {
      json.field("function", each.frame.function)
          .field("file", each.frame.file)
          .field("line", each.frame.line)
          .field("inlined", each.frame.inlined_into != 0)
          .field("module", each.module)
          .field("offset", each.frame.offset);
    });
  });
}

}  // namespace skein::render
