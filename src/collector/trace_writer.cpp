#include "collector/trace_writer.hpp"

#include <algorithm>
#include <utility>

namespace skein::collector {

void TraceWriter::write(store::Draft& draft, std::string block) {
  summary_.threads += std::count_if(draft.checkpoints.begin(), draft.checkpoints.end(),
                                    [](const auto& checkpoint) { return checkpoint.finished; });
  const TraceInfo& info = draft.parcel.info.at(0);
  try {
    if (!discards_.empty()) block.insert(0, encode_account(info));
    file_.append(block, info.end);
  } catch (const Error& error) {
    discards_.add(draft.unpack_zones());
    return note_failure(error, info);
  }
  if (!discards_.empty()) count_stored(discards_.account());
  discards_.note_stored(draft.parcel);
  summary_.zones += draft.new_zones;
  count_stored(draft.parcel);
}

bool TraceWriter::write_ending(const TraceInfo& info) {
  summary_.duration = info.end - info.start;
  count_stored(discards_.account());
  try {
    file_.append_ending(encode_account(info));
    return true;
  } catch (const Error& error) {
    summary_.findings.add("not_stored", 1, error.what());
    return false;
  }
}

std::string TraceWriter::ending_for_copy(Parcel extra, const TraceInfo& info) {
  extra.info = {info};
  extra.info[0].state = TraceState::open;
  return encoder_.encode(extra) + encode_account(info);
}

Summary TraceWriter::summary() const {
  Summary summary = summary_;
  summary.bytes = file_.size();
  return summary;
}

std::string TraceWriter::encode_account(const TraceInfo& info) {
  Parcel account = discards_.account();
  account.info = {info};
  return encoder_.encode(account);
}

// At once, so that the trace tells of it even if the collector is killed.
void TraceWriter::note_failure(const Error& error, const TraceInfo& info) {
  if (std::exchange(failed_before_, true)) return;
  Parcel note;
  note.info = {info};
  note.findings = {{"not_stored", 1, std::string("Events were discarded: ") + error.what() + "."}};
  count_stored(note);
  try {
    file_.append_ending(encoder_.encode(note));
  } catch (const Error&) {
    discards_.add(note);
  }
}

void TraceWriter::count_stored(const Parcel& parcel) {
  summary_.zones += parcel.async_zones.size();
  summary_.other_events += parcel.marks.size() + parcel.counters.size() -
                           std::ranges::count(parcel.counters, 0, &CounterSample::thread);
  summary_.allocator_calls += parcel.allocations.size();
  summary_.samples +=
      parcel.cpu_samples.size() - std::ranges::count(parcel.cpu_samples, 0U, &CpuSample::count);
  for (const CpuWait& wait : parcel.cpu_waits) summary_.waits += wait.preempted ? 0 : wait.switches;
  summary_.requests +=
      std::ranges::count(parcel.request_activities, ActivityKind::release, &RequestActivity::kind);
  summary_.gpu_ops += parcel.gpu_ops.size();
  const uint64_t gpu_zones =
      std::ranges::count(parcel.gpu_ranges, GpuRangeKind::zone, &GpuRange::kind);
  summary_.gpu_zones += gpu_zones;
  summary_.other_events += gpu_zones;
  for (const Gap& gap : parcel.gaps) summary_.dropped += gap.events;
  for (const Finding& finding : parcel.findings) summary_.findings.add(finding);
}

}  // namespace skein::collector
