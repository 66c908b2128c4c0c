#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "formats/judges.hpp"
#include "io/every_field.hpp"
#include "support/full_disk.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using namespace writer_types;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Writer : public ::testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("sqlite3");
    register_everything(writer);
  }

  Rows ask(const std::string& query) {
    writer.flush_in_memory_data_to_disk();
    return ask_sqlite(path, query);
  }

  Scratch scratch;
  std::string path = scratch / "new/folder/t.db";
  writer_t writer{std::make_unique<storage_t>(path, "u")};
};

TEST_F(Writer, PutsEveryFieldOfAnEntityWhereAmdsToolsLook) {
  EXPECT_THAT(ask("select * from processes; select * from threads; select * from code_objects;"
                  "select * from kernel_symbols; select * from pmc_info"),
              ElementsAre("7|machine|Linux|host|6.1|#1|u|99|100|1|2|8000|9000|./app -v",
                          "7|machine|Linux|host|6.1|#1|u|99|100|101|3|7000|main",
                          "50|u|7|100|5|file:///app|51|52|53|FILE|54|||",
                          "60|u|7|100|50|_Z4gemmv|gemm()|61|62|63|64|65|66|67|68|69||||||",
                          "1|u|7|100|5|1|1|SQ_WAVES|short|SQ|a+b"));
  EXPECT_THAT(
      ask("select hash, hardware_name, domain_name from rocpd_info_node;"
          "select environment, extdata from rocpd_info_process; select ppid, extdata from "
          "rocpd_info_thread;"
          "select * from rocpd_info_agent where type = 'GPU'; select * from rocpd_info_pmc;"
          "select * from rocpd_info_queue; select * from rocpd_info_stream; select extdata from "
          "rocpd_track;"
          "select count(*) from rocpd_string where string = 'unused'"),
      ElementsAre(
          "77|x86_64|domain", R"({"TOKEN":"secret"}|{"of":"process"})", R"(99|{"of":"thread"})",
          R"(5|u|7|100|GPU|5|4|2|55|gfx942|model|AMD|MI300X|mine|{"of":"agent"})",
          R"(1|u|7|100|5|GPU|11|12|SQ_WAVES|waves|short|long|sq|count|ACCUM|SQ|a+b|1|1|{"of":"pmc"})",
          R"(30|u|7|100|queue|{"of":"queue"})", R"(40|u|7|100|stream|{"of":"stream"})",
          R"({"of":"track"})", "1"));
}

