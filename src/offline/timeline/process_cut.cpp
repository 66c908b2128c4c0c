#include "timeline/process_cut.hpp"

#include "base/error.hpp"
#include "base/tuple.hpp"

namespace skein::timeline {

ProcessCut::ProcessCut(const Catalog& catalog, const Selection& selection) : catalog_(catalog) {
  for (const Process& process : catalog.processes) {
    if (selection.has(process)) kept_.insert(process.key);
  }
  if (kept_.empty())
    throw Error("no process matches --process or --rank",
                "`skein sql TRACE -q 'select * from processes'` lists them");
}

bool ProcessCut::keeps(const auto& event) const {
  if constexpr (requires { event.thread; }) {
    if (event.thread != 0) return has_thread(event.thread);
  }
  if constexpr (requires { event.process; }) return kept_.contains(event.process);
  if constexpr (requires { event.queue; })
    return kept_.contains(catalog_.queues.at(event.queue).process);
  if constexpr (requires { event.from; }) {
    return (event.from.thread == 0 || has_thread(event.from.thread)) &&
           (event.to.thread == 0 || has_thread(event.to.thread));
  }
  return true;
}

void ProcessCut::cut(Parcel& parcel) const {
  auto kept_end = parcel.zones.begin();
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    if (!has_thread(thread)) return;
    for (const Zone& zone : zones) *kept_end++ = zone;
  });
  parcel.zones.erase(kept_end, parcel.zones.end());
  std::erase_if(parcel.runs, [&](const ZoneRun& run) { return !has_thread(run.thread); });

  std::unordered_set<EventId> gone;
  const auto erase = [&](auto& table) {
    std::erase_if(table, [&](const auto& event) {
      if (keeps(event)) return false;
      if constexpr (requires { event.id; }) gone.insert(event.id);
      return true;
    });
  };
  for_each(Parcel::tables(parcel), erase);
  for_each(std::tie(parcel.request_arrows, parcel.peaks, parcel.blocks), erase);
  std::erase_if(parcel.request_activities,
                [&](const auto& each) { return gone.contains(each.request_id); });
  std::erase_if(parcel.batch_members,
                [&](const auto& each) { return gone.contains(each.batch_id); });
}

}  // namespace skein::timeline
