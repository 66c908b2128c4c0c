// The dialects of AMD's older tools: rocprof, the JSON plugin of rocprofv2, and rocmProfileData.
#pragma once

#include <map>

#include "formats/chrome/entry.hpp"

namespace skein::chrome {

class Rocprof {
 public:
  explicit Rocprof(Context& context) : context_(context) {}

  // False if the event is an ordinary one.
  bool take(const Entry& entry);
  // After the rows have become threads.
  void finish();

 private:
  struct GpuRow {
    std::string device;
    std::string queue;
    std::string pid;  // empty if the file does not tell
  };

  bool take_v1(const Entry& entry);
  bool take_v2(const Entry& entry);
  bool take_profile_data(const Entry& entry);
  EventId add_op(const TrackEvent& event, GpuOpKind kind, const GpuRow& place, Correlation launch);
  std::string_view group_name(const Entry& entry);

  Context& context_;
  std::map<Key, GpuRow> queues_;
  bool is_v2_ = false;
};

}  // namespace skein::chrome
