#include "setup.hpp"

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

Words range_lines(const Trace& trace, GpuRangeKind kind) {
  Words lines;
  for (const GpuRange& range : trace.events.gpu_ranges) {
    if (range.kind != kind) continue;
    std::string& line = lines.emplace_back(std::string(range.name) + ":");
    for (const GpuOp& op : operations_by_start(trace)) {
      const Nanos middle = op.start + op.duration / 2;
      if (op.kind != GpuOpKind::kernel || middle <= range.start || middle >= range.end()) continue;
      line += " " + std::to_string(std::get<uint64_t>(op.args[0].value));
    }
    if (range.unfinished) line += " ...";
  }
  return lines;
}

void expect_sound_timing(const Trace& trace) {
  std::map<EventId, const ZoneRow*> zones;
  for (const ZoneRow& zone : trace.zones) zones[zone.id] = &zone;
  std::map<EventId, const GpuRange*> ranges;
  for (const GpuRange& range : trace.events.gpu_ranges) {
    if (range.kind == GpuRangeKind::submit) ranges[range.launch_id] = &range;
  }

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
