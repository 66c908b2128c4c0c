#include <gmock/gmock.h>

#include "base/error.hpp"
#include "formats/judges.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(ChromeReader, NestsSlicesInAnyOrder) {
  const Trace trace = load_text(R"([
    {"ph":"E","ts":9,"pid":"1","tid":2,"args":{"b":2}},
    {"ph":"X","name":"child","ts":"1","dur":"0.5","pid":1.0,"tid":"2"},
    {"ph":"B","name":"outer","ts":1,"pid":1,"tid":2,"args":{"a":1}},
    {"ph":"B","name":"twin","ts":1,"pid":1,"tid":2}, {"ph":"E","ts":9,"pid":1,"tid":2},
    {"ph":"B","name":"open","ts":10,"pid":"Spans","tid":"row"}, {"ph":"i","name":"end","ts":12,"pid":1,"tid":2},
    {"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"main"}}])");
  EXPECT_THAT(briefly(trace), ElementsAre("mark end 12000", "zone 0 open 10000+2000 ...",
                                          "zone 0 outer 1000+8000 a=1", "zone 1 twin 1000+8000 b=2",
                                          "zone 2 child 1000+500"));
  EXPECT_EQ(trace.catalog.threads.at(trace.zones_named("child")[0].thread).name, "main");
  EXPECT_EQ(trace.catalog.threads.at(trace.zones_named("open")[0].thread).name, "row");
}

// Perfetto nests such slices wrongly, or drops them. Here all keep their times.
TEST(ChromeReader, MakesTheShorterOfMisnestedSlicesAsync) {
  const Trace trace = load_text(R"([
    {"ph":"X","name":"before","ts":0,"dur":30}, {"ph":"X","name":"inner","ts":10,"dur":10},
    {"ph":"X","name":"step","ts":20,"dur":100}, {"ph":"X","name":"work","ts":50,"dur":10}, {"ph":"X","name":"after","ts":110,"dur":20}])");
  EXPECT_THAT(briefly(trace), ElementsAre("async after 110000+20000", "async before 0+30000",
                                          "zone 0 inner 10000+10000", "zone 0 step 20000+100000",
                                          "zone 1 work 50000+10000"));
  EXPECT_EQ(trace.count_of("misnested"), 2);
}

TEST(ChromeReader, PairsAsyncEventsByIdAndProcess) {
  EXPECT_THAT(briefly(load_text(R"([
    {"ph":"b","name":"a","cat":"c","id":"0x1","ts":1,"pid":1}, {"ph":"b","name":"a","cat":"c","id":"0x1","ts":2,"pid":2},
    {"ph":"e","name":"a","cat":"c","id":"0x1","ts":3,"pid":1,"tid":9}, {"ph":"e","name":"a","cat":"c","id":"0x1","ts":7,"pid":2},
    {"ph":"b","name":"g","id2":{"global":5},"ts":1,"pid":1}, {"ph":"e","name":"g","id2":{"global":5},"ts":4,"pid":2},
    {"ph":"S","name":"old","id":1,"ts":1}, {"ph":"T","name":"old","id":1,"ts":2,"args":{"step":"x"}}, {"ph":"F","name":"old","id":1,"ts":5}])")),
              ElementsAre("async a 1000+2000", "async a 2000+5000", "async g 1000+3000",
                          "async old 1000+4000", "mark old 2000 step=x"));
}

TEST(ChromeReader, TurnsFlowsIntoLinks) {
  const Trace trace = load_text(R"([
    {"ph":"s","id":1,"ts":1,"tid":1}, {"ph":"t","id":1,"ts":4,"tid":2}, {"ph":"f","id":1,"ts":6,"tid":1},
    {"ph":"X","ts":0,"dur":2,"tid":1,"bind_id":"0x9","flow_out":true}, {"ph":"X","ts":3,"dur":2,"tid":2}, {"ph":"X","ts":7,"dur":1,"tid":1},
    {"ph":"X","ts":9,"dur":1,"tid":3,"bind_id":"0x9","flow_in":true}, {"ph":"f","id":2,"ts":3,"tid":2,"bp":"e"}])");
  std::vector<std::pair<Nanos, Nanos>> links;
  for (const Link& link : trace.events.links) links.emplace_back(link.from.start, link.to.start);
  EXPECT_THAT(links, ::testing::UnorderedElementsAre(std::pair(0, 3000), std::pair(3000, 7000),
                                                     std::pair(0, 9000)));
  EXPECT_EQ(trace.count_of("flow_not_bound"), 1);
}

TEST(ChromeReader, MakesACounterOfEachSeries) {
  const Trace trace =
      load_text(R"([{"ph":"C","name":"pets","ts":1,"args":{"cats":2,"dogs":"1.5","fish":"many"}},
                                    {"ph":"C","name":"load","id":7,"ts":2,"args":{"value":3}}])");
  Rows samples;
  for (const CounterSample& sample : trace.events.counters)
    samples.push_back(describe(std::array{Arg{sample.name, sample.value}}));
  EXPECT_THAT(samples, ElementsAre("pets cats=2", "pets dogs=1.5", "load 7=3"));
  EXPECT_EQ(trace.count_of("skipped_events"), 1);
}

TEST(ChromeReader, CountsAllThatItLeavesOut) {
  const Trace trace = load_text(
      R"([{"ph":"X","ts":1}, {"ph":"i"}, {"ph":"O","ts":1}, {"ph":"b","ts":1}, {"name":"x"}, 7,
                                    {"ph":"X","ts":5,"dur":-2}, {"ph":"E","ts":1}])");
  EXPECT_EQ(trace.count_of("skipped_events"), 4);
  EXPECT_EQ(trace.count_of("ended_after_trace"), 1);
  EXPECT_EQ(trace.count_of("not_read"), 1);
  EXPECT_EQ(trace.count_of("bad_time"), 1);
  EXPECT_EQ(trace.count_of("began_before_trace"), 1);
}

TEST(ChromeReader, DropsDumpsOfTheEnvironment) {
  const Trace trace = load_text(
      R"([{"ph":"i","name":"start","ts":0,"args":{"env":{"TOKEN":"x"},"os.environ":"environ({'A': '1'}) ",
    "env.TOKEN":"x","extra":"{'env': {'A': '1'}}",
    "data":{"ok":1, "processEnv" : ["A=1"]},"environment":"production","envelope":{"env": "dev"}}}])");
  EXPECT_THAT(briefly(trace),
              ElementsAre(R"(mark start 0 environment=production envelope={"env":"dev"})"));
  EXPECT_EQ(trace.count_of("environment_removed"), 5);
}

TEST(ChromeReader, NamesJsonThatIsNoTrace) {
  EXPECT_THAT([] { load_text(R"({"dependencies":{}})"); },
              ThrowsMessage<Error>(HasSubstr("the key 'dependencies'")));
  EXPECT_THAT([] { load_text(R"([{"price":1}])"); },
              ThrowsMessage<Error>(HasSubstr("the key 'price'")));
  EXPECT_TRUE(load_text("[]").zones.empty());
}

}  // namespace
}  // namespace skein::test
