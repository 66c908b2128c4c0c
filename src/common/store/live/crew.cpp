#include "store/live/crew.hpp"

#include <algorithm>
#include <atomic>

#include "store/live/thread_run.hpp"

namespace skein::store {

void Crew::catch_up(LiveDecoder& decoder, const LiveView& view, const TickMap& clock) {
  // Threads wake the collector after 32, so one that keeps up never finds twice as many.
  constexpr size_t chunks_for_a_member = 32;
  if (std::min(most_, view.sealed_chunks / chunks_for_a_member) < 2) return;

  std::vector<Job> jobs;
  size_t backlog = 0;
  for (const ThreadView& thread : view.threads) {
    const ThreadContext context = decoder.context_for(thread, clock);
    const std::span<const ChunkView> chunks = chunks_to_decode(thread, context.state.at);
    if (context.process.gone_by || context.state.at.finished || chunks.size() < 2) continue;
    jobs.push_back({&thread, context, chunks.size()});
    backlog += chunks.size();
  }
  const size_t size = std::min({most_, jobs.size(), backlog / chunks_for_a_member});
  if (size < 2) return;
  std::vector<const Job*> longest_first;
  longest_first.reserve(jobs.size());
  for (const Job& job : jobs) longest_first.push_back(&job);
  std::ranges::stable_sort(longest_first, std::greater(), &Job::chunks);

  while (members_.size() < size) members_.emplace_back(sites_);
  std::atomic<size_t> next = 0;
  // Each call starts one member and waits for it, so all have ended however any of them ends.
  const std::function<void(size_t)> work_with = [&](size_t others) {
    Member& member = members_[others];
    const auto job = [&] { work(member, longest_first, next); };
    if (others == 0) return job();
    member.worker.share(job, [&] { work_with(others - 1); });
  };
  try {
    work_with(size - 1);
  } catch (const std::system_error&) {
    most_ = 1;  // there are no more threads to be had, and the decoder does what is left
  }

  for (const Job& job : jobs) {
    ProcessTable::Entry& entry = job.context.process;
    entry.process.end = std::max(entry.process.end, job.context.state.at.time);
    entry.changed = true;
  }
}

void Crew::work(Member& member, std::span<const Job* const> jobs, std::atomic<size_t>& next) const {
  member.processes.clear();
  for (size_t number = 0; (number = next++) < jobs.size();) {
    const auto& [view, shared, chunks] = *jobs[number];
    ProcessTable::Entry& process =
        member.processes.try_emplace(shared.process.process.key, shared.process).first->second;
    const ThreadContext context = {
        shared.state, process, shared.processes, member.builder, member.zones, shared.clock, true};
    decode_run(context, *view, [&] { flush(member); });
    close_run(context, *view);
    if (member.builder.is_full()) flush(member);
  }
  if (!member.builder.empty()) flush(member);
}

void Crew::flush(Member& member) const {
  ParcelBuilder& builder = member.builder;
  member.zones.apply_names();
  for (auto& [key, entry] : member.processes) {
    if (std::exchange(entry.changed, false)) builder.parcel.processes.push_back(entry.process);
  }
  builder.parcel.findings = builder.findings.all();
  store_(builder, member.encoder);
  builder.clear();
}

}  // namespace skein::store
