#include "formats/import/track_samples.hpp"

namespace skein {

void TrackSamples::finish(Tracks& tracks, Import& import, const StackFinder& find_stack) {
  if (held_.size() == 0) return;
  const Tracks::Names names = tracks.names_of_rows();
  const auto pass_on = [&](auto event) {
    if (!import.catalog.processes.contains(event.process))
      tracks.add_process(event.process, import.catalog);
    if (const auto name = names.find({event.process, event.tid}); name != names.end())
      event.thread_name = name->second;
    if (find_stack && event.stack != StackId{}) event.stack = find_stack(event.stack);
    import.add(event);
  };
  Arena arena;
  held_.drain([&](int64_t kind, std::string_view record) {
    if (static_cast<size_t>(kind) == kind_of<CpuSample>()) {
      pass_on(RowReader(record).event<CpuSample>(arena));
    } else {
      pass_on(RowReader(record).event<CpuWait>(arena));
    }
  });
}

}  // namespace skein
