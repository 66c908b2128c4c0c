// rocm_host SCENARIO VERSION | replay FILE: plays a HIP program and its runtime.
// VERSION is the SDK's, as a number, and FILE is JSON from rocprofv3.
#include <simdjson.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <string_view>

#include "stand_in.hpp"

namespace {

using namespace stand_in;
using Json = simdjson::dom::element;
using Kind = CallbackKind;

constexpr Handle cpu = 10;
constexpr Handle gpu = 11;

struct MallocCall {
  void** result;
  size_t size;
};

struct CopyCall {
  uint64_t to;
  uint64_t from;
  size_t bytes;
  int32_t kind;
  uint64_t stream;
};

struct LaunchCall {
  uint64_t function = 64;
  std::array<uint32_t, 3> blocks = {16, 1, 1};
  std::array<uint32_t, 3> threads = {64, 1, 1};
  void** arguments = nullptr;
  size_t shared_bytes = 256;
  uint64_t stream = 0;
};

// Those without a reduction have padding in its place.
struct CollectiveCall {
  const void* from;
  void* to;
  size_t count;
  int32_t type;
  int32_t reduction;
  uint64_t comm;
  uint64_t stream;
};

struct SendCall {
  const void* buffer;
  size_t count;
  int32_t type;
  int32_t peer;
  uint64_t comm;
  uint64_t stream;
};

struct InitCall {
  uint64_t* made;
  int32_t ranks;
  std::array<char, 128> id;
  int32_t rank;
};

struct SplitCall {
  uint64_t comm;
  int32_t colour;
  int32_t key;
  uint64_t* made;
};

constexpr int32_t float16 = 6;
constexpr int32_t float32 = 7;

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
  call("hipMalloc", MallocCall{.size = 4096}, [](uint64_t id) {
    add_timed(Allocation{.kind = allocation_kind,
                         .operation = allocate,
                         .agent = gpu,
                         .address = 0x7000,
                         .bytes = 4096},
              id);
  });
  call("hipMemcpy", CopyCall{16, 32, 4096, 2}, [](uint64_t /*id*/) {
    call("hsa_amd_memory_async_copy", {}, [](uint64_t id) {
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
  call("hipLaunchKernel", LaunchCall{}, [](uint64_t id) {
    call("hsa_signal_load_relaxed");
    add_timed(Dispatch{.kind = BufferKind::dispatch,
                       .agent = gpu,
                       .queue = 2,
                       .kernel = 5,
                       .dispatch_id = 1,
                       .workgroup = {64, 1, 1},
                       .grid = {1024, 1, 1}},
              id);
  });
  call("hipGetLastError");
  marker(range_pop, {});
  notify(Kind::code_object, code_object_load, Phase::exit, &code);
  add_timed(Allocation{.kind = allocation_kind, .operation = release, .address = 0x7000}, 0);
}

void launch(uint64_t kernel, const char* name, int times) {
  load(KernelSymbol{.id = kernel, .name = name}, kernel_symbol_register);
  for (int i = 0; i < times; ++i) {
    call("hipLaunchKernel", LaunchCall{}, [&](uint64_t id) {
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

void launch_into(uint64_t stream, const char* function = "hipLaunchKernel",
                 uint64_t dispatch_id = 0) {
  call(function, LaunchCall{.stream = stream}, [&](uint64_t id) {
    add_timed(Dispatch{.kind = BufferKind::dispatch,
                       .agent = gpu,
                       .queue = 3,
                       .kernel = 1,
                       .dispatch_id = dispatch_id},
              id);
  });
}

void streams() {
  load(KernelSymbol{.id = 1, .name = "k"}, kernel_symbol_register);
  MarkerCall naming = {.text = "decode", .second_argument = 0x2000};
  notify(Kind::marker_name, name_hip_stream, Phase::exit, &naming);
  for (const uint64_t stream : {0, 0x2000, 0x1000}) launch_into(stream);
  launch_into(0, "hipLaunchKernel_spt");
  launch_into(0x1000, "hipLaunchByPtr");
  for (const uint64_t stream : {0x1000, 0x2000}) {
    call("hipStreamDestroy", stream);
    launch_into(stream);
  }
  call("hipMemcpyAsync", CopyCall{16, 32, 8, 1, 0x1000}, [](uint64_t /*id*/) {
    call("hsa_amd_memory_async_copy", {}, [](uint64_t id) {
      add_timed(Copy{.kind = BufferKind::copy, .to_agent = gpu, .from_agent = cpu}, id);
    });
  });
}

void errors() {
  call("hipMalloc", {MallocCall{}, 2});
  call("hipStreamQuery", {uint64_t{0}, 600});
  call("hsa_queue_create", {0, 0x1008});
  call("hsa_signal_wait_relaxed", {0, 0x1008});
  call("ncclGroupEnd", {0, 7});
  call("ncclGroupEnd", {0, 6});
}

void scratch() {
  const auto tell = [](int32_t operation, Handle queue, uint64_t bytes) {
    ScratchEvent event = {.size = sizeof event, .agent = gpu, .queue = queue, .bytes = bytes};
    for (const Phase phase : {Phase::enter, Phase::exit})
      notify(Kind::scratch_memory, operation, phase, &event);
  };
  tell(scratch_allocate, 0, 100);
  tell(scratch_allocate, 1, 200);
  tell(scratch_allocate, 0, 300);
  tell(scratch_reclaim, 1, 0);
  tell(scratch_free, 1, 0);
}

// The counters come before their kernel's record, after it, and never.
void counters() {
  load(KernelSymbol{.id = 1, .name = "k"}, kernel_symbol_register);
  for (const uint64_t id : {1, 2, 3}) {
    const std::function<void()> deliver = count(gpu, id);
    launch_into(0, "hipLaunchKernel", id);
    if (id == 1) deliver();
    flush();
    if (id == 2) deliver();
  }
}

uint64_t join_world(int32_t ranks, int32_t rank) {
  load(KernelSymbol{.id = 1, .name = "ncclDevKernel_Generic"}, kernel_symbol_register);
  uint64_t world = 0;
  call("ncclCommInitRank", InitCall{&world, ranks, {"job"}, rank},
       [&](uint64_t /*id*/) { world = 0x100 * (rank + 1); });
  return world;
}

void collectives() {
  const uint64_t world = join_world(4, 3);
  const auto launches = [](uint64_t /*id*/) { launch_into(0x1000); };
  call("ncclAllReduce", CollectiveCall{{}, {}, 100, float32, 0, world, 0x1000}, launches);
  call("ncclAllToAll", CollectiveCall{{}, {}, 10, float16, 0, world, 0x1000}, [&](uint64_t /*id*/) {
    call("ncclGroupStart");
    call("ncclSend", SendCall{{}, 10, float16, 0, world, 0x1000});
    call("ncclGroupEnd", {}, launches);
  });

  uint64_t pair = 0x900;
  call("ncclCommSplit", SplitCall{world, 1, 0, &pair});
  call("ncclGroupStart");
  call("ncclSend", SendCall{{}, 5, float32, 2, world, 0x1000});
  call("ncclAllGather", CollectiveCall{{}, {}, 8, float32, 0, pair, 0x2000});
  call("ncclRecv", SendCall{{}, 6, float32, 0, world, 0x1000});
  launch_into(0x1000);
  call("ncclGroupEnd", {}, [](uint64_t /*id*/) {
    launch_into(0x2000);
    launch_into(0x1000);
  });
  call("ncclAllReduce", {CollectiveCall{{}, {}, 100, float32, 0, world, 0x1000}, 4});
  launch_into(0x1000);
}

// The last of three ranks is late for each collective, so the others' kernels last long.
void rank() {
  const int32_t own = std::stoi(std::getenv("RANK"));
  const uint64_t world = join_world(3, own);
  const uint64_t first = now();
  for (uint64_t step = 1; step <= 20; ++step) {
    const uint64_t end = first + step * 1'000'000'000;
    call("ncclAllReduce", CollectiveCall{{}, {}, 100, float32, 0, world, 0}, [&](uint64_t /*id*/) {
      call("hipLaunchKernel", LaunchCall{}, [&](uint64_t id) {
        add_record(Dispatch{.kind = BufferKind::dispatch,
                            .correlation = id,
                            .start = end - (own == 2 ? 1'000'000 : 800'000'000),
                            .end = end,
                            .agent = gpu,
                            .kernel = 1});
      });
    });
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
  const std::map<std::string_view, void (*)()> others = {
      {"forks", forks},     {"streams", streams},   {"errors", errors},
      {"scratch", scratch}, {"counters", counters}, {"collectives", collectives},
      {"rank", rank}};
  if (others.contains(scenario)) {
    others.at(scenario)();
  } else if (is_early()) {
    everything<early::Allocation, early::allocation_kind>();
  } else {
    everything<Allocation, BufferKind::allocation>();
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
