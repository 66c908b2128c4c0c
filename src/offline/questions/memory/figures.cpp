#include "questions/memory/figures.hpp"

#include <bit>
#include <cstring>
#include <numeric>
#include <set>

#include "model/memory_words.hpp"
#include "model/values.hpp"

namespace skein::questions {
namespace {

struct StackUse {
  std::string_view pool;
  StackId stack;
  MemoryUse use;
};

std::array<double, 6> figures_of(const MemoryUse& use) {
  return {static_cast<double>(use.peak),
          static_cast<double>(use.live),
          static_cast<double>(use.allocated),
          use.blocks,
          use.temporary_blocks,
          static_cast<double>(use.at_failure)};
}

void sort_by_share(auto& rows, const MemoryUse& total) {
  const auto share_of = [whole = figures_of(total)](const auto& row) {
    const auto part = figures_of(row.use);
    double largest = 0;
    for (size_t i = 0; i < part.size(); ++i)
      largest = std::max(largest, part[i] / std::max(whole[i], 1.0));
    return std::pair(largest, row.use.allocated);
  };
  std::ranges::stable_sort(rows, std::greater(), share_of);
}

bool is_runtime(const Frame& frame, std::string_view module) {
  const std::string_view name =
      std::string_view(frame.function).substr(0, frame.function.find_first_of("<("));
  const std::string_view scoped = name.substr(name.rfind(' ') + 1);  // without a template's result
  return wraps_malloc(scoped) || scoped.starts_with("std::") || scoped.starts_with("__gnu_cxx::") ||
         frame.file.find("/include/c++/") != std::string::npos || module.starts_with("libc.so") ||
         module.starts_with("libstdc++.so") || module.starts_with("libc++.so") ||
         module.starts_with("ld-linux");
}

// In a stack with Python's frames, all inside the program's own line counts as its runtime. Null
// for any other stack.
const Frame* python_line_of(const CallStacks& code, StackId stack,
                            const CallStacks::Frames& frames) {
  const bool has_python = std::ranges::count(frames, Language::python, &Frame::language) > 0;
  return has_python ? own_frame_of(code, stack) : nullptr;
}

std::string_view allocating_function(const CallStacks& code, StackId stack,
                                     const CallStacks::Frames& frames) {
  if (const Frame* line = python_line_of(code, stack, frames)) return line->function;
  const auto own = std::ranges::find_if(frames, [&](const Frame* frame) {
    return frame->module != 0 && frame->function != "_start" &&
           !is_runtime(*frame, code.module_of(*frame));
  });
  return (own == frames.end() ? frames[0] : *own)->function;
}

// Stacks that read the same are one: each process has keys of its own, and a compiler may make
// several calls of one line.
size_t hash_of_text(const CallStacks::Frames& frames) {
  size_t hash = 0;
  for (const Frame* frame : frames)
    hash = (std::rotl(hash, 7) ^ std::hash<std::string>()(frame->function)) * 31 + frame->line;
  return hash;
}

ByName<MemoryUse> merge_stacks(std::string_view pool,
                               const std::unordered_map<StackId, MemoryUse>& by_stack,
                               const CallStacks& code, std::vector<StackUse>& all) {
  ByName<MemoryUse> by_function;
  std::map<size_t, StackUse> merged;
  for (const auto& [stack, use] : by_stack) {
    if (stack == StackId{}) continue;
    const CallStacks::Frames frames = code.allocating_frames_of(stack);
    merged.try_emplace(hash_of_text(frames), StackUse{pool, stack}).first->second.use += use;
    by_function[allocating_function(code, stack, frames)] += use;
  }
  for (const auto& [hash, each] : merged) all.push_back(each);
  return by_function;
}

std::vector<StackRow> largest_stacks(const std::vector<StackUse>& all, const CallStacks& code) {
  std::vector<size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  const auto top =
      std::span(order).first(std::min(order.size(), MemoryFigures::stacks_per_ranking));
  std::set<size_t> chosen;
  for (size_t figure = 0; figure < figures_of({}).size(); ++figure) {
    const auto size_of = [&](size_t i) { return std::pair(figures_of(all[i].use)[figure], i); };
    std::ranges::partial_sort(order, order.begin() + std::ssize(top), std::greater(), size_of);
    std::ranges::copy_if(top, std::inserter(chosen, chosen.end()),
                         [&](size_t i) { return size_of(i).first > 0; });
  }
  std::vector<StackRow> rows;
  for (const size_t i : chosen) {
    StackRow& row = rows.emplace_back(StackRow{std::string(all[i].pool), {}, all[i].use});
    const CallStacks::Frames frames = code.allocating_frames_of(all[i].stack);
    const Frame* line_to_come = python_line_of(code, all[i].stack, frames);
    for (const Frame* frame : frames) {
      if (frame == line_to_come) line_to_come = nullptr;
      const std::string_view module = code.module_of(*frame);
      row.frames.push_back(
          {*frame, std::string(module), line_to_come != nullptr || is_runtime(*frame, module)});
    }
  }
  return rows;
}

void append_rows(const std::string& pool, ByName<MemoryUse>& groups, std::vector<MemoryRow>& rows) {
  const auto first = std::ssize(rows);
  for (const auto& [name, use] : groups) rows.push_back({pool, std::string(name), use});
  std::ranges::sort(rows.begin() + first, rows.end(), {}, &MemoryRow::name);
}

}  // namespace

MemoryUse use_of(const MemoryBlock& block) {
  MemoryUse use = {.peak = block.is_at_peak ? block.weight : 0};
  if (!block.is_new) return {.peak = use.peak, .older = use.peak};
  use.allocated = block.weight;
  use.blocks = block.count();
  if (block.is_temporary) use.temporary_blocks = use.blocks;
  if (!block.freed) std::tie(use.live, use.live_blocks) = std::tie(use.allocated, use.blocks);
  if (block.is_leaked)
    std::tie(use.leaked, use.leaked_blocks) = std::tie(use.allocated, use.blocks);
  return use;
}

std::string_view allocating_function(const CallStacks& code, StackId stack) {
  return allocating_function(code, stack, code.allocating_frames_of(stack));
}

bool wraps_malloc(std::string_view name) {
  constexpr std::array marks = {"malloc", "Malloc", "calloc", "Calloc", "realloc", "Realloc"};
  return std::ranges::any_of(marks, [&](const char* mark) {
    const size_t at = name.find(mark);
    return at != std::string_view::npos && !name.substr(at + std::strlen(mark)).starts_with("at");
  });
}

MemoryUse& MemoryUse::operator+=(const MemoryUse& other) {
  peak += other.peak;
  leaked += other.leaked;
  allocated += other.allocated;
  blocks += other.blocks;
  leaked_blocks += other.leaked_blocks;
  temporary_blocks += other.temporary_blocks;
  live += other.live;
  live_blocks += other.live_blocks;
  older += other.older;
  at_failure += other.at_failure;
  return *this;
}

MemoryFiguresBuilder::Pool& MemoryFiguresBuilder::pool_named(std::string_view name) {
  const auto known = pools_.find(name);
  return known != pools_.end() ? known->second : pools_[std::string(name)];
}

void MemoryFiguresBuilder::add_failure(const Mark& mark, Key process) {
  constexpr size_t most_pools = 1000;
  const std::string pool = text_of(mark.args, "pool");
  if (pool.empty() || pools_.size() >= most_pools) return;
  const auto bytes = [&](std::string_view key) {
    return static_cast<uint64_t>(std::max<int64_t>(integer_of(mark.args, key).value_or(0), 0));
  };
  ShortageRow& row = pool_named(pool).failures[process];
  if (++row.count > 1) return;
  row = {pool,
         process,
         mark.time,
         1,
         bytes("bytes"),
         0,
         bytes("reserved"),
         bytes("free"),
         {std::string(mark.site.function), std::string(mark.site.file), mark.site.line}};
}

void MemoryFiguresBuilder::add(const Parcel& parcel, const Catalog& catalog) {
  for (const Mark& mark : parcel.marks) {
    if (mark.site.name == out_of_memory_mark)
      add_failure(mark, catalog.threads.at(mark.thread).process);
  }
  for (const PoolPeak& peak : parcel.peaks) {
    const Process& process = catalog.processes.at(peak.process);
    pool_named(peak.pool).by_process[peak.process] = {std::string(peak.pool), process.pid,
                                                      process.name, peak.time};
  }
  for (const MemoryBlock& block : parcel.blocks) {
    MemoryUse use = use_of(block);
    Pool& pool = pool_named(block.pool);
    const Key process = catalog.threads.at(block.thread).process;
    if (const auto failure = pool.failures.find(process); failure != pool.failures.end()) {
      const Nanos time = failure->second.time;
      if (block.allocated <= time && block.freed.value_or(time_limit) > time)
        use.at_failure = block.weight;
      failure->second.live += use.at_failure;
    }
    pool.add(process, block, use);
  }
}

void MemoryFiguresBuilder::add(const MemoryBlock& like, const MemoryUse& use,
                               const Catalog& catalog) {
  const Process& process = catalog.process_of(like.thread);
  Pool& pool = pool_named(like.pool);
  pool.by_process.try_emplace(process.key,
                              PoolRow{std::string(like.pool), process.pid, process.name});
  pool.add(process.key, like, use);
}

void MemoryFiguresBuilder::Pool::add(Key process, const MemoryBlock& block, const MemoryUse& use) {
  PoolRow& row = by_process[process];
  row.use += use;
  row.is_sampled |= block.weight != block.bytes;
  by_stack[block.stack] += use;
  by_zone[block.zone.empty() ? "(no zone)" : block.zone] += use;
}

MemoryFigures MemoryFiguresBuilder::finish(const Catalog& catalog) {
  MemoryFigures figures;
  MemoryUse total;
  std::vector<StackUse> stacks;
  for (auto& [name, pool] : pools_) {
    for (const auto& [process, row] : pool.by_process) {
      total += row.use;
      if (row.use.blocks > 0 || row.use.peak > 0) figures.pools.push_back(row);
    }
    for (const auto& [process, row] : pool.failures) figures.failures.push_back(row);
    append_rows(name, pool.by_zone, figures.zones);
    ByName<MemoryUse> by_function = merge_stacks(name, pool.by_stack, catalog.code, stacks);
    append_rows(name, by_function, figures.functions);
  }
  if (std::ranges::all_of(figures.zones,
                          [](const MemoryRow& row) { return row.name == "(no zone)"; }))
    figures.zones.clear();
  figures.stacks = largest_stacks(stacks, catalog.code);

  std::ranges::sort(figures.pools, [](const PoolRow& a, const PoolRow& b) {
    return std::tie(b.use.peak, a.pool, a.pid) < std::tie(a.use.peak, b.pool, b.pid);
  });
  sort_by_share(figures.functions, total);
  sort_by_share(figures.zones, total);
  sort_by_share(figures.stacks, total);
  return figures;
}

}  // namespace skein::questions
