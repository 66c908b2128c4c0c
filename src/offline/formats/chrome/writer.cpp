#include "formats/chrome/writer.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <unordered_map>
#include <utility>

#include "formats/chrome/event.hpp"
#include "formats/chrome/profile_writer.hpp"
#include "formats/chrome/values.hpp"
#include "formats/held_samples.hpp"
#include "formats/lanes.hpp"
#include "formats/layout.hpp"
#include "formats/own_category.hpp"
#include "formats/request_zones.hpp"
#include "formats/wait_slices.hpp"
#include "model/phases.hpp"

namespace skein::chrome {
namespace {

constexpr size_t write_size = 256 << 10;

// A trace with a stuck clock must not be held in memory whole; see Writer::write_zones().
constexpr size_t max_held_size = 64 << 10;

// Where a slice lies; tid zero if no arrow can touch it.
struct ArrowEnd {
  Row row;
  Nanos start = 0;
  Nanos duration = 0;
};

class Writer final : public Sink {
 public:
  Writer(std::unique_ptr<Output> output, const WriteOptions& options)
      : output_(std::move(output)), draws_flows_(options.flows) {}

  [[nodiscard]] Wishes wishes() const override { return {.live_bytes = true}; }

  void begin(const Catalog& catalog) override {
    info_ = &catalog.info;
    code_ = &catalog.code;
    layout_.emplace(catalog);
    out_ += R"({"displayTimeUnit":"ns","skeinStartNs":)" + std::to_string(info_->start) +
            R"(,"traceEvents":[)";
    first_comma_ = out_.size();
  }

  void write(const Parcel& parcel) override {
    // An arrow takes the last slice written for its nanosecond, which is better a zone than a mark.
    write_each(parcel.allocations);
    write_each(parcel.marks);
    site_texts_.assign(parcel.sites.size(), {});
    parcel.for_each_run([&](Key thread, auto zones) { write_zones(parcel, thread, zones); });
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
    for (const Finding& finding : findings_.all()) findings.add(finding);
    held_samples_.tell_of_other_stacks(findings);
    ProfileWriter profiles(*code_, out_);
    held_samples_.read_waits([&](const CpuWait& wait) { write_wait(wait, profiles); });
    held_samples_.read_samples([&](const CpuSample& sample) {
      profiles.add(layout_->row_of(sample.process, sample.tid), relative(sample.time), sample);
      flush_if_full();
    });
    profiles.end_samples();
    write_row_names();
    flush();
    write_metadata(findings);
    // Last, since Perfetto reads nothing after a key that it does not know.
    profiles.write_stack_frames([&] { flush_if_full(); });
    out_ += "}\n";
    flush();
    output_->commit();
  }

 private:
  [[nodiscard]] Nanos relative(Nanos time) const { return time - info_->start; }

  void flush() {
    // Every event starts with a comma, which spares the others a test for being the first.
    std::string_view text = out_.text();
    if (const std::optional<size_t> comma = std::exchange(first_comma_, std::nullopt)) {
      output_->write(text.substr(0, *comma));
      text.remove_prefix(std::min(*comma + 1, text.size()));
    }
    output_->write(text);
    out_.clear();
  }

  void flush_if_full() {
    if (out_.size() >= write_size) flush();
  }

  void write_each(const auto& events) {
    for (const auto& event : events) {
      write_one(event);
      flush_if_full();
    }
  }

  // A zone is written at its last appearance, when its duration is known. Readers sort by time, but
  // of two slices that start together some take the first for the parent. So the zones that start
  // in the same nanosecond as one that continues are held back, and written after it.
  void write_zones(const Parcel& parcel, Key thread, std::span<const Zone> zones) {
    if (zones.empty()) return;
    TextBuffer row_text;
    Event(row_text).row(layout_->row_of(thread));

    const Zone* continuing = nullptr;  // the innermost so far, and an ancestor of all that follow
    for (const Zone& zone : zones) {
      if (zone.continues) {
        continuing = &zone;
        continue;
      }
      TextBuffer* out = &out_;
      if (continuing != nullptr && continuing->start == zone.start) {
        // Past the limit only empty zones go ahead, which at worst puts them beside their parent.
        TextBuffer& held = held_for_[continuing->id];
        if (held.size() < max_held_size || zone.duration > 0) out = &held;
      }
      *out += site_text(parcel, zone.site);
      *out += row_text.text();
      Event event(*out);
      event.span(relative(zone.start), zone.duration);
      if (zone.args != 0) event.args(parcel.args_of(zone));
      if (zone.unfinished) event.arg("unfinished", true);
      event.close();
      if (zone.began_earlier) {
        if (const auto held = held_for_.extract(zone.id)) *out += held.mapped().text();
      }
      flush_if_full();
    }
  }

