#include "formats/rocpd/amd_dialect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "formats/own_category.hpp"
#include "formats/rocpd/arguments.hpp"
#include "formats/rocpd/json.hpp"
#include "formats/rocpd/roster.hpp"

namespace skein::rocpd {
namespace {

constexpr std::string_view end_of_invented_record = R"("invented_by":"Skein"})";

// `rocpd summary` makes an SQL view of each word that stands before an underscore, without quotes.
bool is_amds(std::string_view category) {
  constexpr auto families = std::to_array<std::string_view>(
      {"HIP_", "HSA_", "MARKER_", "RCCL_", "OMPT_", "KFD_", "ROCDECODE_", "ROCJPEG_"});
  const auto is_plain = [](char c) { return c == '_' || (c >= 'A' && c <= 'Z'); };
  return std::ranges::all_of(category, is_plain) &&
         std::ranges::any_of(families, [&](auto start) { return category.starts_with(start); });
}

std::string_view category_for(const Region& region) {
  if (region.event.category == "hip") return "HIP_RUNTIME_API";
  if (region.event.category != "hsa") return "MARKER_CORE_RANGE_API";
  return region.name.text.starts_with("hsa_amd_") ? "HSA_AMD_EXT_API" : "HSA_CORE_API";
}

// Without an underscore, "SKEIN" is left out of summaries.
std::string_view category_for(const Sample& sample) {
  const std::optional<OwnCategory> own = parse_own_category(sample.event.category);
  const bool is_mark = sample.event.readings.empty() && (!own || own->what == "mark");
  return is_mark ? "MARKER_CORE_API" : "SKEIN";
}

// As members of a JSON object, each with a comma after it.
std::string zeros(std::string_view names) {
  std::string members = "\"";
  for (const char c : names) members += c == ' ' ? R"(":0,")" : std::string(1, c);
  return members + "\":0,";
}

std::string object_of_zeros(std::string_view name, std::string_view names) {
  std::string members = zeros(names);
  members.pop_back();
  return fmt::format(R"("{}":{{{}}},)", name, members);
}

// rocprofiler_agent_v0_t, of which AMD's loader requires every member. Zero stands for unknown.
std::string agent_record(const Properties& columns) {
  std::string json = fmt::format(
      R"({{"id":{{"handle":{0}}},"type":{1},"node_id":{0},"logical_node_id":{0},)"
      R"("logical_node_type_id":{2},"gpu_index":{3},"mem_banks":[],"caches":[],"io_links":[],)",
      number_of(columns, "absolute_index"), text_of(columns, "type") == "GPU" ? 2 : 1,
      number_of(columns, "type_index"),
      text_of(columns, "type") == "GPU" ? number_of(columns, "type_index") : -1);
  for (const char* name : {"name", "vendor_name", "product_name", "model_name"}) {
    json += fmt::format(R"("{}":)", name);
    append_json_string(json, text_of(columns, name));
    json += ',';
  }
  json += zeros(
      "size cpu_cores_count simd_count mem_banks_count caches_count io_links_count "
      "cpu_core_id_base simd_id_base max_waves_per_simd lds_size_in_kb gds_size_in_kb num_gws "
      "wave_front_size num_xcc cu_count array_count num_shader_banks simd_arrays_per_engine "
      "cu_per_simd_array simd_per_cu max_slots_scratch_cu gfx_target_version vendor_id device_id "
      "location_id domain drm_render_minor num_sdma_engines num_sdma_xgmi_engines "
      "num_sdma_queues_per_engine num_cp_queues max_engine_clk_ccompute max_engine_clk_fcompute "
      "cu_per_engine max_waves_per_cu family_id workgroup_max_size grid_max_size local_mem_size "
      "hive_id gpu_id");
  json += object_of_zeros("workgroup_max_dim", "x y z") + object_of_zeros("grid_max_dim", "x y z");
  json += object_of_zeros("sdma_fw_version", "uCodeSDMA uCodeRes");
  json += object_of_zeros("fw_version", "uCode Major Minor Stepping");
  json += object_of_zeros(
      "capability",
      "HotPluggable HSAMMUPresent SharedWithGraphics QueueSizePowerOfTwo QueueSize32bit "
      "QueueIdleEvent VALimit WatchPointsSupported WatchPointsTotalBits DoorbellType "
      "AQLQueueDoubleMap DebugTrapSupported WaveLaunchTrapOverrideSupported "
      "WaveLaunchModeSupported PreciseMemoryOperationsSupported DEPRECATED_SRAM_EDCSupport "
      "Mem_EDCSupport RASEventNotify ASICRevision SRAM_EDCSupport SVMAPISupported "
      "CoherentHostAccess DebugSupportedFirmware");
  return json.append(end_of_invented_record);
}

std::string extdata_for(const Event& event, std::string_view name) {
  Arena arena;
  std::string json = R"({"message":)";
  append_json_string(json, message_in(event.extdata, arena).value_or(name));
  append_json_string(json += R"(,"skein_category":)", event.category);
  if (event.extdata != no_json) append_json_string(json += R"(,"skein_extdata":)", event.extdata);
  return json + '}';
}

class AmdDialect final : public Rows {
 public:
  explicit AmdDialect(Rows& next) : next_(next) {}

