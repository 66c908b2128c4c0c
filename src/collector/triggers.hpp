// Watches the events for what should set off a snapshot.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "collector/open_requests.hpp"
#include "collector/options.hpp"
#include "store/draft.hpp"

namespace skein::collector {

struct Trigger {
  std::string reason;  // "zone 'draw' took 61 ms"
  Key thread;          // 0 if none
  Nanos time;
  Nanos since = time;  // the snapshot is to reach back at least to here
  Nanos not_before = 0;
};

class Triggers {
 public:
  Triggers(const Options& options, int64_t program_pid)
      : options_(options), program_pid_(program_pid) {}

  // For a program that is started after the collector.
  void set_program(int64_t pid) { program_pid_ = pid; }

  void watch(store::Draft& draft);

  // The earliest trigger that no snapshot covers, once a snapshot is due. They come at most one in
  // half a window, or in a second: so close together they would only repeat each other.
  std::optional<Trigger> take_due(Nanos now, bool is_last_chance);

 private:
  void watch_zone(std::string_view name, Key thread, Nanos start, Nanos duration);
  void watch_async_zones(const Parcel& parcel);
  void watch_request(const Request& request, SlowRequest::In in, TimeRange wait);
  void watch_frames(const Parcel& parcel);
  void watch_processes(store::Draft& draft);
  [[nodiscard]] Nanos threshold_for(std::string_view name) const;
  void fire(Trigger trigger);

  struct Begun {
    std::string name;
    Key thread;
    Nanos start;
  };

  const Options& options_;
  int64_t program_pid_;
  std::optional<Trigger> pending_;
  Nanos quiet_until_ = 0;
  OpenRequests open_requests_;
  std::map<EventId, Begun> open_async_zones_;
  std::map<EventId, Nanos> early_async_ends_;
  std::map<std::pair<Key, std::string>, Nanos> last_frames_;  // by process and series
};

}  // namespace skein::collector
