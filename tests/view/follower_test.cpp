// The lanes of a growing trace, kept up piece by piece, are those that a whole reading gives.
#include "view/live/follower.hpp"

#include <fcntl.h>

#include "model/memory.hpp"
#include "view/answers/answers.hpp"
#include "view/lanes/records.hpp"
#include "view/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

// A line for each event, with all that the page shows of it. A pool's levels are thinned to the
// length of what is read, so only the highest and the last count.
Rows events_in(const view::LaneFile& file) {
  Rows rows;
  for (const view::Lane& lane : file.lanes()) {
    if (view::Records(file).name(lane.title).starts_with(live_bytes_prefix)) {
      rows.push_back(fmt::format("pool {} {}", lane.root.high, lane.root.last));
      continue;
    }
    for (uint64_t ordinal = 0; ordinal < lane.root.count; ++ordinal)
      rows.push_back(view::event_json(file, view::ItemId{lane.id, ordinal}));
  }
  nlohmann::json trace = nlohmann::json::parse(file.trace_json());
  for (const char* key : {"duration", "overview", "weights"}) rows.push_back(trace[key].dump());
  return rows;
}

class Following : public Test {
 protected:
  // As a collector holds it.
  void SetUp() override {
    flock lock = {.l_type = F_WRLCK};
    ASSERT_EQ(fcntl(file.descriptor(), F_OFD_SETLK, &lock), 0);
  }

  // Writes the sketch but for its ending, and returns how many rows each update has read.
  std::vector<uint64_t> follow(Sketch& sketch, size_t updates, size_t compared_every = 1) {
    const std::string bytes = sketch.stored();
    const size_t piece = (bytes.size() - 1) / updates;
    std::vector<uint64_t> rows;
    for (size_t i = 0; i < updates; ++i) {
      file.write(std::string_view(bytes).substr(i * piece, piece));
      const view::LaneFile followed(follower.update());
      rows.push_back(follower.rows_read());
      if ((i + 1) % compared_every != 0) continue;
      const Rows got = events_in(followed);
      const Rows expected = events_in(view::Snapshot({{path}, {}, false}).file);
      const auto [mine, true_one] = std::ranges::mismatch(got, expected);
      EXPECT_EQ(mine == got.end() ? "" : *mine, true_one == expected.end() ? "" : *true_one)
          << "at update " << i;
    }
    return rows;
  }

  Scratch scratch;
  std::string path = scratch / "live.skein";
  File file = File::open(path, O_RDWR | O_CREAT, 0600);
  view::Follower follower{path, {.lag = 3 * ms, .least_rows = 10}};
};

// Frames of a millisecond. Kernels, requests, blocks and async zones each outlast theirs.
Sketch game(const std::function<void(Sketch&, int frame)>& also = {}) {
  constexpr int frames = 240;
  Sketch sketch;
  sketch.begin(0, "main");
  EventId request = 0;
  EventId loading = 0;
  for (int frame = 0; frame < frames; ++frame) {
    const Nanos now = frame * ms;
    sketch.mark(now, "");
    sketch.parcel().marks.back().kind = MarkKind::frame;
    if (frame % 50 == 0) sketch.begin(now, "level");
    const EventId update = sketch.begin(now + 1, "update");
    const EventId launch = sketch.zone(now + 100, now + 200 + frame, "launch");
    sketch.end(now + 500 * us);
    if (frame % 50 == 49) sketch.end(now + 600 * us);
    sketch.kernel(now + 1200 * us, now + 2500 * us, "shade", launch, 1 + frame % 2);

    Parcel& parcel = sketch.parcel();
    parcel.links.push_back({launch, sketch.zone(now + 700 * us, now + 800 * us, "job", 2)});
    parcel.counters.push_back({1, "entities", now, int64_t{frame}});
    parcel.cpu_samples.push_back({1, frame < 100 ? 77 : 11, "thread", now + 400 * us, 100 * us});
    const uint64_t address = static_cast<uint64_t>(frame) + 1;
    parcel.allocations.push_back(
        {1, AllocationKind::allocate, "pool", now, 0, address, 1 + address % 7});
    if (frame >= 30 && frame % 3 != 0)
      parcel.allocations.push_back(
          {1, AllocationKind::free, "pool", now + 900 * us, 0, address - 30});

    if (frame % 4 == 0) {
      if (loading != 0) parcel.async_ends.push_back({loading, now});
      parcel.async_zones.push_back({loading = sketch.new_id(), 1, {"loading"}, now, 0, true});
      parcel.requests.push_back({.id = request = sketch.new_id(),
                                 .thread = 1,
                                 .number = address,
                                 .model = "m",
                                 .start = now,
                                 .unfinished = true});
      parcel.request_activities.push_back({request, ActivityKind::timestamp, "REQUEST_START", now});
    }
    const EventId batch = sketch.new_id();
    parcel.request_batches.push_back({batch, 1, "step", now + 1});
    parcel.batch_members.push_back({batch, request, 1});
    parcel.batch_scopes.push_back({update, batch});
    if (frame % 4 == 3) {
      parcel.request_activities.push_back(
          {request, ActivityKind::timestamp, "REQUEST_END", now + 900 * us});
      parcel.request_activities.push_back({request, ActivityKind::release, "", now + 900 * us});
    }
    if (also) also(sketch, frame);
    sketch.next_parcel();
  }
  return sketch;
}

