#include "tables/portion.hpp"

namespace skein::tables {
namespace {

constexpr size_t most_rows = 4096;
// Each stack is a row for each of its frames.
constexpr size_t most_stacks = 256;
// Zones of one thread lie close together in id and time, which lets a search pass over their
// portion. Only short runs share one, so that there are not nearly as many portions as zones.
constexpr size_t shortest_alone = 256;

void divide_zones(const Parcel& parcel, std::vector<Portion>& portions) {
  size_t first = 0;
  for (const ZoneRun& run : parcel.runs) {
    for (size_t done = 0; done < run.count;) {
      const size_t count = std::min(run.count - done, most_rows);
      if (first == 0 || done > 0 || count >= shortest_alone ||
          portions.back().count >= shortest_alone)
        portions.push_back({&parcel, kind_of<Zone>(), first, 0, parcel.sites, {}, done > 0});
      portions.back().runs.push_back({run.thread, static_cast<uint32_t>(count)});
      portions.back().count += count;
      done += count;
      first += count;
    }
  }
}

}  // namespace

Portion whole_portion(const Parcel& parcel, size_t kind) {
  Portion portion = {&parcel, kind, 0, 0, parcel.sites};
  Parcel::with_kind(parcel, kind, [&](const auto& rows) { portion.count = rows.size(); });
  if (kind == kind_of<Zone>()) portion.runs = parcel.runs;
  return portion;
}

std::vector<Portion> portions_of(const Parcel& parcel) {
  std::vector<Portion> portions;
  if (!parcel.zones.empty()) portions.push_back(whole_portion(parcel, kind_of<Site>()));
  divide_zones(parcel, portions);
  for (size_t kind = 0; kind < kind_count; ++kind) {
    if (kind == kind_of<Site>() || kind == kind_of<Zone>()) continue;
    const size_t count = whole_portion(parcel, kind).count;
    const size_t step = kind == kind_of<Stack>() ? most_stacks : most_rows;
    for (size_t first = 0; first < count; first += step)
      portions.push_back({&parcel, kind, first, std::min(step, count - first)});
  }
  return portions;
}

void PortionSink::begin(const Catalog& catalog) {
  open(catalog);
  Parcel entities;
  entities.info = {catalog.info};
  entities.processes.assign(catalog.processes.begin(), catalog.processes.end());
  entities.threads.assign(catalog.threads.begin(), catalog.threads.end());
  entities.devices.assign(catalog.devices.begin(), catalog.devices.end());
  for (const Thread& thread : catalog.threads) sampled_threads_.leave_out(thread);
  take(entities);
}

void PortionSink::write(const Parcel& parcel) {
  for (const Allocation& call : parcel.allocations) stacks_.insert(call.stack);
  for (const CpuSample& sample : parcel.cpu_samples) stacks_.insert(sample.stack);
  for (const CpuWait& wait : parcel.cpu_waits) stacks_.insert(wait.stack);
  for (const GpuOp& op : parcel.gpu_ops) stacks_.insert(op.stack);
  sampled_threads_.note(parcel);
  take(parcel);
}

void PortionSink::finish(Findings& findings) {
  Parcel last;
  last.findings = findings.all();
  last.threads = sampled_threads_.rows();
  stacks_.erase(StackId{});
  for (const StackId stack : stacks_) last.stacks.push_back({static_cast<Key>(stack)});
  std::ranges::sort(last.stacks, {},
                    [](const Stack& stack) { return static_cast<int64_t>(stack.key); });
  take(last);
  close(findings);
}

}  // namespace skein::tables
