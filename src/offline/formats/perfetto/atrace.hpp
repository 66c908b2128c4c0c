// Reads the markers that programs write into the kernel's trace, such as "B|1234|draw". Android's
// ATRACE macros make them.
#pragma once

#include <unordered_map>

#include "formats/import/track_events.hpp"
#include "formats/perfetto/clocks.hpp"
#include "formats/perfetto/descriptors.hpp"

namespace skein::perfetto {

class Atrace {
 public:
  Atrace(Import& import, TrackEvents& events, Descriptors& tracks)
      : import_(import), events_(events), tracks_(tracks) {}

  // An end need not name its process, and may stand before its begin, in another CPU's bundle. So
  // all bundles and lists of processes are surveyed before any bundle is read.
  void survey_bundle(std::string_view bundle);
  void survey_processes(std::string_view tree);

  // `origin` is added to all times. Returns whether the bundle held nothing but markers.
  bool read(std::string_view bundle, const Clocks& clocks, Nanos origin);

 private:
  bool add(std::string_view text, int64_t tid, Nanos time);

  Import& import_;
  TrackEvents& events_;
  Descriptors& tracks_;
  std::unordered_map<int64_t, int64_t> process_of_;  // by thread
};

}  // namespace skein::perfetto
