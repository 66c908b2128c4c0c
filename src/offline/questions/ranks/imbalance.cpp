#include "questions/ranks/imbalance.hpp"

#include <set>

#include "model/sums.hpp"
#include "model/vocabulary.hpp"

namespace skein::questions {
namespace {

// Such as "Allreduce". Empty for a function that is not MPI's.
std::string_view mpi_call_of(const Frame& frame) {
  for (const std::string_view prefix : {"MPI_", "PMPI_"}) {
    if (frame.function.starts_with(prefix))
      return std::string_view(frame.function).substr(prefix.size());
  }
  return {};
}

std::string_view mpi_call_in(const CallStacks& code, StackId stack) {
  std::string_view outermost;
  for (const Frame* frame : code.frames_of(stack)) {
    if (!mpi_call_of(*frame).empty()) outermost = mpi_call_of(*frame);
  }
  return outermost;
}

// A function's time with all that it calls, in the late process less that in the others.
struct Excess {
  Nanos time = 0;
  size_t depth = 0;
  std::map<const Frame*, Nanos> by_frame;  // in the late process
};

void add_own_frames(std::map<std::string_view, Excess>& functions, const CallStacks& code,
                    StackId stack, Nanos time) {
  const CallStacks::Frames frames = code.frames_of(stack);
  const Frame* own = own_frame_of(code, stack);
  std::set<std::string_view> seen;
  for (auto frame = std::ranges::find(frames, own); frame != frames.end(); ++frame) {
    if ((*frame)->language != own->language || !seen.insert((*frame)->function).second) continue;
    Excess& excess = functions[(*frame)->function];
    add_to(excess.time, time);
    if (time <= 0) continue;
    excess.depth = std::max<size_t>(excess.depth, frames.end() - frame);
    add_to(excess.by_frame[*frame], time);
  }
}

}  // namespace

ImbalanceBuilder::ImbalanceBuilder(const Catalog& catalog) : catalog_(catalog) {
  uses_mpi_ = catalog.processes.size() > 1 &&
              std::any_of(catalog.code.frames.begin(), catalog.code.frames.end(),
                          [](const Frame& frame) { return !mpi_call_of(frame).empty(); });
}

void ImbalanceBuilder::add(const Parcel& parcel) {
  if (!uses_mpi_) return;
  const auto add_time = [&](const auto& event, Nanos time) {
    if (event.stack != StackId{} && event.tid == catalog_.processes.at(event.process).pid)
      add_to(times_[event.process][event.stack], time);
  };
  for (const CpuSample& sample : parcel.cpu_samples) add_time(sample, sample.period);
  for (const CpuWait& wait : parcel.cpu_waits) {
    if (!wait.preempted) add_time(wait, wait.duration);
  }
}

// A late process may never be caught in MPI, so the siblings of one that is count too.
std::vector<const Process*> ImbalanceBuilder::members(const std::map<Key, Nanos>& in_mpi) const {
  const auto family = [](const Process& process) {
    return std::pair<std::string_view, int64_t>(process.name, process.parent_pid);
  };
  std::set<std::pair<std::string_view, int64_t>> families;
  for (const auto& [key, time] : in_mpi) families.insert(family(catalog_.processes.at(key)));
  std::vector<const Process*> job;
  TimeRange common = {-time_limit, time_limit};
  for (const Process& process : catalog_.processes) {
    if (!times_.contains(process.key) || !families.contains(family(process))) continue;
    job.push_back(&process);
    common = {std::max(common.start, process.start), std::min(common.end, process.end)};
  }
  // Those of several jobs, one after another, do not wait for each other.
  if (common.start >= common.end) job.clear();
  return job;
}

Imbalance ImbalanceBuilder::finish() const {
  std::map<Key, Nanos> in_mpi;
  std::map<Key, Nanos> elsewhere;
  for (const auto& [process, stacks] : times_) {
    for (const auto& [stack, time] : stacks) {
      const std::string_view call = mpi_call_in(catalog_.code, stack);
      add_to(call.empty() ? elsewhere[process] : in_mpi[process],
             call.starts_with("Init") ? 0 : time);
    }
  }
  std::vector<const Process*> job = members(in_mpi);
  if (job.size() < 2) return {};
  // Without perf events a rank that spins in MPI has no stack, so its time elsewhere must decide.
  std::ranges::stable_sort(job, {}, [&](const Process* process) {
    return in_mpi[process->key] - elsewhere[process->key];
  });
  Imbalance result;
  for (const Process* process : job) {
    result.processes.push_back(
        {process->pid, rank_of(*process), in_mpi[process->key], elsewhere[process->key]});
  }
  // It must also do more than the others. If it was merely kept from running, its code is not why.
  const MpiProcessRow& late = result.processes[0];
  const MpiProcessRow& usual = result.processes[job.size() / 2];
  const Nanos lead = std::min(usual.in_mpi - late.in_mpi, late.elsewhere - usual.elsewhere);
  if (lead > 0 && lead >= usual.in_mpi / 10 + usual.elsewhere / 10) result.lead = lead;
  // The place also serves a straggler that only the collectives show.
  const Nanos excess = result.lead > 0 ? lead : late.elsewhere - usual.elsewhere;
  if (excess > 0 && excess >= usual.elsewhere / 10) result.place = place_of_excess(job, excess);
  return result;
}

// The innermost function that holds most of the excess.
CodeLine ImbalanceBuilder::place_of_excess(std::span<const Process* const> job, Nanos lead) const {
  std::map<std::string_view, Excess> functions;
  for (const Process* process : job) {
    for (const auto& [stack, time] : times_.at(process->key)) {
      if (!mpi_call_in(catalog_.code, stack).empty()) continue;
      add_own_frames(functions, catalog_.code, stack,
                     process == job[0] ? time : -time / (std::ssize(job) - 1));
    }
  }
  const Excess* best = nullptr;
  for (const auto& [name, excess] : functions) {
    if (excess.time > lead / 2 && (best == nullptr || excess.depth > best->depth)) best = &excess;
  }
  if (best == nullptr) return {};
  const auto weight = [](const auto& each) { return std::pair(each.second, each.first->line); };
  const Frame& frame = *std::ranges::max_element(best->by_frame, {}, weight)->first;
  return {frame.function, frame.file, frame.line};
}

}  // namespace skein::questions
