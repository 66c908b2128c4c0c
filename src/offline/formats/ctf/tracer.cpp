#include "formats/ctf/tracer.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/output.hpp"
#include "formats/ctf/metadata.hpp"

namespace skein::ctf {
namespace {

namespace fs = std::filesystem;

// All writers in a folder share its metadata, so theirs must be the same.
void prepare_folder(const std::string& folder, const std::string& metadata) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw file_error("write", folder, error.value());
  const std::string path = folder + "/metadata";
  if (!fs::exists(path, error)) {
    const std::unique_ptr<Output> output = open_output(path);
    output->write(metadata);
    output->commit();
  } else if (File::open(path, O_RDONLY).read_at(0, metadata.size() + 1) != metadata) {
    throw Error(in_quotes(folder) + " holds a CTF trace with other metadata",
                "name another folder");
  }
}

}  // namespace

void check_options(const WriteOptions& options) {
  if (options.packet_size < 128 || options.packet_size > uint64_t{16} << 20) {
    throw Error("a packet size of " + std::to_string(options.packet_size) + " bytes cannot be used",
                "choose one from 128 bytes to 16 MiB");
  }
  if (options.queue_size > 100'000) {
    throw Error("a queue size of " + std::to_string(options.queue_size) + " is too large",
                "choose at most 100,000 records");
  }
  const std::string& prefix = options.prefix;
  if (prefix.empty() || prefix[0] == '.' || prefix.find('/') != std::string::npos ||
      prefix.find('\0') != std::string::npos) {
    throw Error("the prefix " + in_quotes(prefix) + " cannot begin the name of a stream file",
                "choose one that has no slash and does not begin with a dot");
  }
}

Tracer::Tracer(const std::string& folder, const WriteOptions& options, Nanos origin,
               Nanos unix_offset)
    : streams_(folder, options.prefix,
               {options.packet_size, static_cast<uint32_t>(mix(0, options.prefix))},
               options.queue_size),
      origin_(origin) {
  check_options(options);
  prepare_folder(folder, metadata_text(unix_offset + origin));
  streams_.remove_old_files();
  flush();
}

void Tracer::add_zone(const Slice& zone, Correlation launches) {
  write(Record<NestedZone>{{zone}, owner_of_thread(zone.thread), location_of(zone.site), launches},
        zone.start);
}

void Tracer::add_async(const AsyncZone& zone) {
  write(Record<AsyncZone>{zone, owner_of_thread(zone.thread), location_of(zone.site)}, zone.start);
}

void Tracer::add(const GpuOp& op, Correlation launch) {
  write(Record<GpuOp>{op, owner_of_queue(op.queue), 0, launch}, op.start);
}

void Tracer::add(const GpuRange& range, Correlation launch) {
  write(Record<GpuRange>{range, owner_of_queue(range.queue), 0, launch}, range.start);
}

void Tracer::add(const Mark& mark) {
  write(Record<Mark>{mark, owner_of_thread(mark.thread), location_of(mark.site)}, mark.time);
}

void Tracer::add(const CounterSample& sample) {
  const Owner owner = sample.process != 0 ? Owner{catalog.processes[sample.process].pid}
                                          : owner_of_thread(sample.thread);
  write(Record<CounterSample>{sample, owner}, sample.time);
}

void Tracer::add(const Allocation& call) {
  write(Record<Allocation>{call, owner_of_thread(call.thread)}, call.start);
}

void Tracer::add(const Link& link) {
  write(Link(link), std::max(link.from.start, origin_));
}

void Tracer::add(const Gap& gap) {
  write(Record<Gap>{gap, owner_of_thread(gap.thread)}, gap.start, gap.events);
}

Owner Tracer::owner_of_thread(Key thread) {
  if (thread == 0) return {};
  const Thread& own = catalog.threads[thread];
  return {catalog.processes[own.process].pid, own.tid};
}

Owner Tracer::owner_of_queue(Key queue) {
  const Queue& own = catalog.queues[queue];
  return {catalog.processes[own.process].pid, 0, catalog.devices[own.device].name, own.name};
}

uint32_t Tracer::location_of(const Site& site) {
  if (site.file.empty() && site.function.empty()) return 0;
  Location location = {0, site};
  const std::string_view key = encoder_.encode(location);
  if (const uint32_t* known = location_ids_.find(key)) return *known;
  if (location_ids_.is_full()) location_ids_.clear();
  location.id = location_ids_.add(key, static_cast<uint32_t>(locations_.size() + 1));
  locations_.add(0, encoder_.encode(location));
  return location.id;
}

void Tracer::flush() {
  streams_.flush();
  findings.add("lost_details", encoder_.take_left_out(),
               "An event in CTF has at most 65,535 arguments.");
  catalog.info.id_limit = std::max(catalog.info.id_limit, last_id() + 1);
  // Just ahead of the first event, so that a reader meets each entity before its use.
  const Nanos first = range_.empty() ? catalog.info.start : range_.start;
  const uint64_t time = std::max<Nanos>(first - origin_ - 1, 0);
  streams_.rewrite("entities", [&](Stream& stream) {
    const auto add_each = [&](const auto& entities) {
      for (auto entity : entities) stream.add({time, 0, encoder_.encode(entity)});
    };
    add_each(std::array{catalog.info});
    add_each(catalog.processes);
    add_each(catalog.threads);
    add_each(catalog.devices);
    add_each(catalog.queues);
    add_each(catalog.definitions);
    add_each(findings.all());
    locations_.read([&](SortKey /*key*/, std::string_view record) {
      stream.add({time, 0, record});
    });
  });
}

}  // namespace skein::ctf
