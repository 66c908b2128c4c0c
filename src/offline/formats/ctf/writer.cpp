#include "formats/ctf/writer.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/bytes.hpp"
#include "base/drafts.hpp"
#include "base/error.hpp"
#include "formats/ctf/metadata.hpp"
#include "formats/ctf/tracer.hpp"
#include "formats/request_zones.hpp"

namespace skein::ctf {
namespace {

namespace fs = std::filesystem;

std::string if_replaceable(const std::string& folder, const std::string& prefix) {
  std::error_code error;
  if (folder == "-" || (fs::exists(folder, error) && !fs::is_directory(folder, error)))
    throw Error("a CTF trace is a folder, and " + in_quotes(folder) + " is not",
                "give -o a new name");
  const bool has_metadata = fs::exists(folder + "/metadata", error);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string head =
        entry.is_regular_file() ? File::open(entry.path(), O_RDONLY).read_at(0, 4096) : "";
    if (has_metadata && (entry.path().filename() == "metadata"
                             ? is_own_metadata(head)
                             : entry.path().filename().native().starts_with(prefix + "_") &&
                                   head.starts_with(bytes_of(packet_magic))))
      continue;
    throw Error(in_quotes(folder) + " holds " + in_quotes(entry.path().filename().string()) +
                    ", which is not part of an earlier export",
                "give -o a new or empty folder");
  }
  return folder;
}

class Writer final : public Sink {
 public:
  Writer(const std::string& folder, WriteOptions options)
      : draft_(if_replaceable(folder, options.prefix)), options_(std::move(options)) {
    check_options(options_);
    options_.queue_size = 0;  // a parcel is in order, and far longer than any queue
  }

  [[nodiscard]] Wishes wishes() const override { return {.drops_stacks = true}; }

  void begin(const Catalog& catalog) override {
    const TraceInfo& info = catalog.info;
    tracer_.emplace(draft_.path(), options_, origin_of(info), info.unix_offset);
    tracer_->catalog = catalog;
    tracer_->write_in_background();
  }

  void write(const Parcel& parcel) override {
    locations_.clear();
    for (const Site& site : parcel.sites) locations_.push_back(tracer_->location_of(site));
    parcel.for_each_run([&](Key thread, auto zones) { write_zones(parcel, thread, zones); });
    for (const Mark& mark : parcel.marks) tracer_->add(mark);
    for (const CounterSample& sample : parcel.counters) tracer_->add(sample);
    for (const Allocation& call : parcel.allocations) tracer_->add(call);
    for (const Gap& gap : parcel.gaps) tracer_->add(gap);
    for (const AsyncZone& zone : parcel.async_zones) tracer_->add_async(zone);
    for_each_request_zone(parcel, [&](const AsyncZone& zone, const Request& /*request*/) {
      tracer_->add_async(zone);
    });
    for (const GpuRange& range : parcel.gpu_ranges) tracer_->add(range, 0);
    for (const GpuOp& op : parcel.gpu_ops) tracer_->add(op, 0);
    for (const Link& link : parcel.links) tracer_->add(link);
  }

  void finish(Findings& findings) override {
    tracer_->findings = findings;
    tracer_->flush();
    findings = tracer_->findings;
    draft_.commit();
  }

 private:
  // A zone is written at its last appearance, when its duration is known.
  void write_zones(const Parcel& parcel, Key thread, std::span<const Zone> zones) {
    Record<NestedZone> record = {.owner = tracer_->owner_of_thread(thread)};
    NestedZone& out = record.event;
    out.thread = thread;
    for (const Zone& zone : zones) {
      if (zone.continues) {
        if (!zone.began_earlier) open_orders_[zone.id] = ++last_order_;
        continue;
      }
      out.order = zone.began_earlier ? open_orders_[zone.id] : ++last_order_;
      if (zone.began_earlier) open_orders_.erase(zone.id);
      out.id = zone.id;
      out.site = parcel.sites[zone.site];
      out.start = zone.start;
      out.duration = zone.duration;
      out.unfinished = zone.unfinished;
      out.args = parcel.args_of(zone);
      out.depth = zone.depth;
      record.location = locations_[zone.site];
      tracer_->add(record);
    }
  }

  DraftPath draft_;
  WriteOptions options_;
  std::optional<Tracer> tracer_;
  std::vector<uint32_t> locations_;  // of the current parcel's sites
  std::unordered_map<EventId, uint32_t> open_orders_;
  uint32_t last_order_ = 0;
};

}  // namespace

std::unique_ptr<Sink> make_writer(const std::string& folder, const WriteOptions& options) {
  return std::make_unique<Writer>(folder, options);
}

}  // namespace skein::ctf
