// rocm_host everything VERSION | forks VERSION | replay FILE: plays a HIP program and its runtime.
// VERSION is the SDK's, as a number, and FILE is JSON from rocprofv3.
#include <simdjson.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <string_view>

#include "stand_in.hpp"

namespace {

using namespace stand_in;
using Json = simdjson::dom::element;
using Kind = CallbackKind;

constexpr Handle cpu = 10;
constexpr Handle gpu = 11;

template <class Record>
void add_record(Record record) {
  record.size = sizeof record;
  add(record.kind, &record, sizeof record);
}

// It takes 5 us.
template <class Record>
void add_timed(Record record, uint64_t correlation) {
  usleep(50);
  record.correlation = correlation;
  record.start = now();
  record.end = record.start + 5000;
  usleep(50);
  add_record(record);
}

void load(auto object, int32_t operation) {
  notify(Kind::code_object, operation, Phase::enter, &object);
}

void marker(int32_t operation, MarkerCall arguments) {
  for (const Phase phase : {Phase::enter, Phase::exit})
    notify(Kind::marker_core, operation, phase, &arguments);
}

template <class Allocation, BufferKind allocation_kind>
void everything() {
  CodeObject code{.id = 1, .uri = "file:///app#offset=0"};
  load(code, code_object_load);
  load(KernelSymbol{.id = 5, .code_object = 1, .name = "_Z4axpyPf.kd", .sgpr_count = 24},
       kernel_symbol_register);
  marker(range_push, {.text = "step"});
  call(Kind::hip_runtime, hip_malloc, [](uint64_t id) {
    add_timed(Allocation{.kind = allocation_kind,
                         .operation = allocate,
                         .agent = gpu,
                         .address = 0x7000,
                         .bytes = 4096},
              id);
  });
  call(Kind::hip_runtime, hip_memcpy, [](uint64_t /*id*/) {
    call(Kind::hsa_amd, hsa_copy, [](uint64_t id) {
      add_timed(Copy{.kind = BufferKind::copy,
                     .operation = device_to_host,
                     .to_agent = cpu,
                     .from_agent = gpu,
                     .bytes = 4096},
                id);
    });
  });
  drop(3);
  flush();
  call(Kind::hip_runtime, hip_launch, [](uint64_t id) {
    call(Kind::hsa_core, 0);
    add_timed(Dispatch{.kind = BufferKind::dispatch,
                       .agent = gpu,
                       .queue = 2,
                       .kernel = 5,
                       .dispatch_id = 1,
                       .workgroup = {64, 1, 1},
                       .grid = {1024, 1, 1}},
              id);
  });
  call(Kind::hip_runtime, hip_last_error);
  marker(range_pop, {});
  notify(Kind::code_object, code_object_load, Phase::exit, &code);
  add_timed(Allocation{.kind = allocation_kind, .operation = release, .address = 0x7000}, 0);
}

void launch(uint64_t kernel, const char* name, int times) {
  load(KernelSymbol{.id = kernel, .name = name}, kernel_symbol_register);
  for (int i = 0; i < times; ++i) {
    call(Kind::hip_runtime, hip_launch, [&](uint64_t id) {
      add_record(Dispatch{.kind = BufferKind::dispatch,
                          .correlation = id,
                          .start = now(),
                          .end = now(),
                          .agent = gpu,
                          .kernel = kernel});
    });
  }
}

// The SDK goes on in a child, with a copy of the records that its parent had not flushed.
void forks() {
  launch(1, "parent", 5);
  for (const bool is_sudden : {false, true}) {
    if (fork() == 0) {
      launch(2, is_sudden ? "worker" : "child", 3000);
      is_sudden ? _exit(0) : std::exit(0);
    }
    wait(nullptr);
  }
}

uint32_t small(Json number) {
  return static_cast<uint32_t>(uint64_t{number});
}

std::array<uint32_t, 3> size_in(Json size) {
  return {small(size["x"]), small(size["y"]), small(size["z"])};
}

void replay(const char* path) {
  simdjson::dom::parser parser;
  const Json run = parser.load(path)["rocprofiler-sdk-tool"].at(0);
  std::vector<Agent> agents;
  for (const Json each : run["agents"]) {
    agents.push_back({.size = sizeof(Agent),
                      .id = each["id"]["handle"],
                      .type = static_cast<int32_t>(small(each["type"])),
                      .gpu_id = each["gpu_id"],
                      .name = each["name"].get_c_str(),
                      .product_name = each["product_name"].get_c_str(),
                      .node_id = small(each["node_id"]),
                      .index_in_type = static_cast<int32_t>(small(each["logical_node_type_id"]))});
  }
  start(version_of_rocm_7, agents);
  for (const Json each : run["code_objects"]) {
    load(CodeObject{.id = each["code_object_id"], .uri = each["uri"].get_c_str()},
         code_object_load);
  }
  for (const Json each : run["kernel_symbols"]) {
    load(KernelSymbol{.id = each["kernel_id"],
                      .code_object = each["code_object_id"],
                      .name = each["kernel_name"].get_c_str()},
         kernel_symbol_register);
  }
  // The first operation is moved to now, and the rest keep their distances.
  const simdjson::dom::array dispatches = run["buffer_records"]["kernel_dispatch"];
  const uint64_t shift = now() - uint64_t{dispatches.at(0)["start_timestamp"]};
  for (const Json each : dispatches) {
    const Json info = each["dispatch_info"];
    add_record(Dispatch{.kind = BufferKind::dispatch,
                        .start = uint64_t{each["start_timestamp"]} + shift,
                        .end = uint64_t{each["end_timestamp"]} + shift,
                        .agent = info["agent_id"]["handle"],
                        .queue = info["queue_id"]["handle"],
                        .kernel = info["kernel_id"],
                        .dispatch_id = info["dispatch_id"],
                        .workgroup = size_in(info["workgroup_size"]),
                        .grid = size_in(info["grid_size"])});
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const std::string_view scenario = argv[1];
  if (scenario == "replay") {
    replay(argv[2]);
    return 0;
  }
  start(std::stoi(argv[2]), {{.size = sizeof(Agent), .id = cpu, .type = 1, .name = "EPYC"},
                             {.size = sizeof(Agent),
                              .id = gpu,
                              .type = gpu_agent,
                              .gpu_id = 7,
                              .product_name = "MI300X"}});
  if (scenario == "forks") {
    forks();
  } else if (is_early()) {
    everything<early::Allocation, early::allocation_kind>();
  } else {
    everything<Allocation, BufferKind::allocation>();
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