TEST_F(Writer, PutsEveryFieldOfAnEventWhereAmdsToolsLook) {
  insert_everything(writer);
  const std::string counter =
      R"("program_counter":{"function":"main","filename":"app.cpp","line_number":12})";
  EXPECT_THAT(
      ask("select * from regions"),
      ElementsAre(
          R"(1|u|HIP_API|hipLaunchKernel|7|100|101|1000|1100|100|1|21|20|22|{"of":"event"}|{"frames":[{)" +
          counter +
          R"(,"address_range":{"address_base":1,"address_low":2,"address_high":3}}]}|{"entries":[{"source_code":)"
          R"({"filename":"app.cpp","starting_line_number":10,"source_code_lines":["f();"],)"
          R"("assembly_instruction_lines":["call f"]},)" +
          counter + "}]}"));
  EXPECT_THAT(
      ask("select * from region_args; select * from stream_args;"
          "select category, arg_position, arg_name, arg_value from events_args where category = "
          "'note'"),
      ElementsAre("1|u|7|100|hipStream_t|stream|0x40", "1|u|7|100|int|flags|3",
                  R"(1|1|0|hipStream_t|0x40|40|7|100|stream|{"of":"stream"})", "note|0|step|4"));
  EXPECT_THAT(
      ask("select * from kernels; select * from pmc_events; select * from counters_collection"),
      ElementsAre(
          "1|u|101|KERNEL_DISPATCH|forward|gemm()|7|100|5|4|2|GPU|50|60|70|40|30|queue|stream|"
          "1200|1500|300|20|30|40|2|3|4|72|71|67|68|66|64|65|21|21|0",
          "1|u|1|2|KERNEL_DISPATCH|gemm()|7|100|70|1200|1500|300|SQ_WAVES|2.5",
          "1|u|70|60|2|0|21|21|100|101|5|5|4|2|GPU|30|20|30|40|24000|gemm()|forward|2|3|4|24|72|71|"
          "67|68|66|"
          "SQ_WAVES|waves|sq|short|SQ|a+b|ACCUM|1|2.5|1200|1500|1|1|300|KERNEL_DISPATCH|7|{}|50"));
  EXPECT_THAT(ask("select * from memory_copies; select * from memory_allocations; select "
                  "alloc_flags from scratch_memory"),
              ElementsAre("1|u|MEMORY_COPY|7|100|101|1600|1700|100|MEMORY_COPY_HOST_TO_DEVICE|load|"
                          "40|30|stream|queue|83|"
                          "gfx942|5|4|2|GPU|81|epyc|0|0|0|CPU|82|21|21|0",
                          "1|u|MEMORY_ALLOCATION|7|100|101|1800|1850|50|ALLOC|SCRATCH|gfx942|5|4|2|"
                          "GPU|91|92|30|queue|40|stream|21|21|0",
                          "93"));
  EXPECT_THAT(
      ask("select name, tid, timestamp from samples; select count(*) from regions_and_samples"),
      ElementsAre("lane|101|1000", "lane|101|1500", "lane|101|1900", "4"));
  EXPECT_THAT(ask("select extdata ->> 'of' from rocpd_region; select extdata ->> 'of' from "
                  "rocpd_kernel_dispatch;"
                  "select extdata ->> 'of' from rocpd_memory_copy; select extdata ->> 'of' from "
                  "rocpd_pmc_event;"
                  "select extdata ->> 'of' from rocpd_sample where timestamp = 1500; pragma "
                  "foreign_key_check"),
              ElementsAre("region", "dispatch", "copy", "value", "sample"));
}

TEST_F(Writer, LetsNoRowVanishForWhatIsOptional) {
  writer.insert_region_data({.name = ""}, everywhere);
  writer.insert_kernel_dispatch_data({.kernel_symbol_id = 60}, everywhere);
  writer.insert_memory_copy_data({.name = "copy"}, {7, 100});
  writer.insert_memory_alloc_data({.level = "SCRATCH", .extdata = "not JSON"}, {7, 100});
  writer.register_code_object_info({.id = 1, .node_id = 7, .process_id = 100});
  writer.register_pmc_info({.unique_id = {"load"}, .node_id = 7, .process_id = 100});
  writer.insert_pmc_event_data({.value = 1, .sample = {5}}, {"load"});
  EXPECT_THAT(ask("select (select count(*) from regions), (select count(*) from kernels), (select "
                  "count(*) from memory_copies),"
                  "(select count(*) from scratch_memory where alloc_flags is null), (select "
                  "count(*) from code_objects),"
                  "(select count(*) from pmc_info), (select timestamp from samples); pragma "
                  "foreign_key_check"),
              ElementsAre("1|1|1|1|2|2|5"));
}

TEST_F(Writer, KeepsProcessesWithTheSameNumbersApart) {
  writer.register_process_info({.pid = 200, .node_id = 7});
  writer.register_thread_info({.thread_id = 101, .name = "other", .node_id = 7, .process_id = 200});
  writer.register_thread_info({.thread_id = 101, .name = "again", .node_id = 7, .process_id = 200});
  writer.insert_region_data({.name = "a"}, {7, 100, 101});
  writer.insert_region_data({.name = "b"}, {7, 200, 101});
  EXPECT_THAT(
      ask("select regions.name, pid, threads.name from regions join threads using (pid, tid)"),
      ElementsAre("a|100|main", "b|200|other"));
  EXPECT_THAT(
      [&] {
        writer.insert_memory_copy_data({}, {.node_id = 7, .process_id = 200, .queue_id = 30});
      },
      ThrowsMessage<std::runtime_error>(HasSubstr("queue_id 30")));
}

