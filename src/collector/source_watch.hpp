// Follows how far each source gets, so that a recording can say why one gave nothing.
#pragma once

#include <set>
#include <string>

#include "collector/options.hpp"
#include "live/layout.hpp"
#include "model/findings.hpp"

namespace skein::collector {

// Whether a process that has the library with this file name would have something to record.
bool calls_for_skein(const std::string& library);

class SourceWatch {
 public:
  SourceWatch(const Options& options, const live::Header& header)
      : options_(options), header_(header) {}

  // A source that never loads cannot speak for itself, so now and then this looks which drivers
  // the processes have. It ever more rarely does, and not at all once all is well.
  void look(Nanos now);

  // At the end. False if a required source gave nothing.
  bool explain(bool has_gpu_work, Findings& findings) const;

 private:
  [[nodiscard]] bool has_reached(live::SourceId id, live::SourceStage stage) const;
  [[nodiscard]] bool is_all_well() const;
  void look_at(int64_t pid, int& allowance);
  // Empty if nothing suggests that the program used it.
  [[nodiscard]] std::string why_nothing_from(live::SourceId id) const;

  const Options& options_;
  const live::Header& header_;
  std::set<live::SourceId> used_;
  std::set<std::string_view> unsupported_;
  Nanos next_look_ = 0;
  Nanos interval_ = 100'000'000;
};

}  // namespace skein::collector
