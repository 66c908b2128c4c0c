// All the figures that ask where a thread was at some time.
#pragma once

#include "questions/critical_path/figures.hpp"
#include "questions/efficiency/figures.hpp"
#include "questions/failures/figures.hpp"
#include "questions/gpu/figures.hpp"
#include "questions/steps/figures.hpp"

namespace skein::questions {

struct Evidence {
  GpuFigures gpu;
  std::vector<ShareRow> start_up;  // with the allocator
  Nanos start_up_time = 0;         // of the process that has the most
  std::vector<StepRow> steps;
  std::vector<ShareRow> critical_path;
  GpuLead gpu_lead;
  EfficiencyFigures efficiency;
  std::vector<FailureRow> failures;
};

class Investigation {
 public:
  Investigation(const Catalog& catalog, std::string step_zone, bool keeps_shapes,
                std::optional<std::string> within, Trail& trail)
      : history_(catalog, keeps_shapes, std::move(within)),
        start_up_(catalog),
        steps_(catalog, std::move(step_zone), trail),
        efficiency_(catalog, history_.places),
        gpu_(catalog, history_, start_up_, efficiency_),
        path_(catalog, history_, trail) {}

  // Takes all of it but the GPU operations.
  void add(const Parcel& parcel) {
    const std::vector<History::SiteInfo>& sites = history_.add(parcel);
    for (size_t i = 0; i < sites.size(); ++i) {
      if (sites[i].line != 0) history_.places.note_line(sites[i].line, parcel.sites[i]);
    }
    start_up_.add(parcel, sites);
    efficiency_.add(parcel);
    gpu_.add(parcel);
    failures_.add(parcel, sites);
    steps_.add(parcel, sites, history_.places.names);
    for (const Link& link : parcel.links) path_.add(link);
  }

  // Returns how much of the pause may be work that was cut away.
  Nanos add(const GpuOp& op, DeviceUse::Pause before) {
    seal();
    path_.add(op);
    steps_.add(op);
    return gpu_.add(op, before);
  }

  // `pursuit` is null in a trace without samples or waits.
  Evidence finish(const Pursuit* pursuit) {
    seal();
    return {gpu_.finish(pursuit),
            start_up_.rows(history_.places.names),
            start_up_.longest_total(),
            steps_.rows(history_),
            path_.rows(),
            path_.lead(),
            efficiency_.finish(),
            failures_.rows(history_)};
  }

 private:
  void seal() {
    history_.seal();
    start_up_.seal(history_);
  }

  History history_;
  StartUp start_up_;
  Steps steps_;
  EfficiencyBuilder efficiency_;
  GpuFiguresBuilder gpu_;
  CriticalPath path_;
  Failures failures_;
};

}  // namespace skein::questions