  void add_note(std::string_view name, std::string_view text) override {
    next_.add_note(name, text);
  }

  void add(const Entity& entity) override {
    if (entity.table == Table::track) track_names_[entity.id] = text_of(entity.columns, "name");
    if (entity.table != Table::agent) return next_.add(entity);
    Entity agent = entity;
    agent.columns.try_emplace("extdata", agent_record(agent.columns));
    next_.add(agent);
  }

  void add(const Region& region) override {
    if (is_amds(region.event.category)) return next_.add(region);
    next_.add(filed_under(category_for(region), region, region.name.text));
  }

  Id add(const Dispatch& dispatch) override {
    if (!parse_own_category(dispatch.event.category)) return next_.add(dispatch);
    return next_.add(filed_under(kernel_category, dispatch, ""));
  }

  void add(const Copy& copy) override {
    if (!parse_own_category(copy.event.category)) return next_.add(copy);
    next_.add(filed_under(copy_category, copy, ""));
  }

  void add(const MemoryCall& call) override { next_.add(call); }

  void add(const Sample& sample) override {
    if (is_amds(sample.event.category)) return next_.add(sample);
    next_.add(filed_under(category_for(sample), sample, track_names_[sample.track]));
  }

 private:
  template <class Row>
  Row filed_under(std::string_view category, Row row, std::string_view name) {
    Event& event = row.event;
    // Most events repeat the name and category of a recent one.
    Recent& recent =
        recent_[(name.size() * 31 + (name.empty() ? 0 : name.back())) % recent_.size()];
    if (event.extdata != no_json) {
      event.extdata = extdata_ = extdata_for(event, name);
    } else {
      if (recent.extdata.empty() || recent.name != name || recent.category != event.category)
        recent = {std::string(name), std::string(event.category), extdata_for(event, name)};
      event.extdata = recent.extdata;
    }
    event.category = category;
    return row;
  }

  struct Recent {
    std::string name;
    std::string category;
    std::string extdata;
  };

  Rows& next_;
  std::unordered_map<Id, std::string> track_names_;
  std::array<Recent, 256> recent_;
  std::string extdata_;  // of the current row
};

}  // namespace

std::unique_ptr<Rows> in_amd_dialect(Rows& next) {
  return std::make_unique<AmdDialect>(next);
}

void restore(Event& event, Arena& arena) {
  const std::optional<std::string_view> category = text_in(event.extdata, "skein_category", arena);
  if (!category) return;
  event.category = *category;
  event.extdata = text_in(event.extdata, "skein_extdata", arena).value_or(no_json);
}

bool is_invented_agent_record(std::string_view extdata) {
  return extdata.ends_with(end_of_invented_record);
}

}  // namespace skein::rocpd
