#include "formats/perfetto/writer.hpp"

#include <optional>

#include "base/bytes.hpp"
#include "formats/held_samples.hpp"
#include "formats/intake.hpp"
#include "formats/layout.hpp"
#include "formats/own_category.hpp"
#include "formats/perfetto/fields.hpp"
#include "formats/perfetto/profile_writer.hpp"
#include "formats/perfetto/sequence.hpp"
#include "formats/protobuf.hpp"
#include "formats/request_zones.hpp"
#include "formats/trace_notes.hpp"
#include "formats/wait_slices.hpp"
#include "model/phases.hpp"
#include "model/values.hpp"

namespace skein::perfetto {
namespace {

using protozero::pbf_writer;

// The fields that tell an event's type and track.
std::string type_and_track(event::Type type, uint64_t uuid) {
  std::string fields;
  pbf_writer out(fields);
  out.add_uint32(event::type, type);
  out.add_uint64(event::track, uuid);
  return fields;
}

class Writer final : public Sink {
 public:
  Writer(std::unique_ptr<Output> output, const WriteOptions& options)
      : sequence_(std::move(output)), draws_flows_(options.flows) {}

  [[nodiscard]] Wishes wishes() const override { return {.live_bytes = true}; }

  void begin(const Catalog& catalog) override {
    info_ = &catalog.info;
    origin_ = std::min<Nanos>(info_->start, 0);
    code_ = &catalog.code;
    layout_.emplace(catalog);
    layout_->on_new_row([this](const NamedRow& row) { describe(row); });
    if (info_->has_date()) write_wall_clock();
  }

  void write(const Parcel& parcel) override {
    sequence_.bound_memory();
    if (counter_tracks_.is_full()) counter_tracks_.clear();
    site_fields_.assign(parcel.sites.size(), {});
    parcel.for_each_run([&](Key thread, auto zones) { write_zones(parcel, thread, zones); });
    write_each(parcel.marks);
    write_each(parcel.allocations);
    held_samples_.take_from(parcel, *layout_);
    write_each(parcel.counters);
    write_each(parcel.gaps);
    write_each(parcel.async_zones);
    for_each_request_zone(parcel, [&](auto& zone, auto& request) { write_request(zone, request); });
    write_each(parcel.gpu_ranges);
    write_each(parcel.gpu_ops);
    if (!draws_flows_) return;
    write_each(parcel.links);
    write_each(parcel.request_arrows);
  }

  void finish(Findings& findings) override {
    findings.add("arrow_not_drawn", backward_arrows_,
                 "Perfetto shows no arrow to an event that begins before its source.");
    held_samples_.tell_of_other_stacks(findings);
    ProfileWriter profiles(*code_, sequence_, held_samples_.has_hardware_counts());
    held_samples_.read_waits([&](const CpuWait& wait) {
      sequence_.bound_memory();
      write_wait(wait, profiles);
    });
    held_samples_.read_samples([&](const CpuSample& sample) {
      sequence_.bound_memory();
      profiles.add(layout_->row_of(sample.process, sample.tid), stamp(sample.time), sample);
    });
    write_metadata(findings);
    sequence_.commit();
  }

 private:
  // Perfetto has no negative times.
  [[nodiscard]] uint64_t stamp(Nanos time) const { return time - origin_; }
  [[nodiscard]] EventId open_for(const auto& event) const {
    return draws_flows_ && event.referenced ? event.id : 0;
  }

  static uint64_t key_of(Row row) { return uint64_t{row.pid} << 32 | row.tid; }
  [[nodiscard]] uint64_t track_of(Row row) const { return row_tracks_.at(key_of(row)); }

  void describe(const NamedRow& named) {
    const Row row = named.row;
    row_tracks_[key_of(row)] = ++last_track_;
    sequence_.add_message(packet::track_descriptor, [&](pbf_writer& descriptor) {
      descriptor.add_uint64(track::uuid, last_track_);
      if (row.tid != 0) descriptor.add_uint64(track::parent, track_of({row.pid}));
      if (!named.is_real) return add_text(descriptor, track::name, named.name);
      pbf_writer owner(descriptor, row.tid == 0 ? track::process : track::thread);
      owner.add_uint32(track::pid, row.pid);
      if (row.tid != 0) owner.add_uint32(track::tid, row.tid);
      add_text(owner, row.tid == 0 ? track::process_name : track::thread_name, named.name);
    });
  }

  uint64_t new_track(Row parent, std::string_view name, bool is_counter) {
    // A counter may be described again once it has been forgotten, and must get the same number.
    const uint64_t uuid = is_counter ? mix(parent.pid, name) : ++last_track_;
    sequence_.add_message(packet::track_descriptor, [&](pbf_writer& descriptor) {
      descriptor.add_uint64(track::uuid, uuid);
      descriptor.add_uint64(track::parent, track_of(parent));
      add_text(descriptor, track::name, name);
      if (is_counter) descriptor.add_message(track::counter, std::string());
    });
    return uuid;
  }

