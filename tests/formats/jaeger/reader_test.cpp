#include "formats/foreign_fixture.hpp"

namespace skein::test {
namespace {

using Jaeger = ForeignFile;

TEST_F(Jaeger, ServerSpansAreRequestsAndOthersAsyncZones) {
  const size_t start = jaeger_trace.find(R"({"traceID")");
  const std::string bare = jaeger_trace.substr(start, jaeger_trace.rfind(']') - start);
  for (const std::string& text : {jaeger_trace, bare, "[" + bare + "]"}) {
    save(text);
    EXPECT_THAT(ask("select model, dur_ns from requests"), ElementsAre("GET /cart|1000000"));
    EXPECT_THAT(ask("select p.name as service, z.name, z.start_ns - (select start_ns from trace), "
                    "z.dur_ns from async_zones z join processes p using (process_key)"),
                ElementsAre("mysql|SQL SELECT|100000|300000"));
    EXPECT_THAT(ask("select time_ns - (select start_ns from trace) from request_activities where "
                    "name = 'miss'"),
                ElementsAre("50000"));
    EXPECT_THAT(ask("select key, value from args"),
                AllOf(Contains("rows|3"), Not(Contains(HasSubstr("hunter2")))));
    EXPECT_THAT(findings(), ElementsAre("environment_removed|1", "skipped_events|1"));
  }
}

}  // namespace
}  // namespace skein::test
