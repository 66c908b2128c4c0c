#include <gmock/gmock.h>

#include <filesystem>

#include "base/error.hpp"
#include "formats/judges.hpp"
#include "formats/rocpd/schema.hpp"
#include "model/values.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using ::testing::StartsWith;
using ::testing::ThrowsMessage;

// Rows as rocprofv3 writes them, with @ for the suffix.
constexpr std::string_view habits = R"(
  insert into rocpd_metadata@ (tag, value) values ('schema_version', '3');
  insert into rocpd_string@ (id, string) values (0, ''), (1, 'HIP_RUNTIME_API_EXT'), (2, 'hipLaunchKernel'),
    (3, 'KERNEL_DISPATCH'), (4, 'roctxThreadRangeA'), (5, 'MARKER_CORE_RANGE_API');
  insert into rocpd_info_node@ (id, hash, machine_id, hostname) values (9, 9, 'm', 'host');
  insert into rocpd_info_process@ (id, nid, pid, command, environment) values (50, 9, 50, '/bin/app', '{"TOKEN":"hunter2"}');
  insert into rocpd_info_thread@ (id, nid, pid, tid) values (51, 9, 50, 51);
  insert into rocpd_info_agent@ (id, nid, pid, type, absolute_index, logical_index, type_index, name, product_name)
    values (2, 9, 50, 'GPU', 2, 2, 0, 'gfx942', 'MI300X');
  insert into rocpd_info_queue@ (id, nid, pid, name) values (0, 9, 50, 'Default Queue');
  insert into rocpd_info_stream@ (id, nid, pid, name) values (0, 9, 50, 'Default Stream');
  insert into rocpd_info_code_object@ (id, nid, pid, agent_id, uri, load_size) values (1, 9, 50, 2, 'file:///app', 77);
  insert into rocpd_info_kernel_symbol@ (id, nid, pid, code_object_id, kernel_name, display_name, sgpr_count)
    values (3, 9, 50, 1, '_Z4gemmv', 'gemm()', 16);
  insert into rocpd_info_pmc@ (id, nid, pid, agent_id, name, symbol, description) values (4, 9, 50, 2, 'SQ_WAVES', 'w', 'Waves');
  insert into rocpd_event@ (id, category_id, stack_id, parent_stack_id, correlation_id, call_stack, extdata) values
    (1, 3, 7, 7, 0, '{}', '{"env":{"A":"hunter2"}}'), (2, 1, 7, 6, 12, '{"frames":[]}', '{}'), (3, 5, 6, 0, 0, '{}', '{"message":"forward"}');
  insert into rocpd_arg@ (event_id, position, type, name, value) values (2, 0, 'hipStream_t', 'stream', '0x0');
  insert into rocpd_pmc_event@ (event_id, pmc_id, value) values (1, 4, 1.5), (1, 4, 2);
  insert into rocpd_region@ (id, nid, pid, tid, start, "end", name_id, event_id) values (6, 9, 50, 51, 100, 200, 4, 3), (7, 9, 50, 51, 110, 120, 2, 2);
  insert into rocpd_kernel_dispatch@ (nid, pid, tid, agent_id, kernel_id, dispatch_id, queue_id, stream_id, start, "end",
    workgroup_size_x, workgroup_size_y, workgroup_size_z, grid_size_x, grid_size_y, grid_size_z, region_name_id, event_id)
    values (9, 50, 51, 2, 3, 1, 0, 0, 130, 180, 64, 1, 1, 256, 1, 1, 0, 1);)";

class RocpdReader : public ::testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("sqlite3");
    add_set("a-1");
  }

  void change(std::string_view sql, const std::string& guid = "a-1") {
    std::string whole;
    for (const char c : sql) whole += c == '@' ? rocpd::Identity{guid}.suffix() : std::string(1, c);
    ask_sqlite(path, whole);
  }

  void add_set(const std::string& guid) {
    change("begin;" + rocpd::tables_sql({guid}) + std::string(habits) + "commit", guid);
  }

  Scratch scratch;
  std::string path = scratch / "results.db";
};

TEST_F(RocpdReader, ReadsWhatRocprofv3Writes) {
  const Trace trace = load_trace(path);
  EXPECT_THAT(briefly(trace), ElementsAre("kernel gemm() 130+50 < hipLaunchKernel",
                                          StartsWith("zone 0 forward 100+100"),
                                          StartsWith("zone 1 hipLaunchKernel 110+10 stream=0x0")));
  EXPECT_EQ(trace.catalog.devices.begin()->name, "GPU 0: MI300X");
  EXPECT_THAT(trace.finding_lines(), ElementsAre(StartsWith("environment_removed")));
}