  // Perfetto keeps the file's order within a nanosecond, so even empty zones nest as they did.
  void write_zones(const Parcel& parcel, Key thread, std::span<const Zone> zones) {
    if (zones.empty()) return;
    const uint64_t uuid = track_of(layout_->row_of(thread));
    const std::string begin = type_and_track(event::slice_begin, uuid);
    const std::string end = type_and_track(event::slice_end, uuid);
    const auto end_from = [&](uint32_t depth) {
      for (; !open_.empty() && open_.back()->depth >= depth; open_.pop_back()) {
        const Zone& zone = *open_.back();
        if (zone.continues) continue;
        fields_.clear();
        if (zone.args != 0 || zone.unfinished) add_args(parcel.args_of(zone), zone.unfinished);
        sequence_.add_event(stamp(zone.end()), end, fields_);
      }
    };
    for (const Zone& zone : zones) {
      end_from(zone.depth);
      open_.push_back(&zone);
      if (zone.began_earlier) continue;
      std::string& site = site_fields_[zone.site];
      if (site.empty())
        site = fields_of(parcel.sites[zone.site], zone_category(parcel.sites[zone.site].category));
      sequence_.add_event(stamp(zone.start), begin, site, open_for(zone));
    }
    end_from(0);
  }

  std::string fields_of(const Site& site, std::string_view category) {
    Interner& interner = sequence_.interner();
    std::string fields;
    pbf_writer out(fields);
    out.add_uint64(event::name_iid, interner.text(interned::names, site.name));
    if (!category.empty())
      out.add_uint64(event::category_iids, interner.text(interned::categories, category));
    if (const uint64_t place = interner.location(site)) out.add_uint64(event::location_iid, place);
    return fields;
  }

  void add_arg(std::string_view key, const Value& value) {
    pbf_writer out(fields_);
    pbf_writer arg(out, event::annotations);
    arg.add_uint64(annotation::name_iid,
                   sequence_.interner().text(interned::annotation_names, key));
    if (const auto* text = std::get_if<std::string_view>(&value))
      add_text(arg, annotation::string_value, *text);
    if (const auto* number = std::get_if<int64_t>(&value))
      arg.add_int64(annotation::int_value, *number);
    if (const auto* number = std::get_if<uint64_t>(&value))
      arg.add_uint64(annotation::uint_value, *number);
    if (const auto* number = std::get_if<double>(&value))
      arg.add_double(annotation::double_value, *number);
    if (const auto* truth = std::get_if<bool>(&value)) arg.add_bool(annotation::bool_value, *truth);
  }

  void add_args(Args args, bool unfinished = false) {
    for (const Arg& arg : args) add_arg(arg.key, arg.value);
    if (unfinished) add_arg("unfinished", true);
  }

  void write_each(const auto& events) {
    for (const auto& event : events) write_one(event);
  }

  // These take the event's own fields from `fields_`.
  void write_instant(Key thread, Nanos time, EventId open = 0) {
    const uint64_t uuid = track_of(layout_->row_of(thread));
    sequence_.add_event(stamp(time), type_and_track(event::instant, uuid), fields_, open);
  }

  uint64_t begin_slice(const auto& slice, EventId open) {
    const Row row = layout_->place(slice);
    const uint64_t uuid = row.tid != 0 ? track_of(row) : new_track(row, "more", false);
    sequence_.add_event(stamp(slice.start), type_and_track(event::slice_begin, uuid), fields_,
                        open);
    return uuid;
  }

  void end_slice(uint64_t uuid, Nanos time) {
    sequence_.add_event(stamp(time), type_and_track(event::slice_end, uuid), "");
  }

  void write_slice(const auto& slice, EventId open = 0) {
    end_slice(begin_slice(slice, open), slice.end());
  }

  void write_request(const AsyncZone& zone, const Request& request) {
    fields_ = fields_of({zone.site.name}, own_category("async", "", zone.site.category));
    add_args(zone.args, zone.unfinished);
    const uint64_t uuid =
        begin_slice(request, draws_flows_ && request.batches > 0 ? request.id : 0);
    for (const Stretch& phase : row_of_stretches(request)) {
      sequence_.add_event(stamp(phase.start), type_and_track(event::slice_begin, uuid),
                          fields_of({phase.name}, own_category("async", "", "phase")));
      end_slice(uuid, phase.end);
    }
    end_slice(uuid, request.end());
  }

  void write_one(const Mark& mark) {
    fields_ = fields_of(mark.site, own_category("mark", name_of(mark.kind), mark.site.category));
    add_args(mark.args);
    write_instant(mark.thread, mark.time, open_for(mark));
  }

  void write_one(const Allocation& call) {
    fields_ = fields_of({call.pool}, own_category("memory", name_of(call.kind)));
    add_arg("address", call.address);
    add_arg("bytes", call.bytes);
    if (call.duration != 0) add_arg("duration_ns", call.duration);
    if (call.weight != 0) add_arg("weight", call.weight);
    add_args(call.args);
    write_instant(call.thread, call.start);
  }

