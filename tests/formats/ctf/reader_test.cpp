#include <gmock/gmock.h>

#include <filesystem>
#ifdef SKEIN_HAS_ASAN
#include <sanitizer/lsan_interface.h>
#endif

#include "base/error.hpp"
#include "formats/ctf/tracer.hpp"
#include "formats/judges.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// When a stream fails inside an event, a few hundred bytes of libbabeltrace2's are never freed.
#ifdef SKEIN_HAS_ASAN
using LeaksAllowed = __lsan::ScopedDisabler;
#else
struct LeaksAllowed {};
#endif

TEST(CtfReader, MakesMarksOfOtherEvents) {
  const Scratch scratch;
  std::filesystem::create_directories(scratch / "session/ust");
  write_file(scratch / "session/ust/metadata", R"(/* CTF 1.8 */
    typealias integer { size = 8; align = 8; signed = false; } := u8;
    trace { major = 1; minor = 8; byte_order = le; };
    clock { name = c; freq = 1000000; };
    typealias integer { size = 8; map = clock.c.value; } := ticks;
    stream { packet.context := struct { ticks timestamp_begin; ticks timestamp_end; };
             event.header := struct { ticks timestamp; };
             event.context := struct { u8 _vpid; u8 _vtid; }; };
    event { name = "app:hello"; fields := struct { string who; struct { u8 pair[2]; } inner; }; };)");
  write_file(scratch / "session/ust/stream", "\1\x09\x05\x0a\x0bworld\0\1\2"s);
  const Trace trace = load_trace(scratch.path());
  EXPECT_THAT(briefly(trace),
              ElementsAre(R"(mark app:hello 5000 who=world inner={"pair":[1,2]} vpid=10 vtid=11)"));
  EXPECT_EQ(trace.catalog.threads.begin()->tid, 11);
  EXPECT_EQ(load_trace(scratch / "session/ust/metadata").events.marks.size(), 1);
}

TEST(CtfReader, JoinsTheWritersOfOneFolder) {
  const Scratch scratch;
  ctf::Tracer calls(scratch.path(), {.prefix = "calls"});
  ctf::Tracer kernels(scratch.path(), {.prefix = "kernels"});
  calls.add_zone({calls.new_id(), 1, {"launch"}, 10, 5}, 77);
  kernels.add(GpuOp{kernels.new_id(), 1, GpuOpKind::kernel, "gemm", 20, 5}, 77);
  calls.flush();
  kernels.flush();
  const Trace trace = load_trace(scratch.path());
  EXPECT_THAT(briefly(trace), ElementsAre("kernel gemm 20+5 < launch", "zone 0 launch 10+5"));
  EXPECT_NE(trace.zones[0].id, trace.events.gpu_ops[0].id);
}

TEST(CtfReader, GivesAllBeforeACutAndPassesStrayFiles) {
  [[maybe_unused]] const LeaksAllowed in_babeltrace;
  const Scratch scratch;
  Sketch sketch;
  for (Nanos time = 1; time <= 200; ++time) sketch.mark(time, "mark");
  sketch.save(scratch / "t.skein");
  convert(scratch / "t.skein", scratch / "ctf", "ctf", {.packet_size = 4096});
  write_file(scratch / "ctf/README", "How this was recorded.");
  EXPECT_EQ(load_trace(scratch / "ctf").events.marks.size(), 200);

  constexpr size_t head = 60;
  constexpr size_t record = 54;
  std::filesystem::resize_file(scratch / "ctf/skein_0", 4096 + head + 10 * record + 20);
  const Trace trace = load_trace(scratch / "ctf");
  EXPECT_EQ(trace.events.marks.size(), (4096 - head) / record + 10);
  EXPECT_EQ(trace.count_of("cut_short"), 1);
  EXPECT_EQ(trace.count_of("damaged_stream"), 1);
}