TEST_F(Following, AnUpdateReadsOnlyWhatIsNewAndShowsTheWhole) {
  Sketch sketch = game();
  const std::vector<uint64_t> rows = follow(sketch, 40, 8);
  EXPECT_LT(std::ranges::max(std::span(rows).subspan(10)), rows[4] * 3 / 2);
}

TEST_F(Following, AnEventThatComesLateIsNotLost) {
  Sketch sketch = game([](Sketch& late, int frame) {
    if (frame == 100) late.kernel(20 * ms, 21 * ms, "late");
  });
  const std::vector<uint64_t> rows = follow(sketch, 40, 20);
  EXPECT_LT(rows.back(), std::ranges::max(rows) / 2);
}

TEST_F(Following, AKernelFindsALaunchThatIsLongSettled) {
  Sketch sketch = game([](Sketch& late, int frame) {
    if (frame == 100) late.kernel(100 * ms, 101 * ms, "long queued", 4);
  });
  follow(sketch, 40, 20);
}

TEST_F(Following, ALinkFindsAZoneThatIsLongSettled) {
  Sketch sketch = game([](Sketch& late, int frame) {
    if (frame == 100)
      late.parcel().links.push_back({4, late.mark(100 * ms + 900 * us, "at last", 2)});
  });
  follow(sketch, 40, 20);
}

TEST_F(Following, AnArrowToAZoneThatStaysOpenIsKeptAndCostsNothing) {
  Sketch sketch = game([](Sketch& open, int frame) {
    // The first zone of all lasts as long as the trace.
    if (frame == 2) open.parcel().links.push_back({1, open.mark(2 * ms + 900 * us, "spawn", 2)});
  });
  const std::vector<uint64_t> rows = follow(sketch, 40, 20);
  EXPECT_LT(rows.back(), rows[4] * 3 / 2);
}

TEST_F(Following, AnEndThatIsStoredBeforeItsBeginDoesNotHoldUpTheSeam) {
  EventId next = 0;
  Sketch sketch = game([&](Sketch& crossed, int frame) {
    Parcel& parcel = crossed.parcel();
    if (frame > 0)
      parcel.async_zones.push_back({next, 1, {"handed over"}, frame * ms - 200 * us, 0, true});
    parcel.async_ends.push_back({next = crossed.new_id(), frame * ms + 900 * us});
  });
  const std::vector<uint64_t> rows = follow(sketch, 40, 20);
  EXPECT_LT(rows.back(), rows[4] * 3 / 2);
}

TEST_F(Following, ARequestMayBeginLongBeforeItsFirstActivity) {
  EventId id = 0;
  Sketch sketch = game([&](Sketch& slow, int frame) {
    Parcel& parcel = slow.parcel();
    const Nanos now = frame * ms;
    if (frame == 20)
      parcel.requests.push_back({.id = id = slow.new_id(),
                                 .thread = 1,
                                 .number = 999,
                                 .model = "slow",
                                 .start = now,
                                 .unfinished = true});
    if (frame == 70 || frame == 100)
      parcel.request_activities.push_back(
          {id, ActivityKind::timestamp, frame == 70 ? "REQUEST_START" : "REQUEST_END", now});
    if (frame == 100) parcel.request_activities.push_back({id, ActivityKind::release, "", now});
  });
  follow(sketch, 40, 20);
}

TEST_F(Following, TheMemoryOfAProcessThatHasEndedIsNotCarriedOn) {
  Sketch sketch = game([](Sketch& forking, int frame) {
    Parcel& parcel = forking.parcel();
    Process child = {.key = 2, .pid = 20, .name = "child", .start = 10 * ms, .end = frame * ms};
    if (frame == 10) {
      parcel.processes.push_back(child);
      parcel.threads.push_back({.key = 3, .process = 2, .tid = 20});
      parcel.allocations.push_back({3, AllocationKind::allocate, "pool", 10 * ms, 0, 64, 5000});
    } else if (frame == 20) {
      child.ending = Ending::exited;
      parcel.processes.push_back(child);
    }
  });
  follow(sketch, 40, 20);
}

TEST_F(Following, AnotherRecordingAtThePathHasNothingOfTheFirst) {
  Sketch first = game();
  follow(first, 10, 10);
  ASSERT_EQ(ftruncate(file.descriptor(), 0), 0);
  ASSERT_EQ(lseek(file.descriptor(), 0, SEEK_SET), 0);
  Sketch second =
      game([](Sketch& other, int frame) { other.mark(frame * ms + 900 * us, "other"); });
  follow(second, 2);
}

}  // namespace
}  // namespace skein::test