  void write_one(const CounterSample& sample) {
    const Row process = layout_->process_of(sample);
    fields_.assign(bytes_of(process.pid)).append(sample.name);
    const uint64_t* uuid = counter_tracks_.find(fields_);
    if (uuid == nullptr)
      uuid = &counter_tracks_.add(fields_, new_track(process, sample.name, true));

    fields_.clear();
    pbf_writer out(fields_);
    if (const std::optional<int64_t> whole = as_integer(sample.value)) {
      out.add_int64(event::counter, *whole);
    } else {
      out.add_double(event::double_counter, as_double(sample.value));
    }
    sequence_.add_event(stamp(sample.time), type_and_track(event::counter_value, *uuid), fields_);
  }

  void write_one(const Gap& gap) {
    fields_ = fields_of({name_of(gap.kind)}, own_category("gap", name_of(gap.kind)));
    if (gap.events != 0) add_arg("events", gap.events);
    write_slice(gap);
  }

  void write_wait(const CpuWait& wait, ProfileWriter& profiles) {
    fields_ = fields_of({name_of(wait.reason())}, wait_category);
    add_args(args_of_wait(wait, layout_->row_of(wait.process, wait.tid).tid));
    if (wait.stack != StackId{}) {
      add_arg(callstack::argument, profiles.stack_number(wait.stack));
      pbf_writer out(fields_);
      pbf_writer arg(out, event::annotations);
      arg.add_uint64(annotation::name_iid,
                     sequence_.interner().text(interned::annotation_names, stack_argument));
      arg.add_uint64(annotation::string_iid, profiles.line_of(wait.stack));
    }
    write_slice(wait);
  }

  void write_one(const AsyncZone& zone) {
    fields_ = fields_of(zone.site, own_category("async", "", zone.site.category));
    add_args(zone.args, zone.unfinished);
    write_slice(zone, open_for(zone));
  }

  void write_one(const GpuRange& range) {
    fields_ = fields_of({range.name}, own_category("gpu_range", name_of(range.kind)));
    add_args(range.args, range.unfinished);
    write_slice(range);
  }

  void write_one(const GpuOp& op) {
    fields_ = fields_of({op.name}, gpu_op_category(op.kind));
    if (op.bytes != 0) add_arg("bytes", op.bytes);
    add_args(op.args);
    if (draws_flows_ && op.launch.kind != AnchorKind::none) {
      pbf_writer(fields_).add_fixed64(event::ending_flows,
                                      start_flow(op.launch_id, op.launch, op.start));
    }
    write_slice(op, open_for(op));
  }

  void write_one(const Link& link) {
    const uint64_t flow = start_flow(link.from_id, link.from, link.to.start);
    sequence_.flows().add_flow(link.to_id, event::ending_flows, flow);
  }

  uint64_t start_flow(EventId source, const Anchor& from, Nanos to) {
    if (to < from.start) ++backward_arrows_;
    const uint64_t flow = ++last_flow_ | (from.kind == AnchorKind::request ? request_flow_mark : 0);
    sequence_.flows().add_flow(source, event::flows, flow);
    return flow;
  }

  void write_wall_clock() {
    sequence_.add_message(packet::clock_snapshot, [&](pbf_writer& clocks) {
      const auto add = [&](uint32_t id, uint64_t time) {
        pbf_writer clock(clocks, snapshot::clocks);
        clock.add_uint32(snapshot::id, id);
        clock.add_uint64(snapshot::time, time);
      };
      add(snapshot::boottime, stamp(info_->start));
      add(snapshot::realtime, info_->start + info_->unix_offset);
    });
  }

  void write_metadata(const Findings& findings) {
    sequence_.add_message(packet::chrome_events, [&](pbf_writer& bundle) {
      const auto add = [&](const std::string& name, std::string_view text) {
        pbf_writer entry(bundle, metadata::entries);
        add_text(entry, metadata::name, "skein." + name);
        add_text(entry, metadata::text, text);
      };
      for (const auto& [name, text] : trace_notes(*info_, findings)) add(name, text);
      if (origin_ != 0) add("origin_ns", std::to_string(origin_));
    });
  }

  Sequence sequence_;
  bool draws_flows_;
  const TraceInfo* info_ = nullptr;
  Nanos origin_ = 0;
  const CallStacks* code_ = nullptr;
  std::optional<Layout> layout_;
  HeldSamples held_samples_{HeldSamples::Order::by_time};

  std::unordered_map<uint64_t, uint64_t> row_tracks_;
  TextMap<uint64_t> counter_tracks_;  // by pid and name
  uint64_t last_track_ = 0;
  uint64_t last_flow_ = 0;
  uint64_t backward_arrows_ = 0;

  std::vector<std::string> site_fields_;  // for the current parcel
  std::vector<const Zone*> open_;
  std::string fields_;
};

}  // namespace

std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output, const WriteOptions& options) {
  return std::make_unique<Writer>(std::move(output), options);
}

}  // namespace skein::perfetto
