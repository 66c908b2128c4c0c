// The capture sources, and how far each has got in a session.
#pragma once

#include <cstdint>

namespace skein::live {

enum class SourceId : uint8_t {
#define SKEIN_FOLDER(name) name,
#include "live/sources.def"
#undef SKEIN_FOLDER
};

enum class SourceStage : uint8_t {
  loaded,      // a process has started its API
  failed,      // it cannot record there, and has said why in a finding
  delivering,  // it has recorded GPU work, or markers
};

// In Header::source_stages.
constexpr uint64_t bit_of(SourceId source, SourceStage stage) {
  return uint64_t{1} << (4 * static_cast<int>(source) + static_cast<int>(stage));
}

#define SKEIN_FOLDER(name) \
  static_assert(static_cast<int>(SourceId::name) < 16, "source_stages has no room for " #name);
#include "live/sources.def"
#undef SKEIN_FOLDER

// The `lib` of the Skein that records, for a program that brings a libskein and nothing else.
constexpr const char* libraries_variable = "SKEIN_LIBRARIES";

// Set to "submits" when Vulkan is to time whole submissions only.
constexpr const char* gpu_detail_variable = "SKEIN_GPU_DETAIL";

}  // namespace skein::live