TEST_F(Writer, NamesTheFieldOfAMistakeAndAddsNothing) {
  const std::vector<std::pair<std::string, std::function<void()>>> mistakes = {
      {"node_id 8", [&] { writer.register_process_info({.node_id = 8}); }},
      {"hash",
       [&] {
         writer.register_node_info({8, 77, "other"});
       }},
      {"process_id 5", [&] { writer.register_thread_info({.node_id = 7, .process_id = 5}); }},
      {"code_obj_id 5",
       [&] {
         writer.register_kernel_symbol_info({.node_id = 7, .process_id = 100, .code_obj_id = 5});
       }},
      {"value_type",
       [&] { writer.register_pmc_info({.value_type = "SUM", .node_id = 7, .process_id = 100}); }},
      {"empty", [&] { writer.register_string(""); }},
      {"thread_id is not set",
       [&] {
         writer.insert_region_data({}, {7, 100});
       }},
      {"thread_id 5",
       [&] {
         writer.insert_region_data({}, {7, 100, 5});
       }},
      {"track_name 'x'",
       [&] {
         writer.insert_region_data({}, {7, 100, 101, {}, {}, {}, "x"});
       }},
      {"end_timestamp 1",
       [&] {
         writer.insert_region_data({{}, 2, 1}, everywhere);
       }},
      {"start_timestamp",
       [&] {
         writer.insert_region_data({{}, SIZE_MAX, SIZE_MAX}, everywhere);
       }},
      {"args[0].name",
       [&] {
         writer.insert_region_data({.args = {{0, "int"}}}, everywhere);
       }},
      {"kernel_symbol_id 0", [&] { writer.insert_kernel_dispatch_data({}, everywhere); }},
      {"stream_id is not set",
       [&] {
         writer.insert_kernel_dispatch_data({}, {7, 100, 101, gpu, {}, 30});
       }},
      {"src_agent_id 'GPU 9'",
       [&] {
         writer.insert_memory_copy_data({.src_agent_id = agent_unique_id_t{"GPU", 9}}, {7, 100});
       }},
      {"type cannot be 'hipMalloc'",
       [&] {
         writer.insert_memory_alloc_data({.type = "hipMalloc"}, {7, 100});
       }},
      {"name 'x'", [&] { writer.insert_pmc_event_data({}, {"x"}); }},
      {"sample.track", [&] { writer.insert_pmc_event_data({event_data_t()}, {"SQ_WAVES"}); }},
  };
  const Rows before = ask(".dump");
  for (const auto& [field, call] : mistakes)
    EXPECT_THAT(call, ThrowsMessage<std::runtime_error>(HasSubstr(field)));
  EXPECT_THROW(
      writer.register_agent_info({.unique_id = {"TPU", 0}, .node_id = 7, .process_id = 100}),
      std::invalid_argument);
  EXPECT_TRUE(ask(".dump") == before);
}

