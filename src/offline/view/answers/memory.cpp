// Memory over time, and at one moment.
#include "questions/memory/section.hpp"
#include "render/json_page.hpp"
#include "view/answers/answers.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

void write_strata(render::Json& json, std::string_view key, const Strata& strata) {
  json.key(key).object([&] {
    json.key("names").array([&] {
      for (const std::string& name : strata.names) json.value(name);
    });
    json.key("moments").array([&] {
      for (const Nanos moment : strata.moments) json.value(moment);
    });
    json.key("levels").array([&] {
      for (const uint64_t level : strata.fullest) json.value(level);
    });
  });
}

// One amount of each balance, as if that were what is live. False if it comes to nothing.
bool write_amounts(render::Page& page, const std::string& title, const LedgerContents& ledger,
                   const std::vector<Balance>& balances, Amount Balance::*member,
                   const PoolHistory* only) {
  questions::MemoryFiguresBuilder builder;
  for (size_t i = 0; i < balances.size(); ++i) {
    const Origin& origin = ledger.origins[i];
    const auto [bytes, blocks] = balances[i].*member;
    const Key process = ledger.catalog.threads.at(origin.thread).process;
    if (bytes == 0 || (only != nullptr && (only->pool != origin.pool || only->process != process)))
      continue;
    builder.add(
        {.thread = origin.thread, .pool = origin.pool, .stack = origin.stack, .zone = origin.zone},
        {.allocated = bytes, .blocks = blocks, .live = bytes, .live_blocks = blocks},
        ledger.catalog);
  }
  const questions::MemoryFigures figures = builder.finish(ledger.catalog);
  questions::write_live_memory(page, title, figures);
  return !figures.pools.empty();
}

// What a process had when it ended is gone with it, but is what a user looks for at the end.
void write_end(render::Page& page, const Ledger& ledger, const PoolHistory* pool) {
  std::vector<Balance> balances = ledger.balances_at(all_time.end);
  for (Balance& balance : balances) {
    balance.never_freed.bytes -= balance.leaked.bytes;
    balance.never_freed.blocks -= balance.leaked.blocks;
  }
  const bool leaks =
      write_amounts(page, "Leaked", ledger.contents(), balances, &Balance::leaked, pool);
  const bool keeps = write_amounts(page, "Still live at the end", ledger.contents(), balances,
                                   &Balance::never_freed, pool);
  if (!leaks && !keeps) page.paragraph("All that was allocated has been freed.");
}

bool has_all_ended(const LedgerContents& ledger, Nanos time) {
  return std::ranges::all_of(ledger.origins, [&](const Origin& origin) {
    const Process& process = ledger.catalog.process_of(origin.thread);
    return process.ending != Ending::none && process.end - ledger.catalog.info.start <= time;
  });
}

}  // namespace

bool has_memory(const LaneFile& file) {
  Records records(file);
  return std::ranges::any_of(file.lanes_of(EventKind::counter), [&](const Lane* lane) {
    return records.name(lane->title).starts_with(live_bytes_prefix);
  });
}

std::string memory_json(const Asking& ask) {
  const LedgerContents none;
  const LedgerContents& ledger = has_memory(ask.file) ? ask.trace.ledger().contents() : none;
  render::Json json;
  json.object([&] {
    json.field("count", ledger.pool_count);
    json.rows("pools", ledger.pools, [&](const PoolHistory& pool) {
      const Process& process = ledger.catalog.processes.at(pool.process);
      json.field("name", pool.pool)
          .field("process", process.name)
          .field("pid", process.pid)
          .field("peak", pool.peak)
          .field("peakTime", pool.peak_time);
      write_strata(json, "function", pool.by_function);
      write_strata(json, "zone", pool.by_zone);
    });
  });
  return json.text();
}

std::string live_memory_json(const Asking& ask) {
  const Ledger& ledger = ask.trace.ledger();
  const LedgerContents& contents = ledger.contents();
  return render::json_page(0, [&](render::Page& page) {
    const PoolHistory* pool =
        ask.has("pool") ? &contents.pools.at(ask.number("pool", 0, std::ssize(contents.pools) - 1))
                        : nullptr;
    if (ask.text("at") == "peak") {
      write_amounts(page, "Live at the peak", contents, ledger.balances_at(all_time.end),
                    &Balance::at_peak, pool);
    } else if (ask.text("at") == "end" || has_all_ended(contents, ask.number("time"))) {
      write_end(page, ledger, pool);
    } else if (!write_amounts(page, "Live", contents, ledger.balances_at(ask.number("time")),
                              &Balance::live, pool)) {
      page.paragraph("Nothing is live.");
    }
  });
}

}  // namespace skein::view
