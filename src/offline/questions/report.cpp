#include "questions/report.hpp"

#include "model/timeless.hpp"
#include "model/vocabulary.hpp"

namespace skein::questions {
namespace {

std::string bytes_in(const index::Stretch& stretch) {
  return stretch.part->read(stretch.start, stretch.end - stretch.start);
}

// Each stretch has the figures of all zones up to its end.
class SettledFigures final : public Sink {
 public:
  explicit SettledFigures(index::NewStretch stretch) : stretch_(std::move(stretch)) {}

  void begin(const Catalog& catalog) override {
    builder_.begin(catalog);
    if (stretch_.previous != nullptr) builder_.resume(bytes_in(*stretch_.previous));
  }
  void write(const Parcel& parcel) override { builder_.write(parcel); }
  void finish(Findings& /*findings*/) override {
    stretch_.output->write(builder_.image_of_zones());
    stretch_.output->commit();
  }

 private:
  index::NewStretch stretch_;
  ReportBuilder builder_{{.investigates = false}};
};

}  // namespace

uint64_t Report::busy_time() const {
  uint64_t sum = 0;
  for (const DeviceRow& row : devices) sum += row.busy;
  return sum;
}

void ReportBuilder::begin(const Catalog& catalog) {
  catalog_ = &catalog;
  report_.info = catalog.info;
  report_.is_timeless = is_timeless(catalog);
  if (report_.is_timeless) report_.info.end = report_.info.start;
  report_.alignments = catalog.alignments;
  if (!options_.selection.process && !options_.selection.rank) ranks_.emplace(catalog);
  // It doubles the cost of a zone, and would find nothing in a trace that has only plain ones.
  if (options_.investigates && (!catalog.has_only_plain_zones || options_.step_zone)) {
    investigation_.emplace(
        catalog, with_numbers_folded(options_.step_zone.value_or(std::string(training_step))),
        options_.keeps_shapes, options_.selection.within, trail_);
  }
  growth_.emplace(catalog, options_.step_zone);
  totals_.emplace(report_, catalog, options_.folds_serials);
}

void ReportBuilder::write(const Parcel& parcel) {
  totals_->add(parcel);
  if (options_.follows_hta) hta_.note_steps(parcel);
  if (investigation_) investigation_->add(parcel);
  if (ranks_) ranks_->add(parcel);
  for (const Gap& gap : parcel.gaps) {
    if (gap.kind != GapKind::stalled) devices_.add(gap);
  }
  for (const GpuOp& op : parcel.gpu_ops) add(op);
  locks_.add(parcel, *catalog_);
  requests_.add(parcel, *catalog_);
  memory_.add(parcel, *catalog_);
  growth_->add(parcel);
  resident_growth_.add(parcel, *catalog_);
  samples_.add(parcel);
  waits_.add(parcel);
}

void ReportBuilder::add(GpuOp op) {
  if (options_.follows_hta && !hta_.adapt(op, *catalog_)) return;
  totals_->add(op);
  const Key device = catalog_->queues.at(op.queue).device;
  const DeviceUse::Pause before = devices_.add(device, op);
  if (investigation_) devices_.doubt(device, investigation_->add(op, before));
}

void ReportBuilder::finish(Findings& findings) {
  report_.devices = devices_.rows(*catalog_);
  report_.locks = locks_.finish(*catalog_);
  report_.requests = requests_.finish(findings);
  report_.memory = memory_.finish(*catalog_);
  report_.memory.is_timeless = report_.is_timeless;
  report_.growth = growth_->finish(findings);
  report_.samples = samples_.finish(*catalog_);
  report_.resident_growth = resident_growth_.finish(*catalog_);
  const Pursuit* pursuit = waits_.pursue(*catalog_);
  report_.waits = waits_.finish(*catalog_);
  totals_->finish(findings);
  if (investigation_) report_.evidence = investigation_->finish(pursuit);
  if (ranks_) report_.ranks = ranks_->finish(findings);
  report_.findings = findings.all();
  drop_other_processes();
  if (pursuit != nullptr) weigh_host(*pursuit, options_.selection, report_, trail_);
  report_.budget = budget_of(report_);
  report_.causes = diagnose(report_, options_.selection.within);
  report_.unknowns = unknowns_of(report_);
}

std::optional<index::Adopter::Recipe> ReportBuilder::recipe(bool are_referred_to) const {
  const auto has_rank = [](const Process& process) { return rank_of(process).has_value(); };
  if (are_referred_to || investigation_ || options_.step_zone || options_.folds_serials ||
      options_.follows_hta || std::ranges::count_if(catalog_->processes, has_rank) > 1)
    return std::nullopt;
  return recipe_of<SettledFigures>("figures");
}

void ReportBuilder::adopt(std::span<const index::Stretch> stretches) {
  resume(bytes_in(stretches.back()));
}

std::string ReportBuilder::image_of_zones() const {
  TextBuffer image;
  index::ImageWriter(image).put(readers_of_zones(*this));
  return std::string(image.text());
}

void ReportBuilder::resume(std::string image) {
  resumed_ = std::move(image);
  ByteReader in(resumed_);
  Arena unused;
  auto readers = readers_of_zones(*this);
  index::ImageReader(in, unused).get(readers);
}

void ReportBuilder::drop_other_processes() {
  const timeline::Selection& selection = options_.selection;
  if (!selection.process && !selection.rank) return;
  std::erase_if(report_.processes, [&](const Process& process) { return !selection.has(process); });
  std::erase_if(report_.threads, [&](const ThreadRow& row) {
    return !selection.has(catalog_->processes.at(row.thread.process));
  });
  std::erase_if(report_.devices, [](const DeviceRow& row) { return row.operations == 0; });
  report_.alignments.clear();
}

Report report_on(index::Index& index, ReportOptions options) {
  options.selection = index.subject().selection;
  TextBuffer name;
  index::ImageWriter(name).put(options);
  return index.remembered("report " + std::string(name.text()), [&] {
    ReportBuilder builder(options);
    index.replay(builder, "Reading");
    return builder.report();
  });
}

}  // namespace skein::questions