TEST_F(Writer, StreamsFromManyThreadsAndFlushesAgain) {
  EXPECT_THAT(ask("select count(*) from regions"), ElementsAre("0"));
  const auto insert = [&] {
    for (size_t i = 0; i < 50'000; ++i)
      writer.insert_region_data({{}, i, i + 2, "work"}, everywhere);
  };
  std::thread other(insert);
  insert();
  other.join();
  EXPECT_THAT(ask("select count(*), sum(duration) from regions"), ElementsAre("100000|200000"));
}

TEST_F(Writer, LeavesItsLastFlushOnceAWriteHasFailed) {
  insert_everything(writer);
  writer.flush_in_memory_data_to_disk();
  const auto insert_many = [&] {
    for (int i = 0; i < 200'000; ++i) writer.insert_region_data({}, everywhere);
  };
  const auto insert_on_a_full_disk = [&] {
    const FullDisk full(1 << 20);
    insert_many();
  };
  EXPECT_THAT(insert_on_a_full_disk, ThrowsMessage<std::runtime_error>(HasSubstr("cannot write")));

  const auto refuses = ThrowsMessage<std::runtime_error>(HasSubstr("an earlier write failed"));
  EXPECT_THAT(insert_many, refuses);
  EXPECT_THAT([&] { writer.flush_in_memory_data_to_disk(); }, refuses);
  EXPECT_THAT(ask_sqlite(path, "pragma integrity_check; select count(*) from rocpd_region"),
              ElementsAre("ok", "1"));
}

TEST(KilledWriter, LeavesItsLastFlush) {
  REQUIRE_PROGRAM("sqlite3");
  const Scratch scratch;
  const pid_t child = fork();
  if (child == 0) {
    writer_t writer(std::make_unique<storage_t>(scratch / "t.db"));
    register_everything(writer);
    insert_everything(writer);
    writer.flush_in_memory_data_to_disk();
    while (std::filesystem::file_size(scratch / "t.db") < 2 << 20) {
      for (int i = 0; i < 1000; ++i) writer.insert_region_data({}, everywhere);
    }
    raise(SIGKILL);
  }
  waitpid(child, nullptr, 0);
  EXPECT_THAT(ask_sqlite(scratch / "t.db", "pragma integrity_check; select name from regions"),
              ElementsAre("ok", "hipLaunchKernel"));
}

TEST(Storage, WritesTheSchemaVersionsThatItKnows) {
  REQUIRE_PROGRAM("sqlite3");
  const Scratch scratch;
  EXPECT_EQ(storage_t("", "", {}).get_storage_version().patch, 1);
  EXPECT_THROW(storage_t("", "", {4, 0, 0}), std::runtime_error);
  const std::string uuid = "a\"b'`; --";
  writer_t(std::make_unique<storage_t>(scratch / "t", uuid, version_t{3, 0, 0}))
      .register_node_info({});
  EXPECT_THAT(ask_sqlite(scratch / "t",
                         "select value from rocpd_metadata where tag = 'schema_version'; select "
                         "guid from rocpd_info_node"),
              ElementsAre("3.0.0", uuid));
}

TEST(WriterFormats, NestAndLinkWhatComesInAnyOrder) {
  const Scratch scratch;
  writer_t writer(std::make_unique<storage_t>(scratch / "t.skein"));
  register_everything(writer);
  insert_everything(writer);
  writer.flush_in_memory_data_to_disk();
  EXPECT_EQ(load_trace(scratch / "t.skein").zones.size(), 1);

  writer.insert_region_data({{}, 500, 2000, "outer"}, everywhere);
  writer.flush_in_memory_data_to_disk();
  convert(scratch / "t.skein", scratch / "t.folded", "", {.weight = FlameWeight::kernels});
  EXPECT_EQ(read_file(scratch / "t.folded"), "outer;hipLaunchKernel;gemm() 300\n");
  EXPECT_FALSE(load_trace(scratch / "t.skein")
                   .catalog.processes.begin()
                   ->properties.contains("environment"));
}

TEST(WriterFormats, ShareOneCtfFolder) {
  REQUIRE_PROGRAM("babeltrace2");
  const Scratch scratch;
  for (const std::string prefix : {"first", "second"}) {
    auto storage = std::make_unique<storage_t>(scratch / "ctf");
    storage->set_format("ctf").set_ctf_prefix(prefix).set_ctf_packet_size(1000).set_ctf_queue_size(
        0);
    writer_t writer(std::move(storage));
    register_everything(writer);
    writer.insert_region_data({{}, 20, 30, prefix}, everywhere);
    writer.insert_region_data({{}, 10, 15, prefix}, everywhere);
  }
  EXPECT_EQ(std::filesystem::file_size(scratch / "ctf/first_1"), 1000);
  Totals totals;
  for (const std::string& line : ask_babeltrace(scratch / "ctf")) {
    if (line.find("] zone: ") != std::string::npos)
      totals.add("zone", field_of(line, "name"), std::stoll(field_of(line, "duration")));
  }
  EXPECT_THAT(totals.rows(), ElementsAre("zone|first|2|15", "zone|second|2|15"));
}

}  // namespace
}  // namespace skein::test