TEST_F(RocpdReader, PassesAFileThroughSkeinsOwnFormatWithoutLoss) {
  convert(path, scratch / "t.skein");
  convert(scratch / "t.skein", scratch / "again.db");
  ask_sqlite(path, rocpd::views_sql({"a-1"}));
  for (const char* query : {"select hostname, pid, command from processes",
                            "select uri, load_size, agent_abs_index from code_objects",
                            "select category, name, tid, start, duration, corr_id, extdata, "
                            "call_stack from regions order by start",
                            "select type, name, value from region_args",
                            "select kernel_name, display_name from kernel_symbols",
                            "select name, tid, category, queue, stream, agent_abs_index, "
                            "dispatch_id, grid_x, workgroup_x, sgpr_count from kernels",
                            "select counter_name, description, value from counters_collection"}) {
    EXPECT_EQ(ask_sqlite(scratch / "again.db", query), ask_sqlite(path, query)) << query;
  }
  EXPECT_THAT(read_file(scratch / "again.db"), ::testing::Not(HasSubstr("hunter2")));
}

TEST_F(RocpdReader, KeepsTheSetsOfAMergedFileApart) {
  add_set("b-2");
  change("update rocpd_info_process@ set pid = 60", "b-2");
  const Trace trace = load_trace(path);
  ASSERT_EQ(trace.events.gpu_ops.size(), 2);
  EXPECT_NE(trace.events.gpu_ops[0].launch.thread, trace.events.gpu_ops[1].launch.thread);
  EXPECT_EQ(trace.catalog.processes.size(), 2);
  EXPECT_EQ(trace.catalog.devices.size(), 1);
}

TEST_F(RocpdReader, TakesLaterMinorVersionsAndNamesANewerSchema) {
  change(
      "update rocpd_metadata@ set value = '3.0.2'; alter table rocpd_kernel_dispatch@ add "
      "graph_node_id integer default 5;"
      "create table rocpd_novelty@ (id); insert into rocpd_novelty@ values (1); create "
      "table roc_optiq_x (id)");
  const Trace trace = load_trace(path);
  EXPECT_THAT(describe(trace.events.gpu_ops.at(0).args), HasSubstr("graph_node_id=5"));
  EXPECT_THAT(trace.finding_lines(), ::testing::Contains(HasSubstr("rocpd_novelty")));
  change("update rocpd_metadata@ set value = '5.0.0'");
  EXPECT_THAT([&] { load_trace(path); }, ThrowsMessage<Error>(HasSubstr("version '5.0.0'")));
}

TEST_F(RocpdReader, JoinsCountersToTheirSamples) {
  change(R"(
    alter table rocpd_pmc_event@ add sample_id;
    insert into rocpd_track@ (id, nid, pid, tid) values (1, 9, 50, 51);
    insert into rocpd_sample@ (id, track_id, timestamp, event_id) select value, 1, value, 1 from generate_series(1, 1000);
    insert into rocpd_pmc_event@ (event_id, pmc_id, value, sample_id) select 1, 4, value, value from generate_series(1, 1000);
    insert into rocpd_pmc_event@ (event_id, pmc_id, value, sample_id) values (1, 4, 0.5, 1))");
  const Trace trace = load_trace(path);
  ASSERT_EQ(trace.events.counters.size(), 1000);
  EXPECT_EQ(as_double(trace.events.counters.front().value), 1.5);
  EXPECT_EQ(as_double(trace.events.counters.back().value), 1000);
  EXPECT_THAT(describe(trace.events.gpu_ops.at(0).args), HasSubstr("counter.SQ_WAVES=3.5"));
  EXPECT_TRUE(trace.events.marks.empty());
}

TEST_F(RocpdReader, ReadsGraphLaunchesAndHipEvents) {
  change(R"(
    create table rocpd_graph_launch@ (id, guid, nid, pid, tid, agent_id, queue_id, start, "end", graph_exec_id,
      kernel_dispatch_count, event_id, extdata default '{}');
    create table rocpd_hip_event@ (id, guid, nid, pid, tid, start, "end", name_id, agent_id, queue_id, stream_id,
      hip_event_handle, source_queue_id, event_id, extdata default '{}');
    insert into rocpd_string@ (id, string) values (6, 'HIP_EVENT_WAIT');
    insert into rocpd_event@ (id, category_id, stack_id) values (4, 1, 8), (5, 1, 7);
    insert into rocpd_graph_launch@ values (1, '', 9, 50, 51, null, null, 150, 160, 3, 12, 4, '{}');
    insert into rocpd_hip_event@ values (1, '', 9, 50, 51, 180, 190, 6, 2, 0, 0, 77, 5, 5, '{}'))");
  const Trace trace = load_trace(path);
  EXPECT_THAT(briefly(trace),
              ::testing::Contains(
                  "zone 1 HIP graph launch 150+10 graph_exec_id=3 kernel_dispatch_count=12"));
  ASSERT_EQ(trace.events.gpu_ranges.size(), 1);
  const GpuRange& wait = trace.events.gpu_ranges[0];
  EXPECT_EQ(std::tuple(wait.name, wait.start, wait.duration),
            std::tuple("HIP_EVENT_WAIT", 180, 10));
  EXPECT_EQ(wait.queue, trace.events.gpu_ops.at(0).queue);
  EXPECT_EQ(wait.launch_id, trace.events.gpu_ops.at(0).launch_id);
  EXPECT_EQ(describe(wait.args), "hip_event_handle=77 source_queue_id=5");
  EXPECT_EQ(trace.count_of("skipped_rows"), 0);
  change("alter table rocpd_hip_event@ drop source_queue_id");
  EXPECT_EQ(load_trace(path).count_of("skipped_rows"), 1);
}

