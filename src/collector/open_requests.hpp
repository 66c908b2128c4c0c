// Follows requests from their begin to their release, for the flight recorder.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "collector/options.hpp"
#include "model/parcel.hpp"

namespace skein::collector {

class OpenRequests {
 public:
  using OnWait = std::function<void(const Request& request, SlowRequest::In in, TimeRange wait)>;

  // Tells of each wait for a token as it ends, and of a request's latency as it is released. The
  // begins of those that began earlier are repeated in the parcel if they are released here or make
  // a token, since old blocks are forgotten.
  void follow(Parcel& parcel, const OnWait& on_wait);

 private:
  struct Open {
    Request request;  // without its texts; its id is 0 until its begin has come
    std::string model;
    std::string caller_id;
    TimeRange extent;
    std::vector<RequestActivity> bounds;
    std::optional<Nanos> last_token;
    uint64_t stated_in = 0;  // the last parcel that has its begin

    [[nodiscard]] Request named() const;
  };
  struct Release {
    EventId id;
    Nanos time;
  };

  static void note(Open& open, const RequestActivity& activity);
  void restate(Open& open, Parcel& parcel) const;
  static void note_token(Open& open, Nanos time, const OnWait& on_wait);

  std::map<EventId, Open> open_;
  std::vector<Release> early_releases_;  // another thread's records may be decoded first
  uint64_t parcel_count_ = 0;
};

}  // namespace skein::collector
