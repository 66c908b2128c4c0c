// workload-launches FILE EVENTS: writes the trace of a program that keeps a GPU busy. Of each four
// events, three are nested calls and one is the kernel that the innermost launched.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <skein/writer.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: workload-launches FILE EVENTS");
  using namespace skein::writer_types;
  constexpr size_t kernels = 50;
  const trace_environment_t here = {0, 100, 101, agent_unique_id_t{"GPU", 0}, 0, 0};

  skein::writer_t writer(std::make_unique<skein::storage_t>(argv[1]));
  writer.register_node_info({});
  writer.register_process_info({.pid = 100});
  writer.register_thread_info({.thread_id = 101, .process_id = 100});
  writer.register_agent_info({.unique_id = *here.agent_id, .process_id = 100});
  writer.register_queue_info({.name = "queue", .process_id = 100});
  writer.register_stream_info({.name = "queue", .process_id = 100});
  writer.register_code_object_info({.process_id = 100});
  std::vector<std::string> operators;
  for (size_t i = 0; i < kernels; ++i) {
    operators.push_back("aten::operator_" + std::to_string(i));
    const std::string name =
        "void elementwise_kernel<" + std::to_string(i) + ", float>(int, float*)";
    writer.register_kernel_symbol_info({.id = i, .display_name = name, .process_id = 100});
  }

  region_data_t call = {event_data_t{.event_category = "api"}};
  kernel_dispatch_data_t kernel = {event_data_t()};
  for (size_t step = 1, steps = std::strtoull(argv[2], nullptr, 10) / 4; step <= steps; ++step) {
    const size_t start = 86'400'000'000'000 + 20'011 * step;
    const std::array<std::string_view, 3> names = {"forward", operators[step % kernels],
                                                   "hipLaunchKernel"};
    for (size_t depth = 0; depth < names.size(); ++depth) {
      call.event->stack_id = 3 * step + depth;
      call.start_timestamp = start + 1'103 * depth;
      call.end_timestamp = start + 15'000 - 977 * depth + step % 500;
      call.name = names[depth];
      writer.insert_region_data(call, here);
    }
    kernel.event->stack_id = call.event->stack_id;
    kernel.start_timestamp = start + 9'000;
    kernel.end_timestamp = start + 20'000 + step % 4'000;
    kernel.kernel_symbol_id = step % kernels;
    writer.insert_kernel_dispatch_data(kernel, here);
  }
  writer.flush_in_memory_data_to_disk();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
