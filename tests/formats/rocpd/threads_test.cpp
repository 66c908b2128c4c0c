// Exports so long that a second thread inserts rows while the first makes more.
#include <gmock/gmock.h>

#include <filesystem>

#include "base/error.hpp"
#include "formats/judges.hpp"
#include "support/full_disk.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class LongRocpdExport : public ::testing::Test {
 protected:
  // A zone's name follows from its start, and comes twice in a row. Each mark needs a new track.
  // A sketch gives arguments to every fifth event.
  void SetUp() override {
    Sketch sketch;
    for (Nanos time = 0; time < 30'001; ++time) {
      sketch.zone(time, time + 1, std::to_string(time / 2 % 7));
      if (time % 7'000 != 6'999) continue;
      sketch.mark(time, std::to_string(time));
      sketch.next_parcel();
    }
    sketch.save(scratch / "t.skein");
  }

  void export_it() { convert(scratch / "t.skein", scratch / "t.db"); }

  Scratch scratch;
};

TEST_F(LongRocpdExport, KeepsEachRowWithItsOwnValues) {
  REQUIRE_PROGRAM("sqlite3");
  export_it();
  EXPECT_THAT(ask_sqlite(scratch / "t.db", R"(
    select count(*), count(distinct start), sum(name = cast(start / 2 % 7 as text)),
      sum(extdata ->> 'message' = name) from regions;
    select count(*) from rocpd_region join rocpd_arg using (event_id)
      where name = 'time' and value = cast(start as text);
    select count(*) from samples where name = cast(timestamp as text);
    pragma integrity_check)"),
              ElementsAre("30001|30001|30001|30001", "6001", "4", "ok"));
}

TEST_F(LongRocpdExport, LeavesNoFileWhenThereIsNoRoom) {
  const auto export_to_a_full_disk = [&] {
    const FullDisk full(2 << 20);
    export_it();
  };
  EXPECT_THAT(export_to_a_full_disk, ThrowsMessage<Error>(HasSubstr("cannot write")));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

}  // namespace
}  // namespace skein::test