  // How the events of a site begin. Zones are the bulk of a trace, so this is escaped only once.
  std::string_view site_text(const Parcel& parcel, uint32_t index) {
    TextBuffer& text = site_texts_[index];
    if (text.size() == 0) {
      const Site& site = parcel.sites[index];

      Event(text, 'X').name(site.name).category(zone_category(site.category));
    }
    return text.text();
  }

  void write_one(const Mark& mark) {
    Event(out_, 'i')
        .name(mark.site.name)
        .category(own_category("mark", name_of(mark.kind), mark.site.category))
        .row(layout_->row_of(mark.thread))
        .time(relative(mark.time))
        .args(mark.args)
        .close();
  }

  void write_one(const CounterSample& sample) {
    const auto* truth = std::get_if<bool>(&sample.value);
    const Value value = truth != nullptr ? Value(int64_t{*truth ? 1 : 0}) : sample.value;
    const bool plottable = is_json_number(value);
    Event event(out_, plottable ? 'C' : 'i');
    event.name(sample.name).row(layout_->process_of(sample)).time(relative(sample.time));
    if (!plottable) {
      event.category(own_category("counter", "")).member("s", "p");
      findings_.add(
          "counter_not_plotted", 1,
          "Chrome JSON cannot plot a value such as NaN; each is an instant of its process");
    }
    event.arg("value", value).close();
  }

  void write_one(const Allocation& call) {
    Event event(out_, 'i');
    event.name(call.pool)
        .category(own_category("memory", name_of(call.kind)))
        .row(layout_->row_of(call.thread))
        .time(relative(call.start))
        .arg("address", call.address)
        .arg("bytes", call.bytes);
    if (call.duration != 0) event.arg("duration_ns", call.duration);
    if (call.weight != 0) event.arg("weight", call.weight);
    event.args(call.args).close();
  }

  void write_one(const Gap& gap) {
    const std::string_view kind = name_of(gap.kind);
    write_slice({layout_->place(gap), gap.start, gap.duration}, kind, own_category("gap", kind),
                [&](Event& event) {
                  if (gap.events != 0) event.arg("events", gap.events);
                });
  }

  void write_wait(const CpuWait& wait, ProfileWriter& profiles) {
    const std::vector<Arg> args = args_of_wait(wait, layout_->row_of(wait.process, wait.tid).tid);
    write_slice({layout_->place(wait), wait.start, wait.duration}, name_of(wait.reason()),
                wait_category, [&](Event& event) {
                  if (wait.stack == StackId{}) return void(event.args(args));
                  const std::string line = stack_in_a_line(*code_, wait.stack);
                  event.member("sf", profiles.number_of(wait.stack))
                      .args(args)
                      .arg(stack_argument, std::string_view(line));
                });
    flush_if_full();
  }

  void write_one(const AsyncZone& zone) { write_async(zone, layout_->place(zone), async_rows_); }

  void write_request(const AsyncZone& zone, const Request& request) {
    const Row row = layout_->place(request);
    write_async(zone, row, request_rows_);
    for (const Stretch& phase : row_of_stretches(request)) {
      write_slice({row, phase.start, phase.end - phase.start}, phase.name,
                  own_category("async", "", "phase"), [](Event& /*event*/) {});
    }
    flush_if_full();
  }

  void write_async(const AsyncZone& zone, Row row, RowIndex& rows) {
    if (draws_flows_) rows.add(zone.start, zone.id, std::bit_cast<uint64_t>(row));
    write_slice({row, zone.start, zone.duration}, zone.site.name,
                own_category("async", "", zone.site.category), [&](Event& event) {
                  event.args(zone.args);
                  if (zone.unfinished) event.arg("unfinished", true);
                });
  }

  void write_one(const GpuRange& range) {
    write_slice({layout_->place(range), range.start, range.duration}, range.name,
                own_category("gpu_range", name_of(range.kind)), [&](Event& event) {
                  event.args(range.args);
                  if (range.unfinished) event.arg("unfinished", true);
                });
  }

  [[gnu::flatten]] void write_one(const GpuOp& op) {
    const ArrowEnd place = {layout_->place(op), op.start, op.duration};
    write_slice(place, op.name, gpu_op_category(op.kind), [&](Event& event) {
      if (op.bytes != 0) event.arg("bytes", op.bytes);
      event.args(op.args);
    });
    if (op.referenced) op_rows_.add(op.start, op.id, std::bit_cast<uint64_t>(place.row));
    if (draws_flows_ && op.launch_id != 0) {
      write_arrow("launch", place_of(op.launch_id, op.launch), place);
    }
  }

