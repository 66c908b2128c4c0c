// The runtime's side of a rocprofiler-sdk that needs no GPU.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "capture/rocm/sdk.hpp"

namespace stand_in {

using namespace skein::rocm::sdk;

// A call's parameters, as a structure that is laid out as in AMD's header, and its result.
struct Given {
  Given() = default;
  Given(const auto& structure, int32_t own_status = 0) : status(own_status) {
    std::memcpy(parameters.data(), &structure, sizeof structure);
  }

  std::array<std::byte, 152> parameters{};
  int32_t status = 0;
};

// Loads the tool that ROCP_TOOL_LIBRARIES names, and has it finalized at exit.
void start(uint32_t version, std::vector<Agent> agents);

bool is_early();
// On CLOCK_MONOTONIC an hour ahead, as CLOCK_BOOTTIME is after a suspend.
uint64_t now();
void notify(CallbackKind kind, int32_t operation, Phase phase, void* payload,
            uint64_t correlation = 0);
// Around `inside`, which gets the call's correlation id.
void call(std::string_view function, const Given& given = {},
          const std::function<void(uint64_t)>& inside = {});
// A kernel is about to run. Returns what delivers its counters, if the tool wants any: each
// instance of a counter reads its id times the dispatch's.
std::function<void()> count(Handle agent, uint64_t dispatch_id);
// Kept until a flush or the watermark, if its kind is wanted.
void add(BufferKind kind, const void* record, size_t size);
void drop(uint64_t records);
void flush();

}  // namespace stand_in
