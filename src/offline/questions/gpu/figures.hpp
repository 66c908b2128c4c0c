// Why a GPU was idle, and what its work was and came from.
#pragma once

#include "questions/gpu/device_use.hpp"
#include "questions/shared/by_name.hpp"
#include "questions/shared/spread.hpp"
#include "questions/start_up/figures.hpp"

namespace skein::questions {

// The kinds of the rows of idle time. docs/analysing/diagnosis.md defines them.
namespace idle {
constexpr std::string_view host = "host";
constexpr std::string_view launching = "launching";
constexpr std::string_view launch_gap = "launch_gap";
constexpr std::string_view synchronisation = "synchronisation";
constexpr std::string_view allocator = "allocator";
constexpr std::string_view start_up = "start_up";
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
  std::vector<ShareRow> idle;     // named by the place of the host
  std::vector<ShareRow> outside;  // the host's zones before the first operation and after the last
  std::vector<QueueRow> queues;
  std::vector<ShareRow> families;
  // Of the operations whose launch is known.
  Sum launched;
  std::vector<ShareRow> by_zone;
  std::vector<ShareRow> by_operator;
  std::vector<ShareRow> by_module;
  std::vector<ShareRow> by_shape;
  std::vector<ShareRow> by_line;
  std::vector<ShareRow> elementwise_sources;  // modules, or else operators, or else zones
  Spread launch_delay;                        // from the end of the call, and at least 0
  Spread launch_latency;                      // the same for those that found the device idle
};

class GpuFiguresBuilder {
 public:
  GpuFiguresBuilder(const Catalog& catalog, History& history, const StartUp& start_up)
      : catalog_(catalog), history_(history), start_up_(start_up) {}

  // In order of start. Returns how much of the pause may be work that was cut away.
  Nanos add(const GpuOp& op, DeviceUse::Pause before);
  GpuFigures finish();

 private:
  struct Launched {
    Sum all;
    Sum elementwise;
  };
  struct QueueState {
    QueueRow row;
    Nanos busy_until = 0;
  };

  // These two return the same.
  Nanos explain(const GpuOp& op, DeviceUse::Pause pause);
  Nanos explain_host(Key thread, Nanos from, Nanos to);
  void add_to_queue(const GpuOp& op);
  void add_outside(GpuFigures& figures);
  void add_launches(GpuFigures& figures) const;

  const Catalog& catalog_;
  History& history_;
  const StartUp& start_up_;
  std::map<std::pair<std::string_view, uint32_t>, Sum> idle_;  // by cause and place
  std::map<Key, QueueState> queues_;
  ByName<std::optional<Family>> kernel_families_;
  std::map<Family, Sum> families_;
  std::unordered_map<uint32_t, Launched> by_place_;
  SpreadBuilder delay_;
  SpreadBuilder latency_;
  int64_t spare_values_ = 100'000;
  TimeRange span_;
  Key first_launcher_ = 0;
};

}  // namespace skein::questions
