// Writes a trace of a made-up training loop, as a tool that collects events itself would.
//
//     skein-write-trace steps.db        # or steps.pftrace, steps.json, steps.svg, steps.skein
#include <cstdio>
#include <skein/writer.hpp>

namespace {

using namespace skein::writer_types;

constexpr node_id_t node = 1;
constexpr process_id_t process = 4200;
constexpr thread_id_t thread = 4201;
constexpr agent_unique_id_t cpu = {"CPU", 0};
constexpr agent_unique_id_t gpu = {"GPU", 0};
constexpr kernel_symbol_id_t gemm = 1;
constexpr track_info_t loss_track = {.name = "loss", .node_id = node, .process_id = process};
constexpr trace_environment_t here = {node, process, thread, gpu, /*stream*/ 0, /*queue*/ 0};

void register_entities(skein::writer_t& writer) {
  writer.register_node_info({.node_id = node, .hash = 1, .machine_id = "demo", .hostname = "demo"});
  writer.register_process_info({.pid = process, .command = "train --steps 10", .node_id = node});
  writer.register_thread_info(
      {.thread_id = thread, .name = "main", .node_id = node, .process_id = process});
  writer.register_agent_info(
      {.unique_id = cpu, .name = "host", .node_id = node, .process_id = process});
  writer.register_agent_info({.unique_id = gpu,
                              .absolute_index = 1,
                              .name = "gfx942",
                              .node_id = node,
                              .process_id = process});
  writer.register_queue_info({.name = "compute", .node_id = node, .process_id = process});
  writer.register_stream_info({.name = "default", .node_id = node, .process_id = process});
  writer.register_code_object_info(
      {.uri = "file:///train", .node_id = node, .process_id = process, .agent_id = gpu});
  writer.register_kernel_symbol_info(
      {.id = gemm, .display_name = "gemm", .node_id = node, .process_id = process});
  writer.register_pmc_info(
      {.unique_id = {"loss"}, .symbol = "loss", .node_id = node, .process_id = process});
  writer.register_track_info(loss_track);
}

void write_step(skein::writer_t& writer, size_t step) {
  const timestamp_ns_t start = 1'000'000 * step;
  const std::string number = std::to_string(step);
  writer.insert_region_data({.start_timestamp = start,
                             .end_timestamp = start + 900'000,
                             .name = "step",
                             .args = {{.type = "int", .name = "number", .value = number}}},
                            here);

  // GPU work belongs to the call that has its stack id.
  const event_data_t launch = {.stack_id = step};
  writer.insert_region_data({launch, start + 10'000, start + 30'000, "launch"}, here);
  writer.insert_memory_copy_data({.event = launch,
                                  .start_timestamp = start + 40'000,
                                  .end_timestamp = start + 140'000,
                                  .dst_agent_id = gpu,
                                  .src_agent_id = cpu,
                                  .size = 1 << 20,
                                  .name = "upload"},
                                 here);
  writer.insert_kernel_dispatch_data({.event = launch,
                                      .dispatch_id = step,
                                      .start_timestamp = start + 150'000,
                                      .end_timestamp = start + 850'000,
                                      .kernel_symbol_id = gemm},
                                     here);

  writer.insert_pmc_event_data(
      {.value = 1.0 / static_cast<double>(step), .sample = {start + 900'000, loss_track}},
      {"loss"});
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: skein-write-trace FILE");
  skein::writer_t writer(std::make_unique<skein::storage_t>(argv[1]));
  register_entities(writer);
  for (size_t step = 1; step <= 10; ++step) write_step(writer, step);
  writer.flush_in_memory_data_to_disk();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
