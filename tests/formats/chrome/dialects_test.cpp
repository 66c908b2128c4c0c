// The JSON of GPU profilers.
#include <gmock/gmock.h>

#include "formats/judges.hpp"
#include "io/formats.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr std::string_view kineto_events = R"("traceEvents":[
  {"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":20,"dur":5,"args":{"device":0,"stream":7,"correlation":4}},
  {"ph":"X","cat":"Memset","name":"clear","pid":0,"tid":"stream 7","ts":26,"dur":1,"args":{"correlation":4,"bytes":64}},
  {"ph":"f","cat":"ac2g","name":"ac2g","id":4,"pid":0,"tid":7,"ts":20,"bp":"e"},
  {"ph":"X","cat":"gpu_user_annotation","name":"step","pid":0,"tid":7,"ts":20,"dur":7},
  {"ph":"X","cat":"cuda_runtime","name":"cudaGraphLaunch","pid":9,"tid":9,"ts":10,"dur":2,"args":{"correlation":4}},
  {"ph":"i","name":"[memory]","pid":9,"tid":9,"ts":11,"args":{"Bytes":-512,"Addr":4096,"Device Type":1,"Device Id":0}}],
  "deviceProperties":[{"id":0,"name":"H100"}])";

TEST(Kineto, JoinsGpuWorkToItsLaunch) {
  const Trace trace = load_text("{" + std::string(kineto_events) +
                                R"(,"baseTimeNanoseconds":1700000000000000001})");
  EXPECT_THAT(briefly(trace), ElementsAre("fill clear 26000+1000 < cudaGraphLaunch",
                                          "kernel gemm 20000+5000 < cudaGraphLaunch",
                                          "zone 0 cudaGraphLaunch 10000+2000 correlation=4"));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  EXPECT_EQ(trace.events.gpu_ops[1].bytes, 64);
  EXPECT_EQ(trace.events.gpu_ranges.size(), 1);
  EXPECT_EQ(trace.catalog.devices.begin()->name, "GPU 0: H100");
  EXPECT_EQ(trace.catalog.processes.at(trace.catalog.queues.begin()->process).pid, 9);
  EXPECT_EQ(trace.catalog.info.unix_offset, 1'700'000'000'000'000'001);
  const Allocation& call = trace.events.allocations.at(0);
  EXPECT_EQ(std::tuple(call.kind, call.pool, call.address, call.bytes),
            std::tuple(AllocationKind::free, "GPU 0", 4096, 512));
}

TEST(Kineto, KeepsRanksApart) {
  const Scratch scratch;
  std::vector<std::unique_ptr<Feed>> feeds;
  for (const std::string rank : {"0", "1"}) {
    write_file(scratch / rank,
               "{" + std::string(kineto_events) + R"(,"distributedInfo":{"rank":)" + rank + "}}");
    feeds.push_back(io::open_trace(scratch / rank));
  }
  const Trace trace = load_trace(feeds);
  Rows devices;
  for (const Device& device : trace.catalog.devices) devices.push_back(device.name);
  EXPECT_THAT(devices, ElementsAre("rank 0 GPU 0: H100", "rank 1 GPU 0: H100"));
  for (const GpuOp& op : trace.events.gpu_ops)
    EXPECT_EQ(trace.catalog.threads.at(op.launch.thread).process,
              trace.catalog.queues.at(op.queue).process);
}

TEST(Kineto, LeavesOtherKernelsOnTheCpu) {
  EXPECT_THAT(briefly(load_text(R"([{"ph":"X","cat":"kernel","name":"irq","ts":1,"dur":1}])")),
              ElementsAre("zone 0 irq 1000+1000"));
}

TEST(Rocprof, Version1HasItsTrueTimesInItsArguments) {
  EXPECT_THAT(briefly(load_text(R"({"traceEvents":[{},
    {"ph":"X","name":"hsa_signal","pid":"3","tid":"5","ts":"1","dur":"1","args":{"BeginNs":"1200","EndNs":"1300","pid":"5","tid":"5"}},
    {"ph":"X","name":"hipLaunchKernel","pid":"2","tid":"5","ts":"1","dur":"1","args":{"BeginNs":"1100","EndNs":"1900","pid":"5","tid":"5"}},
    {"ph":"X","name":"gemm","pid":"6","tid":"1","ts":"3","dur":"1","args":{"BeginNs":"3456","EndNs":"4567","dev-id":"0","pid":"5"}},
    {"ts":1,"ph":"s","cat":"DataFlow","id":0,"pid":2,"tid":5,"name":"dep"}, {"ts":3,"ph":"t","cat":"DataFlow","id":0,"pid":6,"tid":1,"name":"dep"}]})")),
              ElementsAre("kernel gemm 3456+1111 < hipLaunchKernel",
                          "zone 0 hipLaunchKernel 1100+800", "zone 1 hsa_signal 1200+100"));
}

TEST(Rocprof, Version2IsJoinedByItsIds) {
  const Trace trace = load_text(R"({"traceEvents":[
    {"args":{"cid":1},"cat":"COPY","dur":"2","name":"CopyHostToDevice","ph":"X","pid":3,"tid":1,"ts":"12"},
    {"args":{"cid":2},"cat":"GPU","dur":"3","name":"gemm","ph":"X","pid":2,"tid":1,"ts":"30"},
    {"args":{"cid":2},"cat":"HIPBLITKERNELS","dur":"1","name":"FillBuffer","ph":"X","pid":4,"tid":0,"ts":"40"},
    {"args":{"cid":1},"cat":"CPU","dur":"1","name":"hipMemcpy","ph":"X","pid":1,"tid":8,"ts":"10"},
    {"args":{"cid":2},"cat":"CPU","dur":"1","name":"hipGraphLaunch","ph":"X","pid":1,"tid":8,"ts":"20"},
    {"cat":"DataFlow","id":0,"name":"dep","ph":"s","pid":2,"tid":1,"ts":30}]})");
  EXPECT_THAT(briefly(trace), ElementsAre("copy CopyHostToDevice 12000+2000 < hipMemcpy",
                                          "fill FillBuffer 40000+1000 < hipGraphLaunch",
                                          "kernel gemm 30000+3000 < hipGraphLaunch",
                                          "zone 0 hipGraphLaunch 20000+1000 cid=2",
                                          "zone 0 hipMemcpy 10000+1000 cid=1"));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

