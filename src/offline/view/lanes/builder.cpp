#include "view/lanes/builder.hpp"

#include "base/packed_column.hpp"
#include "base/worker.hpp"
#include "formats/flame/weights.hpp"
#include "model/findings.hpp"
#include "model/timeless.hpp"
#include "questions/sections.hpp"
#include "render/json_page.hpp"
#include "view/lanes/kept_trail.hpp"
#include "view/lanes/lane_file.hpp"

namespace skein::view {
namespace {

using questions::Report;
using questions::TimeRow;

// A bit for each by which a flame graph would show anything.
uint64_t weights_of(const Report& report, const Placer& placer) {
  const auto has_copies = [&](bool wanted) {
    return std::ranges::any_of(report.gpu_ops, [&](const TimeRow& row) {
      return (row.kind == name_of(GpuOpKind::copy)) == wanted;
    });
  };
  questions::MemoryUse use;
  for (const questions::PoolRow& pool : report.memory.pools) use += pool.use;
  const std::array<bool, flame::weights.size()> has = {
      report.totals.zones > 0,
      has_copies(false),
      has_copies(true),
      report.samples.all.samples > 0,
      report.samples.all.time > 0 || report.samples.unsampled > 0 || placer.has_waits(),
      placer.has_waits(),
      use.allocated > 0,
      use.peak > 0,
      use.leaked > 0,
      use.live > use.leaked};
  uint64_t weights = 0;
  for (size_t i = 0; i < has.size(); ++i) weights |= uint64_t{has[i]} << i;
  return weights;
}

std::string statistics_of(const Report& report) {
  std::string bytes;
  for (const auto& [role, rows] : {std::pair(EventKind::zones, &report.zones),
                                   {EventKind::async, &report.async_zones},
                                   {EventKind::operations, &report.gpu_ops},
                                   {EventKind::ranges, &report.gpu_ranges}}) {
    for (const TimeRow& row : *rows) {
      append_sized(bytes, name_of(role));
      append_sized(bytes, row.name);
      append_sized(bytes, bytes_of(Statistics{row.count, row.total, row.mean, row.min, row.p50,
                                              row.p99, row.max}));
    }
  }
  return bytes;
}

// Gives a timeline to a report's builder and to a placer.
class LaneSink : public Sink {
 public:
  LaneSink(std::unique_ptr<Output> output, uint64_t start, timeline::Selection selection,
           SettledLanes earlier)
      : out(std::move(output), start),
        selection_(std::move(selection)),
        earlier_(std::move(earlier)) {}

  [[nodiscard]] Wishes wishes() const override { return {.blocks = true, .live_bytes = true}; }

  void write(const Parcel& parcel) override {
    worker_.share([&] { builder->write(parcel); }, [&] { placer->add(parcel); });
  }

 protected:
  void start(const Catalog& catalog, bool investigates) {
    builder.emplace(questions::ReportOptions{.investigates = investigates, .selection = selection_},
                    trail);
    builder->begin(catalog);
    if (goes_on()) builder->resume(earlier_.totals);
    placer = std::make_unique<Placer>(out, catalog, std::move(earlier_.lanes));
  }

  [[nodiscard]] bool goes_on() const { return !earlier_.totals.empty(); }
  // Once the report is finished.
  [[nodiscard]] uint64_t weights() const {
    return earlier_.weights | weights_of(builder->report(), *placer);
  }

  Appender out;
  KeptTrail trail;
  std::optional<questions::ReportBuilder> builder;
  std::unique_ptr<Placer> placer;

 private:
  timeline::Selection selection_;
  SettledLanes earlier_;
  Worker worker_;
};

class LaneSettler final : public LaneSink {
 public:
  LaneSettler(std::unique_ptr<Output> output, SettledLanes& settled)
      : LaneSink(std::move(output), index::Part::start_of_stretch(settled.lanes.parts.size()), {},
                 settled),
        settled_(settled) {}

  void begin(const Catalog& catalog) override { start(catalog, false); }

  void finish(Findings& findings) override {
    settled_.totals = builder->image_of_zones();
    builder->finish(findings);
    settled_.weights = weights();
    settled_.lanes = placer->settle();
    out.finish(std::string(packed_slack, '\0'));
  }

 private:
  SettledLanes& settled_;
};

class LaneBuilder final : public LaneSink {
 public:
  using LaneSink::LaneSink;

  void begin(const Catalog& catalog) override {
    // An investigation reads every zone, so during a recording it waits until it is asked for.
    has_report_ =
        !goes_on() && (catalog.info.state != TraceState::recording || catalog.has_only_plain_zones);
    is_timeless_ = is_timeless(catalog);
    start(catalog, has_report_);
  }

  void finish(Findings& findings) override {
    findings.derive("not_drawn", placer->events_left_out(),
                    "The timeline leaves out counter values that are not numbers, and tracks past "
                    "50,000; the report and SQL have them.");
    builder->finish(findings);
    const Report& report = builder->report();
    Contents contents = {.origin = report.info.start,
                         .is_timeless = is_timeless_ ? 1U : 0U,
                         .is_recording = report.info.state == TraceState::recording ? 1U : 0U};
    contents.wakings = trail.write(report.evidence.steps, report.info.start, placer->tracks(), out);
    if (!goes_on()) contents.requests = out.add_image(report.requests);
    render::Json json;
    json.object([&] {
      describe(json, report);
      placer->finish(contents, json);
    });
    contents.trace = out.add_record(json.text());
    if (has_report_) contents.report = out.add_record(page_of(report));
    contents.statistics = out.add_record(statistics_of(report));
    RowWriter rows;
    for (const Finding& finding : findings.all()) rows.event(finding);
    contents.findings = out.add_record(rows.bytes());
    contents.weights = weights();
    out.finish(bytes_of(contents));
  }

 private:
  void describe(render::Json& json, const Report& report) const {
    const TraceInfo& info = report.info;
    json.field("command", info.command)
        .field("duration", info.end - info.start)
        .field("recording", info.state == TraceState::recording);
    json.field("timeless", is_timeless_);
    std::vector<Finding> worrying = report.findings;
    std::erase_if(worrying, [](const Finding& finding) { return is_benign(finding.kind); });
    json.rows("findings", worrying, [&](const Finding& finding) {
      json.field("kind", finding.kind).field("detail", finding.detail);
    });
    json.rows("weights", weights_in(weights()), [&](FlameWeight weight) {
      constexpr std::array units = {"ns", "samples", "bytes"};
      const flame::WeightInfo& row = flame::info_of(weight);
      json.field("name", row.name)
          .field("title", row.title)
          .field("unit", units.at(static_cast<size_t>(row.unit)));
    });
  }

  bool has_report_ = true;
  bool is_timeless_ = false;
};

}  // namespace

std::string page_of(const Report& report) {
  return render::json_page(report.info.start,
                           [&](render::Page& page) { questions::write_report(page, report); });
}

std::unique_ptr<Sink> make_lane_builder(std::unique_ptr<Output> output,
                                        const timeline::Selection& selection,
                                        const SettledLanes& earlier) {
  return std::make_unique<LaneBuilder>(std::move(output), 0, selection, earlier);
}

std::unique_ptr<Sink> make_lane_settler(std::unique_ptr<Output> output, SettledLanes& settled) {
  return std::make_unique<LaneSettler>(std::move(output), settled);
}

}  // namespace skein::view
