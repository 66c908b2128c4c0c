// Follows requests from their begin to their release, for the flight recorder.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "model/parcel.hpp"

namespace skein::collector {

class OpenRequests {
 public:
  // Calls on_release(request) with the extent of its timestamps, and those that tell its latency.
  // The begins of those that are released here and began earlier are repeated in the parcel, since
  // old blocks are forgotten.
  void follow(Parcel& parcel, const std::function<void(const Request&)>& on_release);

 private:
  struct Open {
    Request request;  // without its texts; its id is 0 until its begin has come
    std::string model;
    std::string caller_id;
    TimeRange extent;
    std::vector<RequestActivity> bounds;
    uint64_t begun_in = 0;
  };
  struct Release {
    EventId id;
    Nanos time;
  };

  static void note(Open& open, const RequestActivity& activity);

  std::map<EventId, Open> open_;
  std::vector<Release> early_releases_;  // another thread's records may be decoded first
  uint64_t parcel_count_ = 0;
};

}  // namespace skein::collector
