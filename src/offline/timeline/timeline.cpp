#include "timeline/timeline.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/units.hpp"
#include "model/read_ahead.hpp"
#include "model/timeless.hpp"
#include "model/vocabulary.hpp"
#include "timeline/cut.hpp"
#include "timeline/deferred.hpp"
#include "timeline/gap_findings.hpp"
#include "timeline/memory/ledger.hpp"
#include "timeline/process_cut.hpp"
#include "timeline/sample_cut.hpp"
#include "timeline/self_time.hpp"
#include "timeline/survey.hpp"
#include "timeline/zone_repair.hpp"

namespace skein::timeline {
namespace {

// Where each phase ends, as a share of the work.
constexpr double survey_done = 0.05;
constexpr double feeds_done = 0.8;
constexpr double memory_done = 0.9;

Window select_window(const Catalog& catalog, const Selection& selection) {
  if ((selection.from || selection.to) && is_timeless(catalog))
    throw Error("the profile has no times to cut it by", "leave out --from and --to");
  const TraceInfo& info = catalog.info;
  const Nanos length = info.end - info.start;
  const Nanos from = selection.from.value_or(0);
  const Nanos to = std::min(selection.to.value_or(length + 1), length + 1);
  if (from > length) {
    throw Error("--from " + format_duration(from) + " is past the end of the trace",
                "it lasts " + format_duration(length));
  }
  if (to <= from) throw Error("--to is not after --from", "both count from the trace's start");
  return {info.start + from, info.start + to};
}

class Replay {
 public:
  Replay(Survey& survey, const Selection& selection, Sink& sink, Findings& findings,
         const Progress& progress, const Edit& edit)
      : survey_(survey),
        selection_(selection),
        sink_(sink),
        findings_(findings),
        progress_(progress),
        edit_(edit),
        wishes_(sink.wishes()),
        window_(select_window(survey.catalog, selection)),
        deferred_(survey.catalog, survey.anchors, findings) {
    if (selection.process || selection.rank) process_cut_.emplace(survey.catalog, selection);
    if (selection.within) name_cut_.emplace(*selection.within);
    if (selection.within && survey.samples > 0) sample_cut_.emplace();
    if (wishes_.blocks || wishes_.live_bytes) {
      ledger_.emplace(survey.catalog, findings, window_, selection.from || selection.to,
                      selection.within, std::move(survey.allocating_zones));
    }
  }

  void run() {
    TraceInfo& info = survey_.catalog.info;
    info.start = window_.from;
    info.end = std::min(info.end, window_.to);
    info.windowed |= is_selective();
    sink_.begin(survey_.catalog);

    mark_time_between_feeds();
    for (size_t i = 0; i < survey_.feeds.size(); ++i) read(survey_.feeds[i], i);
    if (name_cut_ && !name_cut_->has_matched()) {
      throw Error("no zone is called " + in_quotes(*selection_.within),
                  "`skein report --rows 0` lists the names");
    }
    gaps_.add_to(findings_);
    findings_.derive("unfinished_zones", self_time_.unfinished_zones(),
                     "Zones were never ended; each lasts as long as its thread was seen.");
    findings_.derive(
        "not_exported",
        wishes_.drops_stacks && survey_.samples + survey_.catalog.code.stacks.size() > 0 ? 1 : 0,
        "CPU samples, waits and call stacks are not written in this format; Perfetto's and "
        "Chrome's have the samples and waits.");
    if (ledger_) {
      write_all([&](const auto& pass_on) { ledger_->deliver(wishes_, pass_on); }, feeds_done,
                memory_done);
    }
    const Deferred::Rules rules = {info.windowed, name_cut_.has_value()};
    write_all([&](const auto& pass_on) { deferred_.deliver(rules, pass_on); }, memory_done, 1);
    sink_.finish(findings_);
  }

 private:
  [[nodiscard]] bool is_selective() const {
    return selection_.from || selection_.to || selection_.within;
  }

  void write(Parcel& parcel) {
    if (process_cut_) process_cut_->cut(parcel);
    if (edit_) edit_(parcel);
    sink_.write(parcel);
  }