  void write_one(const Link& link) {
    ArrowEnd from = place_of(link.from_id, link.from);
    const ArrowEnd to = place_of(link.to_id, link.to);
    if (link.from.kind != AnchorKind::request) return write_arrow("link", from, to);
    // So that it leaves from the phase in which the work ran.
    from.start = std::max(from.start, std::min(to.start, from.start + from.duration - 1));
    write_arrow(request_arrow, from, to);
  }

  // What found no lane becomes an async pair, for which the reader finds room by itself.
  void write_slice(const ArrowEnd& place, std::string_view name, std::string_view category,
                   const auto& add_args) {
    const bool has_lane = place.row.tid != 0;
    const auto start_event = [&](char phase) {
      return Event(out_, phase).name(name).category(category).row(place.row);
    };
    Event event = start_event(has_lane ? 'X' : 'b');
    if (has_lane) {
      event.span(relative(place.start), place.duration);
    } else {
      event.member("id", ++last_id_).time(relative(place.start));
    }
    add_args(event);
    event.close();
    if (!has_lane) {
      start_event('e').member("id", last_id_).time(relative(place.start + place.duration)).close();
    }
  }

  ArrowEnd place_of(EventId id, const Anchor& anchor) {
    const auto row_in = [&](const RowIndex& rows) {
      return std::bit_cast<Row>(rows.find(anchor.start, id).value_or(0));
    };
    Row row;
    if (anchor.kind == AnchorKind::async_zone) row = row_in(async_rows_);
    if (anchor.kind == AnchorKind::request) row = row_in(request_rows_);
    if (anchor.kind == AnchorKind::gpu_op) row = row_in(op_rows_);
    if (anchor.kind == AnchorKind::zone || anchor.kind == AnchorKind::mark)
      row = layout_->row_of(anchor.thread);
    return {row, anchor.start, anchor.duration};
  }

  // Each end takes the slice that is on its row at its time, and must follow it in the file.
  void write_arrow(std::string_view name, const ArrowEnd& from, const ArrowEnd& to) {
    if (from.row.tid == 0 || to.row.tid == 0) {
      return findings_.add("arrow_not_drawn", 1,
                           "an end of the arrow is not in the trace, or found no free row");
    }
    // Readers drop an arrow that points back in time, so it may have to land inside its target.
    const Nanos arrival = std::max(from.start, to.start);
    if (arrival > to.start && arrival >= to.start + to.duration) {
      return findings_.add(
          "arrow_not_drawn", 1,
          "Chrome JSON has no arrow to an event that ends before the source begins");
    }
    ++last_id_;
    const auto start_event = [&](char phase, Row row, Nanos time) {
      Event event(out_, phase);
      return event.name(name)
          .category("skein")
          .member("id", last_id_)
          .row(row)
          .time(relative(time));
    };
    start_event('s', from.row, from.start).close();
    start_event('f', to.row, arrival).member("bp", "e").close();
  }

  void write_row_names() {
    uint64_t place = 0;
    for (const auto& [row, name, is_real] : layout_->used_rows()) {
      const std::string what = row.tid == 0 ? "process" : "thread";
      Event(out_, 'M').name(what + "_name").row(row).arg("name", name).close();
      Event(out_, 'M').name(what + "_sort_index").row(row).arg("sort_index", place++).close();
      flush_if_full();
    }
  }

  void write_metadata(const Findings& findings) {
    out_ += "\n],\n\"metadata\":{\"producer\":\"skein\"";
    Event metadata(out_);
    metadata.member("host", info_->host)
        .member("command", info_->command)
        .member("start_ns", info_->start)
        .member("duration_ns", info_->end - info_->start)
        .member("unix_offset_ns", info_->unix_offset);
    out_ += R"(,"findings":[)";
    std::string_view separator = "\n";
    for (const Finding& finding : findings.all()) {
      (out_ += std::exchange(separator, ",\n")) += R"({"kind":)";
      append_value(out_, finding.kind);
      Event(out_)
          .member("count", finding.count)
          .member("detail", finding.detail)
          .member("derived", finding.derived)
          .close();
    }
    out_ += "]}";
  }

  std::unique_ptr<Output> output_;
  bool draws_flows_;
  const TraceInfo* info_ = nullptr;
  const CallStacks* code_ = nullptr;
  std::optional<Layout> layout_;
  HeldSamples held_samples_{HeldSamples::Order::by_row_and_time};
  Findings findings_;

  TextBuffer out_;
  std::optional<size_t> first_comma_;   // where in `out_`, until that is first written
  std::vector<TextBuffer> site_texts_;  // for the current parcel
  std::unordered_map<EventId, TextBuffer> held_for_;
  RowIndex async_rows_;
  RowIndex request_rows_;
  RowIndex op_rows_;
  uint64_t last_id_ = 0;  // of an arrow or an async pair
};

}  // namespace

std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output, const WriteOptions& options) {
  return std::make_unique<Writer>(std::move(output), options);
}

}  // namespace skein::chrome
