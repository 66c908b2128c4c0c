// Batches for requests whose format tells of none. Triton gives every request of a batch the same
// two times for its compute phase, and that is how they are found.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/spill_sort.hpp"
#include "model/requests.hpp"
#include "model/row_codec.hpp"

namespace skein::timeline {

class Inference {
 public:
  void add(const Request& request);
  // Each member has the weight 1.
  void drain(const std::function<void(const RequestBatch&)>& receive);
  // Tells of the models whose requests made requests of others, perhaps many times.
  void drain_calls(
      const std::function<void(std::string_view caller, std::string_view callee)>& tell);

 private:
  struct Compute {
    std::string_view model;
    int64_t version = 0;
    EventId request = 0;
    Key thread = 0;
    Nanos answered = 0;  // its last response
    bool has_own_clock = false;

    static auto fields(auto& e) {
      return std::tie(e.model, e.version, e.request, e.thread, e.answered, e.has_own_clock);
    }
  };

  void align(SpillSort& members, SpillSort& changes);
  static void slice(SpillSort& changes, SpillSort& members);

  SpillSort computes_{size_t{4} << 20};  // by duration and start
  SpillSort families_{size_t{1} << 20};  // each request's model, followed by those of its children
  // For each model, the requests that went on after their compute phase, less those that did not.
  std::map<std::string, int64_t, std::less<>> lead_of_streams_;
  RowWriter row_;
};

}  // namespace skein::timeline