// The metadata may be plain, or in packets with the head of either version.
TEST(CtfReader, ReadsVersion2OrSaysHowToRecordVersion1) {
  std::string plain = R"(@{"type":"preamble","version":2}
    @{"type":"clock-class","id":"c","frequency":1000000000}
    @{"type":"field-class-alias","name":"time","field-class":{"type":"structure","member-classes":[
      {"name":"t","field-class":{"type":"fixed-length-unsigned-integer","length":8,
       "byte-order":"little-endian","roles":["default-clock-timestamp"]}}]}}
    @{"type":"data-stream-class","default-clock-class-id":"c","packet-context-field-class":"time",
      "event-record-header-field-class":"time"}
    @{"type":"event-record-class","name":"tick","payload-field-class":{"type":"structure",
      "member-classes":[{"name":"id","field-class":{"type":"static-length-blob","length":2}}]}}
  )";
  std::ranges::replace(plain, '@', '\x1e');
  const auto in_packet = [&](const std::string& end_of_head) {
    const auto bits = static_cast<uint32_t>(8 * (35 + end_of_head.size() + plain.size()));
    return "\x57\x1d\xd1\x75" + std::string(20, '\0') +
           std::string(bytes_of(std::array{bits, bits, 0U})).substr(0, 11) + end_of_head + plain;
  };
  const bool is_readable = !run({"babeltrace2", "--version"}).out.starts_with("Babeltrace 2.0");
  for (const std::string& metadata :
       {plain, in_packet("\1\x08"), in_packet("\2\0\0\0\0\x60\1\0\0"s)}) {
    const Scratch scratch;
    write_file(scratch / "metadata", metadata);
    write_file(scratch / "stream", "\1\7\1\2");
    if (is_readable) {
      EXPECT_THAT(briefly(load_trace(scratch.path())), ElementsAre("mark tick 7 id=[1,2]"));
    } else {
      const Outcome outcome = run({skein_path(), "report", scratch.path()});
      EXPECT_THAT(outcome.err, HasSubstr("lttng create --trace-format=ctf-1.8"));
    }
  }
}

TEST(CtfReader, NamesWhatItCannotRead) {
  const Scratch scratch;
  write_file(scratch / "metadata", "/* CTF 1.8 */ nonsense");
  EXPECT_THAT([&] { load_trace(scratch.path()); },
              ThrowsMessage<Error>(HasSubstr("cannot read the CTF trace")));
}

TEST(CtfReader, SurvivesACutOrAHoleAnywhere) {
  [[maybe_unused]] const LeaksAllowed in_babeltrace;
  const Scratch scratch;
  random_sketch(1).save(scratch / "t.skein");
  convert(scratch / "t.skein", scratch / "t.ctf", "", {.packet_size = 4096});
  const std::string path = scratch / "t.ctf/skein_0";
  const std::string whole = read_file(path);
  for (size_t at = 100; at + 512 < whole.size(); at += 701) {
    write_file(path, whole.substr(0, at));
    EXPECT_EQ(load_trace(scratch / "t.ctf").count_of("cut_short"), 1) << at;
    write_file(path, std::string(whole).replace(at, 512, 512, '\0'));
    EXPECT_FALSE(load_trace(scratch / "t.ctf").zones.empty()) << at;
  }
  std::filesystem::remove(scratch / "t.ctf/skein_entities");
  write_file(path, whole);
  EXPECT_EQ(load_trace(scratch / "t.ctf").count_of("damaged_stream"), 1);
}

TEST(CtfReader, TakesACutTraceOfLttngButNotCutMetadata) {
  REQUIRE_CORPUS();
  const Scratch scratch;
  for (const char* name : {"metadata", "ust_channel_2"})
    write_file(scratch / name, read_file(in_corpus("ctf-1.8/trace-with-index/") + name));
  std::filesystem::resize_file(scratch / "ust_channel_2", 15'977);
  const Trace trace = load_trace(scratch.path());
  EXPECT_GT(trace.events.marks.size(), 500);
  EXPECT_EQ(trace.count_of("cut_short"), 1);
  std::filesystem::resize_file(scratch / "metadata", 1885);
  EXPECT_THAT([&] { load_trace(scratch.path()); },
              ThrowsMessage<Error>(HasSubstr("metadata' is cut short")));
}

}  // namespace
}  // namespace skein::test
