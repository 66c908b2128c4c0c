#include "view/lanes/builder.hpp"

#include "base/worker.hpp"
#include "formats/flame/weights.hpp"
#include "model/findings.hpp"
#include "model/timeless.hpp"
#include "questions/sections.hpp"
#include "render/json_page.hpp"
#include "view/lanes/kept_trail.hpp"
#include "view/lanes/lane_file.hpp"
#include "view/lanes/placer.hpp"

namespace skein::view {
namespace {

using questions::Report;
using questions::TimeRow;

// Those by which a flame graph would show anything.
std::vector<FlameWeight> weights_of(const Report& report, const Placer& placer) {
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
  std::vector<FlameWeight> weights;
  for (size_t i = 0; i < has.size(); ++i) {
    if (has[i]) weights.push_back(static_cast<FlameWeight>(i));
  }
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

// A stretch ends with the offsets of two records.
struct SettledContents {
  Offset lanes;    // the image of a Placer::Settled
  Offset figures;  // those of the report, for all zones up to its end
};

std::string record_of(const index::Stretch& stretch, Offset SettledContents::*record) {
  const auto contents =
      stretch.part->plain_at<SettledContents>(stretch.end - sizeof(SettledContents));
  return record_at(*stretch.part, contents.*record);
}

class SettledLanes final : public Sink {
 public:
  explicit SettledLanes(index::NewStretch stretch)
      : out_(std::move(stretch.output), stretch.start), previous_(stretch.previous) {}

  void begin(const Catalog& catalog) override {
    builder_.begin(catalog);
    if (previous_ != nullptr) builder_.resume(record_of(*previous_, &SettledContents::figures));
    placer_ = std::make_unique<Placer>(out_, catalog, 0);
  }

  void write(const Parcel& parcel) override {
    worker_.share([&] { builder_.write(parcel); }, [&] { placer_->add(parcel); });
  }

  void finish(Findings& /*findings*/) override {
    out_.finish(bytes_of(SettledContents{out_.add_image(placer_->settle()),
                                         out_.add_record(builder_.image_of_zones())}));
  }

 private:
  Appender out_;
  const index::Stretch* previous_;
  questions::ReportBuilder builder_{{.investigates = false}};
  std::unique_ptr<Placer> placer_;
  Worker worker_;
};

class LaneBuilder final : public Sink, public index::Adopter {
 public:
  LaneBuilder(std::unique_ptr<Output> output, timeline::Selection selection)
      : out_(std::move(output)), selection_(std::move(selection)) {}

  [[nodiscard]] Wishes wishes() const override { return {.blocks = true, .live_bytes = true}; }

  void begin(const Catalog& catalog) override {
    // An investigation reads every zone, so during a recording it waits until it is asked for.
    has_report_ = catalog.info.state != TraceState::recording || catalog.has_only_plain_zones;
    builder_.emplace(questions::ReportOptions{.investigates = has_report_, .selection = selection_},
                     trail_);
    is_timeless_ = is_timeless(catalog);
    builder_->begin(catalog);
    placer_ = std::make_unique<Placer>(out_, catalog, catalog.info.end - catalog.info.start);
  }

  [[nodiscard]] std::optional<Recipe> recipe(bool are_referred_to) const override {
    if (!builder_->recipe(are_referred_to)) return std::nullopt;
    return recipe_of<SettledLanes>("lanes");
  }

  void adopt(std::span<const index::Stretch> stretches) override {
    builder_->resume(record_of(stretches.back(), &SettledContents::figures));
    for (const index::Stretch& stretch : stretches) {
      const std::string image = record_of(stretch, &SettledContents::lanes);
      ByteReader in(image);
      Arena unused;
      placer_->adopt(index::ImageReader(in, unused).get<Placer::Settled>());
    }
  }

  void write(const Parcel& parcel) override {
    worker_.share([&] { builder_->write(parcel); }, [&] { placer_->add(parcel); });
  }

  void finish(Findings& findings) override {
    findings.derive("not_drawn", placer_->events_left_out(),
                    "The timeline leaves out counter values that are not numbers, and tracks past "
                    "50,000; the report and SQL have them.");
    builder_->finish(findings);
    const Report& report = builder_->report();
    Contents contents = {.origin = report.info.start,
                         .is_timeless = is_timeless_ ? 1U : 0U,
                         .is_recording = report.info.state == TraceState::recording ? 1U : 0U};
    contents.wakings =
        trail_.write(report.evidence.steps, report.info.start, placer_->tracks(), out_);
    contents.requests = out_.add_image(report.requests);
    render::Json json;
    json.object([&] {
      describe(json, report);
      placer_->finish(contents, json);
    });
    contents.trace = out_.add_record(json.text());
    if (has_report_) contents.report = out_.add_record(page_of(report));
    contents.statistics = out_.add_record(statistics_of(report));
    RowWriter rows;
    for (const Finding& finding : findings.all()) rows.event(finding);
    contents.findings = out_.add_record(rows.bytes());
    for (const FlameWeight weight : weights_of(report, *placer_))
      contents.weights |= uint64_t{1} << static_cast<int>(weight);
    out_.finish(bytes_of(contents));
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
    json.rows("weights", weights_of(report, *placer_), [&](FlameWeight weight) {
      constexpr std::array units = {"ns", "samples", "bytes"};
      const flame::WeightInfo& row = flame::info_of(weight);
      json.field("name", row.name)
          .field("title", row.title)
          .field("unit", units.at(static_cast<size_t>(row.unit)));
    });
  }

  Appender out_;
  timeline::Selection selection_;
  bool has_report_ = true;
  bool is_timeless_ = false;
  KeptTrail trail_;
  std::optional<questions::ReportBuilder> builder_;
  std::unique_ptr<Placer> placer_;
  Worker worker_;
};

}  // namespace

std::string page_of(const Report& report) {
  return render::json_page(report.info.start,
                           [&](render::Page& page) { questions::write_report(page, report); });
}

std::unique_ptr<Sink> make_lane_builder(std::unique_ptr<Output> output,
                                        const timeline::Selection& selection) {
  return std::make_unique<LaneBuilder>(std::move(output), selection);
}

}  // namespace skein::view
