// rocprofiler_host PLUGIN SCENARIO [MAJOR]: plays rocprofv2, and prints its pid.
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "capture/rocprofiler_v2/records.hpp"

using namespace skein::plugin;

namespace {

constexpr auto unsteppable = static_cast<RecordKind>(2);
constexpr auto sample = static_cast<RecordKind>(3);
void* plugin = nullptr;

template <class Function>
Function* entry(const std::string& name) {
  return reinterpret_cast<Function*>(dlsym(plugin, ("rocprofiler_plugin_" + name).c_str()));
}

class Buffer {
 public:
  Buffer& operator<<(const auto& record) {
    bytes_.append(reinterpret_cast<const char*>(&record), sizeof record);
    return *this;
  }

  int send() const {
    const auto at = [&](size_t offset) {
      return reinterpret_cast<const Header*>(bytes_.data() + offset);
    };
    return entry<int(const Header*, const Header*, uint64_t, uint64_t)>("write_buffer_records")(
        at(0), at(bytes_.size()), 1, 1);
  }

 private:
  std::string bytes_;
};

TracerRecord traced(Domain domain, uint32_t operation, uint64_t start, uint64_t end,
                    uint64_t correlation = 0, const char* name = nullptr) {
  return {.header = {RecordKind::tracer},
          .domain = domain,
          .operation = operation,
          .correlation = correlation,
          .start = start,
          .end = end,
          .thread = 42,
          .name = name};
}

TracerRecord marker(uint32_t operation, uint64_t time, const char* text, uint64_t range = 0) {
  TracerRecord record = traced(Domain::roctx, operation, time, 0, 0, text);
  record.external_id = range;
  return record;
}

// GPU work comes before its calls, and HIP and HSA both have a call 1.
void everything() {
  using enum Domain;
  (Buffer() << traced(hip_ops, 0, 10'001, 10'400, 1, "_Z1fIiEvv")
            << traced(hip_ops, 0, 10'500, 10'500, 1, "_Z1fIfEvv")
            << traced(hip_ops, 1, 11'000, 11'300, 2) << traced(hsa_ops, 1, 12'000, 12'100, 1))
      .send();
  (Buffer() << marker(range_push, 8000, "bad \xff byte") << traced(hip_api, 0, 9000, 9100, 1)
            << traced(hip_api, 1, 9200, 9300, 2) << traced(hsa_api, 0, 9400, 9500, 1)
            << marker(range_start, 9600, "load", 5) << marker(mark, 9700, "here")
            << marker(range_pop, 9900, nullptr) << marker(range_stop, 13'000, nullptr, 5)
            << traced(kfd_api, 9, 13'100, 13'200) << traced(external, 9, 13'300, 0)
            << traced(hsa_events, 9, 13'400, 0))
      .send();
}

void counters() {
  const std::array<CounterReading, 3> readings = {{{1, 0.25}, {2, 7}, {1, 0.5}}};
  (Buffer() << ProfilerRecord{.header = {RecordKind::profiler, 3},
                              .kernel = 1,
                              .gpu = 2,
                              .queue = 5,
                              .start = 1000,
                              .end = 1800,
                              .readings = readings.data(),
                              .reading_count = readings.size(),
                              .grid_size = 1024,
                              .workgroup_size = 64,
                              .sgpr_count = 24,
                              .thread = 42})
      .send();
}

void both_ways() {
  const auto counted = [](uint64_t start, uint64_t call) {
    ProfilerRecord record = {
        .header = {RecordKind::profiler, call}, .kernel = 1, .start = start, .end = start + 100};
    record.correlation = call;
    return record;
  };
  (Buffer() << traced(Domain::hip_ops, 0, 100, 200, 1, "gemm()") << counted(100, 1)
            << counted(500, 2) << traced(Domain::hip_ops, 0, 500, 600, 2, "gemm()"))
      .send();
}

void damaged() {
  TracerRecord other = traced(Domain::hip_api, 0, 1, 2);
  other.header.kind = sample;
  TracerRecord last = other;
  last.header.kind = unsteppable;
  std::printf("%d\n",
              (Buffer() << traced(Domain::hip_api, 0, 500, 400) << other
                        << marker(range_pop, 600, nullptr) << marker(range_push, 700, "open")
                        << traced(Domain::hip_api, 0, 800, 900) << last << other)
                  .send());
}

void period() {
  (Buffer() << traced(Domain::hip_ops, 0, 100, 200, 1, "outside")
            << traced(Domain::hip_ops, 0, 500, 600, 2, "inside")
            << traced(Domain::hip_api, 0, 300, 400, 2))
      .send();
}

void no_calls() {
  (Buffer() << traced(Domain::hip_ops, 0, 100, 200, 1, "kept")).send();
}

// They are still writing when the plugin is finalized.
void threads() {
  const auto write = entry<int(TracerRecord)>("write_record");
  std::vector<std::jthread> all;
  for (uint32_t thread = 1; thread <= 4; ++thread) {
    all.emplace_back([=] {
      TracerRecord record = traced(Domain::hip_api, 0, 10, 15);
      record.thread = thread;
      for (int i = 0; i < 1000; ++i, record.start += 10, record.end += 10) write(record);
    });
  }
  all.clear();
  const std::jthread late([=] {
    while (write(traced(Domain::hip_api, 1, 10, 15)) == 0) usleep(100);
  });
  entry<void()>("finalize")();
}

// As rocprofv2 tells a plugin that has "json" in its name.
void arguments() {
  const struct {
    uint64_t correlation = 1;
    uint32_t phase = 1;
    uint64_t function = 64;
    std::array<uint32_t, 6> sizes = {16, 2, 1, 64, 1, 1};
    void** arguments = nullptr;
    void* first_argument = nullptr;
    size_t shared_bytes = 256;
    uint64_t stream = 4096;
  } launch;
  TracerRecord record = traced(Domain::hip_api, 2, 10, 15, 1);
  record.api_data = &launch;
  entry<int(TracerRecord)>("write_record")(record);
}

void long_names() {
  Buffer buffer;
  uint64_t time = 0;
  for (const char* name : {"void at::(anonymous namespace)::fill<4, f<(1)>>(int*) [clone .kd]",
                           "_Z1fIiEvv", "plain", "odd>"}) {
    time += 10;
    buffer << traced(Domain::hip_ops, 0, time, time + 5, 0, name);
  }
  buffer.send();
}

void crash() {
  everything();
  std::raise(SIGKILL);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int rocprofiler_next_record(const Header* record, const Header** next, uint64_t /*session*/,
                            uint64_t /*buffer*/) {
  if (record->kind == unsteppable) return -1;
  const size_t size =
      record->kind == RecordKind::profiler ? sizeof(ProfilerRecord) : sizeof(TracerRecord);
  *next = reinterpret_cast<const Header*>(reinterpret_cast<const char*>(record) + size);
  return 0;
}

int rocprofiler_get_timestamp(uint64_t* now) {
  *now = 1;
  return 0;
}

int rocprofiler_query_tracer_operation_name(Domain domain, uint32_t operation, const char** name) {
  if (domain == Domain::hip_api && operation == 2) {
    *name = "hipLaunchKernel";
    return 0;
  }
  if (operation > 1) return -1;
  if (domain == Domain::hip_api) *name = operation == 0 ? "hipGraphLaunch" : "hipMemcpy";
  if (domain == Domain::hip_ops) *name = operation == 0 ? "KernelExecution" : "CopyHostToDevice";
  if (domain == Domain::hsa_api) *name = "hsa_amd_memory_async_copy";
  if (domain == Domain::hsa_ops) *name = "COPY";
  return 0;
}

int rocprofiler_query_kernel_info(int /*kind*/, uint64_t /*kernel*/, const char** name) {
  *name = "_Z4gemmv.kd";
  return 0;
}

int rocprofiler_query_counter_info(uint64_t /*session*/, int /*kind*/, uint64_t counter,
                                   const char** name) {
  *name = "SQ_WAVES";
  return counter == 1 ? 0 : -1;
}
}
#pragma GCC visibility pop

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> scenarios{
      {"everything", everything}, {"counters", counters}, {"both-ways", both_ways},
      {"damaged", damaged},       {"period", period},     {"no_calls", no_calls},
      {"threads", threads},       {"crash", crash},       {"arguments", arguments},
      {"long_names", long_names}};
  if (argc < 3 || !scenarios.contains(argv[2])) return 2;
  std::printf("%d\n", getpid());
  std::fflush(stdout);
  // As in the real host, this runs after the plugin's own static destructors.
  std::atexit([] { entry<void()>("finalize")(); });
  plugin = dlopen(argv[1], RTLD_LAZY);
  const uint32_t major = argc > 3 ? std::stoi(argv[3]) : major_version;
  if (entry<int(uint32_t, uint32_t, void*)>("initialize")(major, 7, nullptr) != 0) return 1;
  scenarios.at(argv[2])();
}
