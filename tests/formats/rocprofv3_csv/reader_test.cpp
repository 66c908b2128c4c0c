#include <filesystem>

#include "formats/foreign_fixture.hpp"

namespace skein::test {
namespace {

using RocprofCsv = ForeignFile;

const std::string counters_csv =
    "Correlation_Id,Dispatch_Id,Agent_Id,Queue_Id,Kernel_Name,Counter_Name,Counter_Value,Start_"
    "Timestamp,End_Timestamp\n"
    "5,1,2,1,add,SQ_WAVES,16,100,150\n5,1,2,1,add,GRBM_COUNT,2.5,100,150\n6,2,2,1,add,SQ_WAVES,8,"
    "200,220\n";

TEST_F(RocprofCsv, AFolderJoinsTheFilesOfEachProcess) {
  std::filesystem::create_directories(path + "/host");
  write_file(path + "/host/70_kernel_trace.csv", rocprofv3_kernels);
  write_file(path + "/host/70_hip_api_trace.csv", rocprofv3_calls);
  write_file(path + "/host/70_counter_collection.csv", counters_csv);
  write_file(path + "/host/70_kernel_stats.csv", "\"Name\",\"Calls\",\"TotalDurationNs\"\n");
  write_file(path + "/host/70_agent_info.csv",
             "Node_Id,Logical_Node_Id,Agent_Type,Product_Name\n2,2,GPU,MI300X\n");
  const std::string copies =
      "Kind,Direction,Source_Agent_Id,Destination_Agent_Id,Correlation_Id,Start_Timestamp,End_"
      "Timestamp\n"
      "MEMORY_COPY,MEMORY_COPY_DEVICE_TO_HOST,3,0,5,1000910,1000940\n";
  write_file(path + "/host/71_memory_copy_trace.csv", copies);
  EXPECT_THAT(ask("select device, name, dur_ns, launch_dur_ns from gpu_ops order by start_ns"),
              ElementsAre("Agent 2: MI300X|void add<float>(float*, int)|500|50",
                          "Agent 2: MI300X|gemm()|100|", "Agent 3|MEMORY_COPY_DEVICE_TO_HOST|30|"));
  EXPECT_THAT(ask("select process, name, depth from zones order by depth"),
              ElementsAre("70|say \"go\" now, then run|0", "70|hipLaunchKernel|1"));
  EXPECT_THAT(ask("select name from marks"), ElementsAre("done"));
  EXPECT_THAT(findings(), Contains("not_read|4"));
}

TEST_F(RocprofCsv, CountersAreArgumentsOfOneKernel) {
  save(counters_csv);
  EXPECT_THAT(
      ask("select dur_ns, key, value from gpu_ops join args on event_id = id where key like "
          "'counter.%' order by 1, 2"),
      ElementsAre("20|counter.SQ_WAVES|8", "50|counter.GRBM_COUNT|2.5", "50|counter.SQ_WAVES|16"));
}

TEST_F(RocprofCsv, TakesASpreadsheetsFormButNotItsRoundedTimes) {
  const std::string header =
      "\xef\xbb\xbfMy run\r\n\r\nKernel_Name;Start_Timestamp;End_Timestamp\r\n";
  save(header + "\"a;b\"; 100 ;1.5E+2\r\n;;\r\ncut;200\r\n;100;150");
  EXPECT_THAT(ask("select name, dur_ns from gpu_ops"), ElementsAre("a;b|50"));
  EXPECT_THAT(ask("select detail from findings"), Contains(HasSubstr("the first being line 6")));
  save(header + "a;8.81933E+15;8.81933E+15\r\n");
  EXPECT_THAT(refusal(), HasSubstr("line 4 of 'input' has the rounded time"));
}

}  // namespace
}  // namespace skein::test
