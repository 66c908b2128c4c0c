#include "setup.hpp"

#include <dlfcn.h>
#include <glob.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "support/scratch.hpp"

namespace skein::test {
namespace {

std::string first_match(const char* pattern) {
  glob_t found{};
  std::string path = glob(pattern, 0, nullptr, &found) == 0 ? found.gl_pathv[0] : "";
  globfree(&found);
  return path;
}

// The file that holds AddressSanitizer in this process, or "".
std::string sanitizer_file() {
  const void* symbol = dlsym(RTLD_DEFAULT, "__asan_init");
  Dl_info place{};
  return symbol != nullptr && dladdr(symbol, &place) != 0 ? place.dli_fname : "";
}

}  // namespace

std::string lavapipe() {
  return first_match("/usr/share/vulkan/icd.d/lvp_icd*.json");
}

std::string swiftshader() {
  return first_match("/usr/lib/chromium*/vk_swiftshader_icd.json");
}

bool has_validation() {
  return !first_match("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json").empty();
}

Words on_driver(const std::string& manifest) {
  return {"env", "-u", "VK_LAYER_PATH", "VK_DRIVER_FILES=" + manifest,
          "VK_ICD_FILENAMES=" + manifest, "NODEVICE_SELECT=1",
          // The drivers leak, and are unloaded before a suppression could name them.
          "LSAN_OPTIONS=detect_leaks=0"};
}

Words validated() {
  return validated_without_synchronization() +
         Words{"VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"};
}

Words validated_without_synchronization() {
  return {"VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"};
}

Words with_faults(const std::string& faults) {
  return {"VK_LAYER_PATH=" + in_build("tests/lib/layers"),
          "VK_INSTANCE_LAYERS=VK_LAYER_SKEIN_faults", "SKEIN_TEST_FAULTS=" + faults};
}

Words sanitizer_runtime() {
  const std::string file = sanitizer_file();
  return file.empty() ? Words() : Words{"LD_PRELOAD=" + file};
}

bool can_load_layer_into_any_program() {
  const std::string file = sanitizer_file();
  return file.empty() || file.find(".so") != std::string::npos;
}

Words workload(const Words& arguments) {
  return Words{program_path("vulkan_workload")} + arguments;
}

std::vector<std::string> validation_messages(const Outcome& outcome) {
  std::set<std::string> found;
  std::istringstream text(outcome.out + outcome.err);
  for (std::string word; text >> word;) {
    for (const char* prefix : {"VUID-", "UNASSIGNED-", "SYNC-HAZARD"}) {
      if (word.starts_with(prefix)) found.insert(word.substr(0, word.find('(')));
    }
  }
  return {found.begin(), found.end()};
}

std::vector<GpuOp> operations_by_start(const Trace& trace) {
  std::vector<GpuOp> operations = trace.events.gpu_ops;
  std::ranges::stable_sort(operations, {},
                           [](const GpuOp& op) { return std::pair(op.start, op.duration); });
  return operations;
}

std::vector<std::string> operation_lines(const Trace& trace) {
  std::vector<std::string> lines;
  for (const GpuOp& op : operations_by_start(trace)) {
    std::string& line = lines.emplace_back(name_of(op.kind));
    line += " '" + std::string(op.name) + "'";
    if (op.bytes != 0) line += " " + std::to_string(op.bytes);
    if (!op.args.empty()) line += " " + describe(op.args);
  }
  return lines;
}

size_t count_of(const Trace& trace, GpuOpKind kind) {
  return std::ranges::count(trace.events.gpu_ops, kind, &GpuOp::kind);
}

void expect_sound_timing(const Trace& trace) {
  std::map<EventId, const ZoneRow*> zones;
  for (const ZoneRow& zone : trace.zones) zones[zone.id] = &zone;
  std::map<EventId, const GpuRange*> ranges;
  for (const GpuRange& range : trace.events.gpu_ranges) ranges[range.launch_id] = &range;

  Nanos previous_end = 0;
  for (const GpuOp& op : operations_by_start(trace)) {
    ASSERT_TRUE(zones.contains(op.launch_id) && ranges.contains(op.launch_id)) << op.name;
    const ZoneRow& launch = *zones[op.launch_id];
    const GpuRange& range = *ranges[op.launch_id];
    ASSERT_THAT(std::string(launch.where.name), testing::StartsWith("vkQueueSubmit"));
    ASSERT_GE(op.start, std::max({launch.start, range.start, previous_end})) << op.name;
    ASSERT_LE(op.end(), range.end()) << op.name;
    previous_end = op.end();
  }
}

}  // namespace skein::test
