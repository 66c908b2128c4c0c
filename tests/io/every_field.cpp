#include "io/every_field.hpp"

namespace skein::test {

using namespace writer_types;

void register_everything(writer_t& writer) {
  writer.register_node_info({7, 77, "machine", "Linux", "host", "6.1", "#1", "x86_64", "domain"});
  writer.register_process_info(
      {99, 100, 1, 9000, 2, 8000, "./app -v", R"({"TOKEN":"secret"})", R"({"of":"process"})", 7});
  writer.register_thread_info({99, 101, "main", 3, 7000, R"({"of":"thread"})", 7, 100});
  writer.register_agent_info({cpu, 0, 0, 1, "epyc", {}, {}, {}, {}, empty_json, 7, 100});
  writer.register_agent_info(
      {gpu, 5, 4, 55, "gfx942", "model", "AMD", "MI300X", "mine", R"({"of":"agent"})", 7, 100});
  writer.register_pmc_info({{"SQ_WAVES", gpu},
                            "GPU",
                            11,
                            12,
                            "waves",
                            "short",
                            "long",
                            "sq",
                            "count",
                            "ACCUM",
                            "SQ",
                            "a+b",
                            1,
                            1,
                            R"({"of":"pmc"})",
                            7,
                            100});
  writer.register_stream_info({40, "stream", R"({"of":"stream"})", 7, 100});
  writer.register_queue_info({30, "queue", R"({"of":"queue"})", 7, 100});
  writer.register_code_object_info(
      {50, "file:///app", 51, 52, 53, "FILE", R"({"size":54})", 7, 100, gpu});
  writer.register_kernel_symbol_info(
      {60, "_Z4gemmv", "gemm()", 61, 62, 63, 64, 65, 66, 67, 68, R"({"size":69})", 7, 100, 50});
  writer.register_track_info(lane);
  writer.register_string("unused");
}

void insert_everything(writer_t& writer) {
  const shared_types::program_counter_info_t counter = {"main", "app.cpp", 12};
  const shared_types::address_range_info_t range = {1, 2, 3};
  const shared_types::source_code_info_t source = {"app.cpp", 10, {"f();"}, {"call f"}};
  const event_data_t call = {
      21, 20, 22, {{counter, range}}, {{source, counter}}, "HIP_API", R"({"of":"event"})"};
  trace_environment_t on_track = everywhere;
  on_track.track_name = "lane";
  writer.insert_region_data(
      {call,
       1000,
       1100,
       "hipLaunchKernel",
       R"({"of":"region"})",
       {{0, "hipStream_t", "stream", "0x40", R"({"stream_id":40})"}, {1, "int", "flags", "3"}}},
      on_track);

  const event_data_t work = {.stack_id = 21, .parent_stack_id = 21};
  writer.insert_kernel_dispatch_data({work, 70, 1200, 1500, 60, 50, 71, 72, 2, 3, 4, 20, 30, 40,
                                      "forward", R"({"of":"dispatch"})"},
                                     everywhere);
  writer.insert_pmc_event_data({work, 2.5, R"({"of":"value"})", {1500, lane, R"({"of":"sample"})"}},
                               {"SQ_WAVES", gpu});
  writer.insert_memory_copy_data({work, 1600, 1700, gpu, 81, cpu, 82, 83,
                                  "MEMORY_COPY_HOST_TO_DEVICE", "load", R"({"of":"copy"})"},
                                 everywhere);
  writer.insert_memory_alloc_data({work, "ALLOC", "SCRATCH", 1800, 1850, 91, 92, R"({"flags":93})"},
                                  everywhere);
  writer.insert_mark_data(
      {event_data_t{.event_category = "note"}, {1900, lane}, {{0, "int", "step", "4"}}});
}

}  // namespace skein::test
