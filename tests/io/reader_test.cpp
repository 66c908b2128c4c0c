#include <gmock/gmock.h>

#include <skein/reader.hpp>

#include "formats/judges.hpp"
#include "io/every_field.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

void copy_records(const std::string& from, const std::string& to) {
  writer_t writer(std::make_unique<storage_t>(to, "u"));
  const auto call = [&](auto method) {
    return [&writer, method](const auto&... record) { (writer.*method)(record...); };
  };
  reader_t(std::make_unique<storage_t>(from))
      .on_node(call(&writer_t::register_node_info))
      .on_process(call(&writer_t::register_process_info))
      .on_agent(call(&writer_t::register_agent_info))
      .on_pmc(call(&writer_t::register_pmc_info))
      .on_thread(call(&writer_t::register_thread_info))
      .on_stream(call(&writer_t::register_stream_info))
      .on_queue(call(&writer_t::register_queue_info))
      .on_code_object(call(&writer_t::register_code_object_info))
      .on_kernel_symbol(call(&writer_t::register_kernel_symbol_info))
      .on_track(call(&writer_t::register_track_info))
      .on_region(call(&writer_t::insert_region_data))
      .on_pmc_event(call(&writer_t::insert_pmc_event_data))
      .on_kernel_dispatch(call(&writer_t::insert_kernel_dispatch_data))
      .on_memory_copy(call(&writer_t::insert_memory_copy_data))
      .on_memory_alloc(call(&writer_t::insert_memory_alloc_data))
      .on_mark(call(&writer_t::insert_mark_data))
      .read();
}

TEST(Reader, GivesBackWhatTheWriterTook) {
  REQUIRE_PROGRAM("sqlite3");
  const Scratch scratch;
  {
    writer_t writer(std::make_unique<storage_t>(scratch / "a.db", "u"));
    register_everything(writer);
    insert_everything(writer);
  }
  copy_records(scratch / "a.db", scratch / "b.db");
  for (const std::string view :
       {"processes", "threads", "code_objects", "kernel_symbols", "rocpd_info_agent",
        "rocpd_info_pmc", "regions", "region_args", "stream_args", "samples", "kernels",
        "memory_copies", "scratch_memory"}) {
    EXPECT_EQ(ask_sqlite(scratch / "b.db", "select * from " + view),
              ask_sqlite(scratch / "a.db", "select * from " + view));
  }
  EXPECT_THAT(ask_sqlite(scratch / "b.db",
                         "select environment from rocpd_info_process; select arg_value from "
                         "events_args where arg_name = 'counter.SQ_WAVES'"),
              ElementsAre("{}", "2.5"));
}

TEST(Reader, CopiesARecordingThroughTheWriter) {
  const Scratch scratch;
  random_sketch(5).save(scratch / "a.skein");
  copy_records(scratch / "a.skein", scratch / "b.skein");
  const Trace before = load_trace(scratch / "a.skein");
  const Trace after = load_trace(scratch / "b.skein");
  EXPECT_EQ(Totals(after).rows(), Totals(before).rows());
  EXPECT_EQ(after.events.counters.size(), before.events.counters.size());
  EXPECT_EQ(after.events.allocations.size(), before.events.allocations.size());
}

TEST(Reader, TellsOfFindingsAndOfFilesThatItCannotRead) {
  const Scratch scratch;
  Sketch sketch;
  sketch.begin(0, "never ended");
  sketch.save(scratch / "t.skein");
  Rows kinds;
  reader_t(std::make_unique<storage_t>(scratch / "t.skein"))
      .on_finding([&](const finding_t& finding) { kinds.emplace_back(finding.kind); })
      .read();
  EXPECT_THAT(kinds, ElementsAre("unfinished_zones"));
  EXPECT_THAT([&] { reader_t(std::make_unique<storage_t>(scratch / "missing")); },
              ThrowsMessage<std::runtime_error>(HasSubstr("missing")));
}

TEST(Examples, ReadWhatTheyWrite) {
  const Scratch scratch;
  for (const char* name : {"t.db", "t.skein"}) {
    ASSERT_EQ(run({in_build("bin/skein-write-trace"), scratch / name}).status, 0);
    EXPECT_THAT(lines_of(run({in_build("bin/skein-read-trace"), scratch / name}).out),
                ElementsAre(HasSubstr("10         1000000 ns  upload"),
                            HasSubstr("10         7000000 ns  gemm"),
                            HasSubstr("10          200000 ns  launch"),
                            HasSubstr("10         9000000 ns  step")));
  }
}

}  // namespace
}  // namespace skein::test
