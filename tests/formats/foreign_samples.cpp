#include "formats/foreign_samples.hpp"

#include <map>

#include "base/bytes.hpp"

namespace skein::test {
namespace {

std::string number_field(uint64_t field, uint64_t value) {
  std::string bytes;
  append_varint(bytes, field << 3);
  append_varint(bytes, value);
  return bytes;
}

std::string sized_field(uint64_t field, std::string_view content) {
  std::string bytes;
  append_varint(bytes, field << 3 | 2);
  append_sized(bytes, content);
  return bytes;
}

class PlaneSketch {
 public:
  explicit PlaneSketch(std::string_view name) : bytes_(sized_field(2, name)) {}

  std::string stat(const std::string& name, uint64_t value) {
    return number_field(1, id_of(5, name)) + number_field(3, value);
  }
  std::string stat(const std::string& name, std::string_view text) {
    return number_field(1, id_of(5, name)) + sized_field(5, text);
  }
  // Times are in picoseconds.
  std::string event(const std::string& name, uint64_t start, uint64_t duration,
                    const std::vector<std::string>& stats = {}) {
    std::string bytes =
        number_field(1, id_of(4, name)) + number_field(2, start) + number_field(3, duration);
    for (const std::string& each : stats) bytes += sized_field(4, each);
    return sized_field(4, bytes);
  }
  void add_line(uint64_t id, std::string_view name, const std::string& events) {
    bytes_ += sized_field(3, number_field(1, id) + sized_field(2, name) + events);
  }
  void add_stat(const std::string& own) { bytes_ += sized_field(6, own); }
  [[nodiscard]] std::string bytes() const { return sized_field(1, bytes_ + names_); }

 private:
  uint64_t id_of(uint64_t field, const std::string& name) {
    const auto [known, is_new] = ids_.try_emplace({field, name}, ids_.size() + 1);
    if (is_new)
      names_ +=
          sized_field(field, number_field(1, known->second) + sized_field(2, sized_field(2, name)));
    return known->second;
  }

