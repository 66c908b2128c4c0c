// Requests in the formats that have none of their own.
#include "requests/support.hpp"

namespace skein::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class RequestExports : public testing::TestWithParam<const char*> {
 protected:
  std::string exported() {
    const std::string path = scratch / (std::string("t") + GetParam());
    ensemble_scene().save(scratch / "t.skein");
    convert(scratch / "t.skein", path);
    return path;
  }

  Scratch scratch;
};
using RequestTimelines = RequestExports;

TEST_P(RequestTimelines, PerfettoShowsRowsWithPhasesAndArrowsToKernels) {
  REQUIRE_PERFETTO();
  const PerfettoVerdict verdict = ask_perfetto(
      exported(),
      {"select p.name, s.name, s.dur / 1000000 from slice s join slice p on s.parent_id = p.id "
       "where p.name in ('whole', 'second') order by s.ts",
       "select coalesce(extract_arg(r.arg_set_id, 'args.id'), extract_arg(r.arg_set_id, "
       "'debug.id')) as number, k.name from flow join slice o on slice_out = o.id join slice r on "
       "r.id = coalesce(o.parent_id, o.id) join slice k on slice_in = k.id where r.category like "
       "'%request' and k.category = 'skein.gpu_op.kernel' order by number"});
  EXPECT_THAT(verdict.faults, IsEmpty());
  EXPECT_THAT(verdict.answers[0],
              ElementsAre("whole|receive|1", "second|queue|7", "second|compute|5", "whole|send|1"));
  EXPECT_THAT(verdict.answers[1], ElementsAre("2|first", "3|first", "4|second"));
}

TEST_P(RequestExports, ReadBackAsAsyncZonesAndLeaveLaunchesAlone) {
  const Trace trace = load_trace(exported());
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  EXPECT_THAT(briefly(trace), Contains(StartsWith("async whole 1000000+31000000 id=1")));
  EXPECT_THAT(briefly(trace), Contains("kernel first 4000000+8000000 < launch"));
}

INSTANTIATE_TEST_SUITE_P(Requests, RequestTimelines, testing::Values(".json", ".pftrace"));
INSTANTIATE_TEST_SUITE_P(Requests, RequestExports,
                         testing::Values(".json", ".pftrace", ".db", ".ctf"));

}  // namespace
}  // namespace skein::test
