#include "view/lanes/kept_trail.hpp"

namespace skein::view {

void KeptTrail::add_step(std::string_view series, Runner thread, TimeRange time) {
  steps_.add({time.start, time.end}, std::string(bytes_of(thread)).append(series));
}

void KeptTrail::add_to_path(Runner runner, TimeRange time) {
  path_.add({time.start, time.end}, bytes_of(runner));
}

void KeptTrail::add_waker(int64_t waiter_tid, Nanos time, int64_t waker_tid) {
  wakings_.push_back({waiter_tid, time, waker_tid});
}

Offset KeptTrail::write(const std::vector<questions::StepRow>& series, Nanos origin, Tracks& tracks,
                        Appender& out) {
  steps_.read([&](SortKey time, std::string_view record) {
    const auto row = std::ranges::find(series, record.substr(sizeof(Runner)), [](const auto& each) {
      return std::string_view(each.is_found ? each.landmark : each.name);
    });
    if (row == series.end()) return;
    const auto thread = ByteReader(record).plain<Runner>();
    Track* track = tracks.named(thread.process, TrackKind::frames, row->name);
    if (track == nullptr) return;
    const Item step = {time.first - origin, time.second - time.first,
                       out.add(Site{row->name, "step", row->landmark}),
                       static_cast<uint64_t>(thread.tid)};
    const size_t free = Tracks::free_row(*track, EventKind::frames, step.start);
    tracks.lane(*track, EventKind::frames, free).add(step);
  });

  Track* last_track = nullptr;
  Item last = {.label = out.add(Site{"critical path"})};
  const auto end_stretch = [&] {
    if (last_track != nullptr) tracks.lane(*last_track, EventKind::path).add(last);
  };
  path_.read([&](SortKey time, std::string_view record) {
    const auto runner = ByteReader(record).plain<Runner>();
    Track* track = runner.queue != 0 ? tracks.of_queue(runner.queue)
                                     : tracks.of_tid(runner.process, runner.tid, "");
    if (track != last_track || time.first - origin != last.end()) {
      end_stretch();
      last_track = track;
      last.start = time.first - origin;
    }
    last.duration = time.second - origin - last.start;
  });
  end_stretch();

  for (Waking& waking : wakings_) waking.time -= origin;
  return out.add_array(wakings_);
}

}  // namespace skein::view