  std::string bytes_;
  std::string names_;
  std::map<std::pair<uint64_t, std::string>, uint64_t> ids_;
};

std::string pickled(std::string_view text) {
  return "\x8c" + std::string(1, static_cast<char>(text.size())).append(text);
}

std::string pickled(int64_t number) {
  return std::string("\x8a\x08").append(bytes_of(number));
}

std::string pickled_list(const std::string& items) {
  return "](" + items + "e";
}

std::string pickled_dictionary(const std::vector<std::pair<std::string, std::string>>& members) {
  std::string bytes = "}(";
  for (const auto& [key, value] : members) bytes += pickled(key) + value;
  return bytes + "u";
}

std::string pickled_frames(std::string_view function, int64_t line) {
  const auto frame = [](std::string_view name, std::string_view file, int64_t number) {
    return pickled_dictionary(
        {{"name", pickled(name)}, {"filename", pickled(file)}, {"line", pickled(number)}});
  };
  return pickled_list(frame("at::empty", "??", 0) + frame(function, "C:\\work\\model.py", line) +
                      frame("<module>", "train.py", 3));
}

}  // namespace

std::string gpu_xspace(const std::string& host, uint64_t start_ns) {
  PlaneSketch gpu("/device:GPU:0");
  std::string work = gpu.event("_Z4gemmv", 30'000, 20'000, {gpu.stat("correlation_id", 7)});
  work += gpu.event("MemcpyH2D", 50'000, 5000,
                    {gpu.stat("memcpy_details", "kind_src:pinned size:4096 dest:0")});
  gpu.add_line(13, "Stream #13(Compute)", work);
  gpu.add_line(99, "XLA Modules", gpu.event("jit_step", 30'000, 25'000));

  PlaneSketch cpu("/host:CPU");
  std::string events = cpu.event("train", 0, 100'000, {cpu.stat("step_num", 4), cpu.stat("_r", 1)});
  events += cpu.event("$model.py:12 forward", 10'400, 9200, {cpu.stat("env", "TOKEN=hunter2")});
  events += cpu.event("cuLaunchKernel", 12'000, 3000, {cpu.stat("correlation_id", 7)});
  events += cpu.event("MemoryAllocation", 16'000, 0,
                      {cpu.stat("allocator_name", "GPU_0_bfc"), cpu.stat("addr", 64),
                       cpu.stat("allocation_bytes", 256), cpu.stat("bytes_allocated", 256)});
  events += sized_field(4, number_field(5, 3));
  cpu.add_line(77, "python/77", events);

  PlaneSketch task("Task Environment");
  task.add_stat(task.stat("profile_start_time", start_ns));
  return gpu.bytes() + cpu.bytes() + task.bytes() + sized_field(4, host);
}

std::string tpu_xspace() {
  PlaneSketch tpu("/device:TPU:0");
  std::string steps;
  std::string operations;
  for (const uint64_t start : {0, 100'000}) {
    steps += tpu.event("step", start, 100'000);
    operations += tpu.event("while.1", start, 90'000);
    operations += tpu.event("fusion.2", start, 40'000);
    operations += tpu.event("all-reduce.3", start + 40'000, 30'000);
    operations += tpu.event("bitcast.4", start + 40'000, 0);
  }
  tpu.add_line(1, "Steps", steps);
  tpu.add_line(2, "XLA Ops", operations);
  tpu.add_line(3, "Async XLA Ops", tpu.event("copy-start", 0, 200'000));
  return tpu.bytes();
}

std::string memory_snapshot() {
  const auto block = [](int64_t size, std::string_view state, const std::string& frames) {
    return pickled_dictionary(
        {{"size", pickled(size)}, {"state", pickled(state)}, {"frames", frames}});
  };
  const auto segment = [](int64_t address, int64_t size, const std::string& blocks) {
    return pickled_dictionary({{"device", pickled(0)},
                               {"address", pickled(address)},
                               {"total_size", pickled(size)},
                               {"blocks", pickled_list(blocks)}});
  };
  const auto entry = [](std::string_view action, int64_t micros, int64_t address, int64_t size,
                        const std::string& frames = "]") {
    return pickled_dictionary({{"action", pickled(action)},
                               {"addr", pickled(address)},
                               {"size", pickled(size)},
                               {"time_us", pickled(1'700'000'000'000'000 + micros)},
                               {"frames", frames},
                               {"device_free", pickled(50)}});
  };
  const std::string segments =
      segment(1000, 1000,
              block(300, "active_allocated", pickled_frames("load_weights", 5)) +
                  block(100, "active_allocated", "]") + block(600, "inactive", "]")) +
      segment(5000, 2000, block(2000, "inactive", "]"));
  const std::string history = entry("free_requested", 0, 1400, 40) +
                              entry("free_completed", 0, 1400, 40) +
                              entry("segment_alloc", 1, 5000, 2000) +
                              entry("alloc", 1, 5000, 1500, pickled_frames("attend", 20)) +
                              entry("oom", 5, 0, 900, pickled_frames("project", 31)) +
                              entry("free_requested", 6, 5000, 1500) +
                              entry("free_completed", 9, 5000, 1500) + entry("teleport", 9, 0, 0);
  return "\x80\x04" +
         pickled_dictionary({{"segments", pickled_list(segments)},
                             {"device_traces", pickled_list(pickled_list(history))}}) +
         ".";
}

const std::string rocprofv3_kernels =
    R"csv("Kind","Agent_Id","Queue_Id","Stream_Id","Thread_Id","Dispatch_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp","Grid_Size_X"
"KERNEL_DISPATCH","Agent 2",1,0,70,1,"void add<float>(float*, int)",5,1000200,1000700,1024
"KERNEL_DISPATCH","Agent 2",1,0,70,2,"_Z4gemmv.kd",6,1000800,1000900,64
)csv";

const std::string rocprofv3_calls =
    R"csv("Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"
"HIP_RUNTIME_API","hipLaunchKernel",70,70,5,1000100,1000150
"MARKER_CORE_API","say "go" now, then run",70,70,4,1000050,1000300
"MARKER_CORE_API","done",70,70,7,1000950,1000950
)csv";

const std::string tracy_zones =
    R"csv(name,src_file,src_line,ns_since_start,exec_time_ns,thread,value
Frame,main.cpp,10,1000,900,1,
std::map<int, int>::find,map.hpp,7,1100,200,1,level 3
Load,load.cpp,4,1050,50,2,
)csv";

const std::string jaeger_trace = R"({"data": [{"traceID": "abc", "spans": [
  {"traceID": "abc", "spanID": "2", "operationName": "SQL SELECT", "processID": "p2",
   "references": [{"refType": "CHILD_OF", "traceID": "abc", "spanID": "1"}],
   "startTime": 1700000000000100, "duration": 300,
   "tags": [{"key": "rows", "type": "int64", "value": 3}, {"key": "env", "type": "string", "value": "A=hunter2"}]},
  {"traceID": "abc", "spanID": "1", "operationName": "GET /cart", "processID": "p1", "references": [],
   "startTime": 1700000000000000, "duration": 1000,
   "tags": [{"key": "span.kind", "type": "string", "value": "server"}],
   "logs": [{"timestamp": 1700000000000050, "fields": [{"key": "event", "type": "string", "value": "miss"}]}]},
  {"traceID": "abc", "spanID": "3", "operationName": "timeless", "processID": "p1"}],
  "processes": {"p1": {"serviceName": "shop", "tags": [{"key": "hostname", "type": "string", "value": "web"}]},
                "p2": {"serviceName": "mysql", "tags": []}}}], "total": 0, "errors": null})";

}  // namespace skein::test
