#include "questions/samples/figures.hpp"

#include <algorithm>
#include <utility>

#include "questions/shared/own_code.hpp"

namespace skein::questions {
namespace {

std::vector<LineRow> lines_of(const std::unordered_map<StackId, SampleCount>& by_stack,
                              const CallStacks& code) {
  std::map<std::tuple<std::string_view, std::string_view, uint32_t>, SampleCount> by_line;
  for (const auto& [stack, count] : by_stack) {
    const Frame* frame = own_line_of(code, stack);
    if (frame != nullptr) by_line[{frame->function, frame->file, frame->line}] += count;
  }
  std::vector<LineRow> rows;
  rows.reserve(by_line.size());
  for (const auto& [place, count] : by_line) {
    const auto& [function, file, line] = place;
    rows.push_back({std::string(function), std::string(file), line, count});
  }
  std::ranges::stable_sort(rows, std::greater(), [](const LineRow& row) { return row.own.time; });
  return rows;
}

}  // namespace

SampledThreadRow& SampleFiguresBuilder::row_of(const auto& event) {
  SampledThreadRow& row = threads_[{event.process, event.tid}];
  if (row.name != event.thread_name && !event.thread_name.empty()) row.name = event.thread_name;
  return row;
}

void SampleFiguresBuilder::add(const Parcel& parcel) {
  for (const CpuWait& wait : parcel.cpu_waits) {
    SampledThreadRow& row = row_of(wait);
    (wait.preempted ? row.preempted : row.blocked) += wait.duration;
    row.switches += wait.switches;
  }
  for (const CpuSample& sample : parcel.cpu_samples) {
    SampledThreadRow& row = row_of(sample);
    row.running += {sample.count, sample.period};
    row.cycles += sample.cycles;
    row.instructions += sample.instructions;
    row.cache_misses += sample.cache_misses;
    if (sample.count == 0) {
      add_to(unsampled_, sample.period);
    } else {
      by_stack_[sample.stack] += {sample.count, sample.period};
    }
  }
}

SampleFigures SampleFiguresBuilder::finish(const Catalog& catalog) const {
  struct Function {
    FunctionRow row;
    const SampleCount* last_counted = nullptr;
  };
  SampleFigures figures = {.unsampled = unsampled_, .lines = lines_of(by_stack_, catalog.code)};
  std::map<std::pair<std::string_view, std::string_view>, Function> by_name;
  std::unordered_map<const Frame*, Function*> by_frame;
  for (const auto& [stack, count] : by_stack_) {
    figures.all += count;
    CallStacks::Frames frames = catalog.code.frames_of(stack);
    if (frames.back()->function == unknown_callers) {
      figures.cut_short += count.samples;
      if (frames.size() > 1) frames.pop_back();
    }
    for (const Frame*& frame : frames) {
      Function*& function = by_frame[frame];
      if (function == nullptr)
        function = &by_name[{frame->function, catalog.code.module_of(*frame)}];
      if (&frame == frames.data()) function->row.self += count;
      if (std::exchange(function->last_counted, &count) != &count) function->row.total += count;
    }
  }
  for (auto& [key, function] : by_name) {
    FunctionRow& row = figures.functions.emplace_back(std::move(function.row));
    std::tie(row.name, row.module) = key;
  }
  std::ranges::stable_sort(figures.functions, std::greater(), [](const FunctionRow& row) {
    return std::pair(row.self.time, row.total.time);
  });

  for (const auto& [key, thread] : threads_) {
    SampledThreadRow& row = figures.threads.emplace_back(thread);
    row.pid = catalog.processes.at(key.first).pid;
    row.tid = key.second;
  }
  std::ranges::stable_sort(figures.threads, std::greater(),
                           [](const SampledThreadRow& row) { return row.running.time; });
  return figures;
}

}  // namespace skein::questions