  // `from` and `to` are shares of the work.
  void write_all(const Reading& read, double from, double to) {
    const auto receive = [&](Parcel& parcel, double done) {
      write(parcel);
      progress_(from + (to - from) * done);
    };
    // A small trace is not worth a thread, least of all inside a traced program.
    rows_read_ < Parcel::max_zones ? read(receive) : read_ahead(read, receive);
  }

  // Nothing is known of it, so it must not count as idle.
  void mark_time_between_feeds() {
    std::vector<TimeRange> ranges;
    for (const PlacedFeed& feed : survey_.feeds) ranges.push_back({feed.info.start, feed.info.end});
    std::ranges::sort(ranges, {}, &TimeRange::start);
    Parcel parcel;
    Nanos covered = ranges[0].end;
    for (const TimeRange range : ranges) {
      if (range.start > covered)
        parcel.gaps.push_back({0, GapKind::paused, covered, range.start - covered});
      covered = std::max(covered, range.end);
    }
    pass_on(parcel, window_, true);
  }

  void read(const PlacedFeed& placed, size_t index) {
    const Window window = {std::max(window_.from, placed.info.start), window_.to};
    const bool is_partial = is_selective() || placed.info.windowed;
    ZoneRepair repair;
    placed.feed->read(Feed::Detail::all, [&](Parcel& parcel, double done) {
      rows_read_ += parcel.row_count();
      placed.placement.apply(parcel);
      repair.repair(parcel);
      if (ledger_) ledger_->take_from(parcel, placed.info);
      pass_on(parcel, window, is_partial);
      const double share =
          (static_cast<double>(index) + done) / static_cast<double>(survey_.feeds.size());
      progress_(survey_done + (feeds_done - survey_done) * share);
    });
    repair.close_all(survey_.catalog, [&](Parcel& parcel) { pass_on(parcel, window, is_partial); });
    if (sample_cut_) sample_cut_->deliver([&](Parcel& parcel) { write(parcel); });
    deferred_.end_feed(window, is_partial);
  }

  void pass_on(Parcel& parcel, Window window, bool is_partial) {
    for (const Finding& finding : parcel.findings) findings_.add(finding);
    parcel.clear_entities();

    if (is_partial) cut_to_window(parcel, window);
    if (name_cut_) cut_by_name(*name_cut_, parcel);
    deferred_.take_from(parcel, window);
    self_time_.derive(parcel);
    survey_.anchors.offer(parcel);
    deferred_.note_launches(parcel);
    for (const Gap& gap : parcel.gaps) gaps_.count(gap);
    if (parcel.row_count() > 0) write(parcel);
  }

  void cut_by_name(NameCut& cut, Parcel& parcel) {
    cut.cut(parcel);
    if (!sample_cut_) return;
    for (const auto& [thread, ranges] : cut.insides()) {
      for (const TimeRange range : ranges)
        sample_cut_->add_inside(survey_.catalog.threads.at(thread).tid, range);
    }
    sample_cut_->take_from(parcel);
  }

  Survey& survey_;
  const Selection& selection_;
  Sink& sink_;
  Findings& findings_;
  const Progress& progress_;
  const Edit& edit_;
  Sink::Wishes wishes_;
  Window window_;
  uint64_t rows_read_ = 0;
  std::optional<ProcessCut> process_cut_;
  std::optional<NameCut> name_cut_;
  std::optional<SampleCut> sample_cut_;
  std::optional<Ledger> ledger_;
  SelfTime self_time_;
  GapFindings gaps_;
  Deferred deferred_;
};

}  // namespace

bool Selection::has(const Process& candidate) const {
  return (!process || *process == candidate.name || *process == std::to_string(candidate.pid)) &&
         (!rank || rank == rank_of(candidate));
}

Findings replay(std::span<const std::unique_ptr<Feed>> feeds, const Selection& selection,
                Sink& sink, const Progress& progress, const Edit& edit) {
  const Progress report = progress ? progress : [](double /*done*/) {};
  Findings findings;
  Survey surveyed = survey(feeds, findings, [&](double done) { report(survey_done * done); });
  Replay(surveyed, selection, sink, findings, report, edit).run();
  return findings;
}

}  // namespace skein::timeline