// With its keys sorted, as `jq -S` leaves them, so that records come before what they refer to.
TEST(Rocprof, Version3HasEveryKindOfRecord) {
  const Trace trace = load_text(R"json({"rocprofiler-sdk-tool":[{
    "agents":[{"id":{"handle":8},"type":1,"logical_node_type_id":0},{"id":{"handle":9},"type":2,"logical_node_type_id":3,"product_name":"MI300X"}],
    "buffer_records":{
      "hip_api":[{"kind":0,"operation":1,"thread_id":5,"correlation_id":{"internal":1},"start_timestamp":10,"end_timestamp":20,
                  "args":[{"type":"int","name":"flags","value":"3"}]}],
      "kernel_dispatch":[{"thread_id":5,"correlation_id":{"internal":1},"start_timestamp":30,"end_timestamp":45,
                          "dispatch_info":{"agent_id":{"handle":9},"queue_id":{"handle":2},"kernel_id":7,"dispatch_id":1,"grid_size":{"x":64}}}],
      "marker_api":[{"kind":1,"operation":0,"thread_id":5,"correlation_id":{"internal":2},"start_timestamp":5,"end_timestamp":25}],
      "memory_allocation":[{"kind":2,"operation":1,"thread_id":5,"agent_id":{"handle":9},"address":"0x1000","start_timestamp":1,"end_timestamp":2}],
      "memory_copy":[{"kind":2,"operation":0,"thread_id":5,"correlation_id":{"internal":1},"start_timestamp":50,"end_timestamp":60,
                      "src_agent_id":{"handle":9},"dst_agent_id":{"handle":8},"bytes":16}],
      "pc_sample_host_trap":[{"record":{}}]},
    "callback_records":{"counter_collection":[{"thread_id":5,"dispatch_data":{"dispatch_info":{"dispatch_id":1}},
      "records":[{"counter_id":{"handle":4},"value":1.5},{"counter_id":{"handle":4},"value":2}]}]},
    "counters":[{"id":{"handle":4},"name":"SQ_WAVES"}],
    "kernel_symbols":[{"kernel_id":7,"kernel_name":"_Z4gemmv.kd","formatted_kernel_name":"gemm()"}],
    "metadata":{"pid":5,"command":["./app","a b"],"node":{"hostname":"h"}},
    "strings":{"buffer_records":[{"kind":"HIP","operations":["none","hipLaunchKernel"]},{"kind":"MARKER","operations":["range"]},
                                 {"kind":"MEMORY","operations":["TO_HOST","MEMORY_ALLOCATION_FREE"]}],
               "marker_api":[{"key":2,"value":"forward"}]}}]})json");
  EXPECT_THAT(briefly(trace), ElementsAre("copy TO_HOST 50+10 < hipLaunchKernel",
                                          "kernel gemm() 30+15 < hipLaunchKernel",
                                          ::testing::StartsWith("zone 0 forward 5+20"),
                                          "zone 1 hipLaunchKernel 10+10 flags=3"));
  EXPECT_EQ(describe(trace.events.gpu_ops[0].args),
            "counter.SQ_WAVES=3.5 dispatch_id=1 grid_size_x=64");
  EXPECT_EQ(trace.catalog.devices.size(), 1);
  EXPECT_EQ(trace.catalog.devices.begin()->name, "GPU 3: MI300X");
  EXPECT_EQ(trace.catalog.info.command, "./app 'a b'");
  EXPECT_EQ(std::pair(trace.events.allocations.at(0).kind, trace.events.allocations[0].address),
            std::pair(AllocationKind::free, uint64_t{4096}));
  EXPECT_EQ(trace.count_of("skipped_events"), 1);
}

TEST(Kineto, TellsRanksInOneFileApartOrSaysThatItCannot) {
  const auto rank = [](const char* number) {
    return "{" + std::string(kineto_events) + R"(,"distributedInfo":{"rank":)" + number + "}}";
  };
  const Trace joined = load_text(rank("0") + rank("1"));
  EXPECT_EQ(joined.catalog.devices.size(), 2);
  EXPECT_EQ(joined.catalog.processes.size(), 2);
  EXPECT_THAT(joined.finding_lines(), IsEmpty());

  const Trace mixed = load_text(R"([
    {"ph":"X","cat":"cuda_runtime","name":"first","pid":100,"ts":1,"dur":1,"args":{"correlation":7}},
    {"ph":"X","cat":"cuda_runtime","name":"second","pid":200,"ts":5,"dur":1,"args":{"correlation":7}},
    {"ph":"X","cat":"kernel","name":"k","pid":1,"ts":8,"dur":1,"args":{"correlation":7}}])");
  EXPECT_EQ(mixed.count_of("ambiguous_launch"), 1);
  EXPECT_EQ(mixed.catalog.processes.at(mixed.catalog.queues.begin()->process).pid, 200);
}

}  // namespace
}  // namespace skein::test
