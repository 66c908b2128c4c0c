// Why a GPU was idle, and what its work was and came from.
#pragma once

#include <set>

#include "questions/efficiency/figures.hpp"
#include "questions/gpu/device_use.hpp"
#include "questions/gpu/launch_places.hpp"
#include "questions/gpu/outliers.hpp"
#include "questions/gpu/queue_waits.hpp"
#include "questions/path/pursuit.hpp"
#include "questions/shared/by_name.hpp"
#include "questions/shared/spread.hpp"
#include "questions/start_up/figures.hpp"

namespace skein::questions {

// The kinds of the rows of idle time. docs/analysing/gpu-time.md defines them.
namespace idle {
constexpr std::string_view host = "host";
constexpr std::string_view launching = "launching";
constexpr std::string_view launch_gap = "launch_gap";
constexpr std::string_view synchronisation = "synchronisation";
constexpr std::string_view allocator = "allocator";
constexpr std::string_view start_up = "start_up";
constexpr std::string_view compilation = "compilation";
constexpr std::string_view display = "display";
constexpr std::string_view other_gpu = "other_gpu";
constexpr std::string_view queued = "queued";
constexpr std::string_view unknown = "unknown";
}  // namespace idle

// Its gaps, as Holistic Trace Analysis divides them.
struct QueueRow {
  std::string device;
  std::string name;
  uint64_t operations = 0;
  Nanos host_wait = 0;
  Nanos kernel_wait = 0;
  Nanos other_wait = 0;
};

struct GpuFigures {
  // The line of the user's code that stands behind much of a kind of idle time, of a family, or of
  // the outliers.
  struct Line {
    std::string_view kind;
    CodeLine place;
  };

  std::vector<ShareRow> idle;     // named by the place of the host
  std::vector<ShareRow> outside;  // the host's zones before the first operation and after the last
  std::vector<QueueRow> queues;
  std::vector<QueueWaitRow> queue_waits;
  std::vector<ShareRow> families;
  // Of the operations whose launch is known.
  Sum launched;
  std::vector<ShareRow> by_zone;
  std::vector<ShareRow> by_operator;
  std::vector<ShareRow> by_module;
  std::vector<ShareRow> by_shape;
  std::vector<ShareRow> by_line;
  bool are_lines_estimated = false;
  std::vector<ShareRow> elementwise_sources;  // modules, or else operators, or else zones
  Spread launch_delay;                        // from the end of the call, and at least 0
  Spread launch_latency;                      // the same for those that found the device idle
  std::vector<OutlierRow> outliers;           // the largest excess first
  std::vector<Line> lines;
  // The part of the idle time of the kind `host` that no lack of a processor can explain.
  Nanos certain_stalls = 0;
  bool runs_on_cpus = false;  // its devices are software, such as lavapipe or PoCL
};

class GpuFiguresBuilder {
 public:
  GpuFiguresBuilder(const Catalog& catalog, History& history, const StartUp& start_up,
                    EfficiencyBuilder& efficiency)
      : catalog_(catalog), history_(history), start_up_(start_up), efficiency_(efficiency) {}

  void add(const Parcel& parcel);
  // In order of start. Returns how much of the pause may be work that was cut away.
  Nanos add(const GpuOp& op, DeviceUse::Pause before);
  GpuFigures finish(const Pursuit* pursuit);

 private:
  struct Launched {
    Sum all;
    std::map<Family, Sum> families;
  };
  struct Named {
    std::optional<Family> family;  // as a kernel's name
    OutlierSearch outliers;
    LaunchPlaces::LastLines last_lines;
  };
  struct QueueState {
    QueueRow row;
    Nanos busy_until = 0;
  };

  // These two return the same.
  Nanos explain(const GpuOp& op, DeviceUse::Pause pause);
  Nanos explain_host(Key thread, Nanos from, Nanos to);
  [[nodiscard]] std::string_view own_cause_of(const History::Stay& stay) const;
  void add_idle(const History::Stay& stay, std::string_view cause);
  void add_stall(const History::Stay& stall, bool is_start_up);
  void add_to_queue(const GpuOp& op);
  void add_outside(GpuFigures& figures);
  void add_launches(GpuFigures& figures) const;
  void add_outliers(GpuFigures& figures);
  void add_lines(GpuFigures& figures) const;
  void add_line(GpuFigures& figures, std::string_view kind,
                const std::map<uint32_t, Sum>& by_place) const;

  const Catalog& catalog_;
  History& history_;
  const StartUp& start_up_;
  EfficiencyBuilder& efficiency_;
  LaunchPlaces launch_places_{catalog_, history_};
  QueueWaitsBuilder queue_waits_{history_.places.names};
  std::map<std::pair<uint32_t, std::string_view>, Sum> idle_;  // by place and cause
  std::map<Key, QueueState> queues_;
  ByName<Named> by_name_;
  std::map<Family, Sum> families_;
  std::unordered_map<uint32_t, Launched> by_place_;
  SpreadBuilder delay_;
  SpreadBuilder latency_;
  int64_t spare_values_ = 100'000;
  TimeRange span_;
  Key first_launcher_ = 0;
  std::set<Key> working_;  // the devices that have begun a kernel or a pass
  std::map<std::pair<Key, int64_t>, Nanos> preempted_;  // by process and tid
  Nanos long_stalls_ = 0;
  std::vector<History::Stay> early_stalls_;  // long ones, which samples may yet show to be start-up
  bool presents_ = false;
  bool runs_on_cpus_ = false;
};

}  // namespace skein::questions
