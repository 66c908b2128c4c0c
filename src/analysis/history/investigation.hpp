// All the figures that ask where a thread was at some time.
#pragma once

#include "analysis/history/critical_path.hpp"
#include "analysis/history/gpu_figures.hpp"
#include "analysis/history/steps.hpp"

namespace skein::analysis {

struct Evidence {
  GpuFigures gpu;
  std::vector<ShareRow> start_up;  // with the allocator
  Nanos start_up_time = 0;         // of the process that has the most
  std::vector<StepRow> steps;
  std::vector<ShareRow> critical_path;
};

class Investigation {
 public:
  Investigation(const Catalog& catalog, std::string step_zone, bool keeps_shapes,
                std::optional<std::string> within)
      : history_(catalog, keeps_shapes, std::move(within)),
        start_up_(catalog),
        steps_(catalog, std::move(step_zone)),
        gpu_(catalog, history_, start_up_),
        path_(catalog, history_) {}

  // Takes all of it but the GPU operations.
  void add(const Batch& batch) {
    const std::vector<History::SiteInfo>& sites = history_.add(batch);
    start_up_.add(batch, sites);
    steps_.add(batch, sites, history_.places.names);
    for (const Link& link : batch.links) path_.add(link);
  }

  // Returns how much of the pause may be work that was cut away.
  Nanos add(const GpuOp& op, DeviceUse::Pause before) {
    seal();
    path_.add(op);
    return gpu_.add(op, before);
  }

  Evidence finish() {
    seal();
    return {gpu_.finish(), start_up_.rows(history_.places.names), start_up_.longest_total(),
            steps_.rows(history_), path_.rows()};
  }

 private:
  void seal() {
    history_.seal();
    start_up_.seal(history_);
  }

  History history_;
  StartUp start_up_;
  Steps steps_;
  GpuFiguresBuilder gpu_;
  CriticalPath path_;
};

}  // namespace skein::analysis