TEST_F(RocpdReader, ReadsVersion4AsItReadsVersion3) {
  const Words before = briefly(load_trace(path));
  change(R"(
    update rocpd_metadata@ set value = '4.0.0';
    create table rocpd_info_category@ as select id + 10 as id, string as name from rocpd_string@;
    create table rocpd_timestamp@ as select value + 1 as id, value from generate_series(0, 300);
    create table rocpd_info_pc@ as select 1 as id, 'step' as function, 'app.cpp' as file, 12 as line;
    create table rocpd_line_info@ as select 1 as id, 2 as event_id, 1 as pc_id;
    drop table rocpd_track@; drop table rocpd_sample@; drop table rocpd_memory_copy@; drop table rocpd_memory_allocate@;
    create table rocpd_track@ (id, nid, pid, tid, agent_id, queue_id, stream_id, name_id);
    insert into rocpd_track@ values (1, 9, 50, 51, null, null, null, null), (2, 9, 50, 51, 2, 0, 0, null);
    create table rocpd_sample@ (id, track_id, name_id, timestamp_id, event_id, extdata);
    create table e as select id, category_id + 10 as category_id, stack_id, parent_stack_id, correlation_id, extdata from rocpd_event@;
    create table r as select id, 1 as track_id, name_id, start + 1 as start_id, "end" + 1 as end_id, event_id, extdata from rocpd_region@;
    create table k as select id, 2 as track_id, kernel_id, dispatch_id, start + 1 as start_id, "end" + 1 as end_id,
      private_segment_size, group_segment_size, workgroup_size_x, workgroup_size_y, workgroup_size_z,
      grid_size_x, grid_size_y, grid_size_z, region_name_id, event_id, extdata from rocpd_kernel_dispatch@;
    pragma legacy_alter_table = on;
    drop table rocpd_event@; drop table rocpd_region@; drop table rocpd_kernel_dispatch@;
    alter table e rename to rocpd_event@; alter table r rename to rocpd_region@; alter table k rename to rocpd_kernel_dispatch@;
    insert into rocpd_sample@ values (1, 1, 4, 251, null, '{}'))");
  const Trace trace = load_trace(path);
  EXPECT_THAT(briefly(trace),
              ElementsAre(before.at(0), StartsWith("mark roctxThreadRangeA 250"), before.at(1),
                          StartsWith("zone 1 hipLaunchKernel 110+10")));
  const Site call = trace.zones.at(1).where;
  EXPECT_EQ(std::tuple(call.category, call.function, call.file, call.line),
            std::tuple("HIP_RUNTIME_API_EXT", "step", "app.cpp", 12));
  EXPECT_EQ(trace.catalog.devices.begin()->name, "GPU 0: MI300X");
  EXPECT_EQ(trace.count_of("skipped_rows"), 0);
}

TEST_F(RocpdReader, ReadsAWriteAheadLogAndChangesNothing) {
  const Outcome outcome =
      run({"sqlite3", path, ".dbconfig no_ckpt_on_close on", "pragma journal_mode = wal",
           "delete from rocpd_region_a_1 where id = 6"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::string files = run({"ls", "-l", "--full-time", scratch.path()}).out;
  ASSERT_THAT(files, HasSubstr("-wal"));
  EXPECT_EQ(load_trace(path).zones.size(), 1);
  EXPECT_EQ(run({"ls", "-l", "--full-time", scratch.path()}).out, files);
}

TEST_F(RocpdReader, ReadsANewerRpd) {
  std::filesystem::remove(path);
  change(
      R"(create table rocpd_string (id integer primary key, string); create table rocpd_ustring (id integer primary key, string);
    create table rocpd_api (id integer primary key, pid, tid, start, "end", apiName_id, args_id, category_id);
    create table rocpd_op (id integer primary key, gpuId, queueId, start, "end", description_id, opType_id);
    create table rocpd_api_ops (api_id, op_id);
    insert into rocpd_string values (1, 'UserMarker'), (2, 'hipLaunchKernel'), (3, 'gemm'), (4, 'KernelExecution');
    insert into rocpd_ustring values (1, 'forward'), (2, '');
    insert into rocpd_api values (1, 5, 6, 10, 40, 1, 1, null), (2, 5, 6, 20, 30, 2, 2, null);
    insert into rocpd_op values (1, 0, 0, 50, 70, 3, 4); insert into rocpd_api_ops values (2, 1))");
  EXPECT_THAT(briefly(load_trace(path)),
              ElementsAre("kernel gemm 50+20 < hipLaunchKernel", "zone 0 forward 10+30",
                          "zone 1 hipLaunchKernel 20+10"));
}

TEST_F(RocpdReader, NamesAnyOtherDatabase) {
  std::filesystem::remove(path);
  change("create table customers (id)");
  EXPECT_THAT([&] { load_trace(path); }, ThrowsMessage<Error>(HasSubstr("'customers'")));
}

}  // namespace
}  // namespace skein::test
