// Written against the first release, and never edited: writes each record to FILE, and reads it.
#include <iostream>
#include <skein/reader.hpp>
#include <skein/writer.hpp>

#include <set>

namespace {

using namespace skein::writer_types;

// Programs that are already compiled pass these by reference.
static_assert(sizeof(trace_environment_t) == 144 && sizeof(region_data_t) == 272);
static_assert(sizeof(kernel_dispatch_data_t) == 384 && sizeof(memory_copy_data_t) == 416);
static_assert(sizeof(memory_alloc_data_t) == 328 && sizeof(pmc_event_data_t) == 328);

void write(const char* path) {
  auto storage = std::make_unique<skein::storage_t>(path, "uuid", skein::version_t{3, 0, 1});
  storage->set_format("skein").set_ctf_packet_size(4096).set_ctf_queue_size(8).set_ctf_prefix("s");
  std::cout << "schema " << storage->get_storage_version().major << '\n';
  skein::writer_t writer(std::move(storage));

  const agent_unique_id_t gpu = {"GPU", 0};
  const track_info_t track = {"loss", empty_json, 1, 40};
  writer.register_node_info({1, 1, "machine", "Linux", "demo"});
  writer.register_process_info({.pid = 40, .command = "train", .node_id = 1});
  writer.register_agent_info({.unique_id = gpu, .name = "gfx942", .node_id = 1, .process_id = 40});
  writer.register_pmc_info(
      {.unique_id = {"loss"}, .symbol = "loss", .node_id = 1, .process_id = 40});
  writer.register_thread_info({.thread_id = 41, .name = "main", .node_id = 1, .process_id = 40});
  writer.register_stream_info({0, "default", empty_json, 1, 40});
  writer.register_queue_info({0, "compute", empty_json, 1, 40});
  writer.register_code_object_info(
      {.uri = "memory://40", .node_id = 1, .process_id = 40, .agent_id = gpu});
  writer.register_kernel_symbol_info(
      {.id = 5, .display_name = "gemm", .node_id = 1, .process_id = 40});
  writer.register_track_info(track);
  writer.register_string("step");

  const trace_environment_t here = {1, 40, 41, gpu, 0, 0};
  const event_data_t launch = {.stack_id = 1};
  writer.insert_region_data({launch, 100, 200, "step", empty_json, {{0, "int", "n", "3"}}}, here);
  writer.insert_kernel_dispatch_data({launch, 1, 300, 400, 5}, here);
  writer.insert_memory_copy_data({launch, 400, 450, gpu, 16, gpu, 32, 64, "copy"}, here);
  writer.insert_memory_alloc_data({launch, "ALLOC", "REAL", 110, 120, 16, 64}, here);
  writer.insert_pmc_event_data({.value = 0.5, .sample = {500, track}}, {"loss"});
  writer.insert_mark_data({.sample = {600, track}});
  writer.flush_in_memory_data_to_disk();
}

void read(const char* path) {
  std::set<std::string> heard;
  const auto note = [&](const char* kind) {
    return [&, kind](const auto&...) { heard.insert(kind); };
  };
  skein::reader_t(std::make_unique<skein::storage_t>(path))
      .on_node(note("node"))
      .on_process(note("process"))
      .on_agent(note("agent"))
      .on_pmc(note("pmc"))
      .on_thread(note("thread"))
      .on_stream(note("stream"))
      .on_queue(note("queue"))
      .on_code_object(note("code"))
      .on_kernel_symbol(note("symbol"))
      .on_track(note("track"))
      .on_region(note("region"))
      .on_pmc_event(note("value"))
      .on_kernel_dispatch(note("kernel"))
      .on_memory_copy(note("copy"))
      .on_memory_alloc(note("allocation"))
      .on_mark(note("mark"))
      .on_finding([](const skein::finding_t& finding) { std::cout << finding.kind << '\n'; })
      .read();
  for (const std::string& kind : heard) std::cout << kind << ' ';
}

}  // namespace

int main(int /*argc*/, char** argv) {
  write(argv[1]);
  read(argv[1]);
}
