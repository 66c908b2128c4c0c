#include "collector/sampling/sampler.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include "base/error.hpp"
#include "live/clock.hpp"

namespace skein::collector {

Sampler::Sampler(const SampleOptions& options, const live::Gate& gate)
    : period_(options.period()),
      stop_signal_(eventfd(0, EFD_CLOEXEC), "an eventfd"),
      rings_(PerfRing::open_all(options)),
      tasks_(gate) {
  if (!stop_signal_.is_open()) throw Error("no descriptor is left", "raise `ulimit -n`");
  thread_ = std::thread([this] { keep_emptying(); });
}

Sampler::~Sampler() {
  eventfd_write(stop_signal_.descriptor(), 1);
  thread_.join();
}

void Sampler::keep_emptying() {
  std::vector<pollfd> watched = {{stop_signal_.descriptor(), POLLIN}};
  for (const PerfRing& ring : rings_) watched.push_back({ring.descriptor(), POLLIN});
  while (watched[0].revents == 0) {
    if (poll(watched.data(), watched.size(), -1) <= 0) continue;
    const std::scoped_lock lock(mutex_);
    empty_rings();
  }
}

// A thread moves among processors, so its records must be merged from all rings.
void Sampler::empty_rings() {
  const Nanos now = live::monotonic_ns();
  places_.clear();
  for (PerfRing& ring : rings_) ring.find_records(now, places_);
  std::ranges::stable_sort(places_, {}, &PerfRing::RecordAt::time);
  for (const auto& [time, ring, offset] : places_) {
    try {
      tasks_.take(ring->record_at(offset), time);
    } catch (const Malformed&) {
      ++tasks_.harvest.lost;
    }
  }
  for (PerfRing& ring : rings_) ring.release();
}

void Sampler::deliver(store::LiveDecoder& decoder, bool is_last) {
  std::unique_lock lock(mutex_);
  empty_rings();
  if (is_last) tasks_.end_waits(live::monotonic_ns());
  const Harvest harvest = std::exchange(tasks_.harvest, {});
  lock.unlock();

  store::ParcelBuilder& builder = decoder.builder();
  store::ProcessTable& processes = decoder.processes();
  for (const ModuleText& module : harvest.modules)
    builder.stacks.add_module(module.build_id, module.path);
  for (const Process& process : harvest.processes) processes.observe(process);

  std::span<const live::CodeAddress> frames = harvest.frames;
  for (const auto& [task, time, depth] : harvest.samples) {
    builder.parcel.cpu_samples.push_back({processes.observe(task.pid, time), task.tid,
                                          builder.parcel.keep(std::string_view(task.name)), time,
                                          period_, builder.stacks.add_stack(frames.first(depth))});
    frames = frames.subspan(depth);
    decoder.flush_if_full();
  }
  for (const auto& [task, start, end, preempted] : harvest.waits) {
    builder.parcel.cpu_waits.push_back({processes.observe(task.pid, end), task.tid,
                                        builder.parcel.keep(std::string_view(task.name)), start,
                                        end - start, preempted});
    decoder.flush_if_full();
  }
  builder.findings.add("samples_lost", harvest.lost,
                       "Samples or context switches came faster than they could be taken; lower "
                       "--sample-rate or --sample-stack, or raise `ulimit -l`.");
}

}  // namespace skein::collector
