// A process's rank in a job, as its launcher tells it.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <utility>

namespace skein::live {

constexpr int64_t no_rank = -1;

// A job of one process has none: Slurm sets its variables for every batch script.
inline int64_t rank_in_environment() {
  // Each with the variable for the job's size. A launcher comes before those that may start it.
  constexpr std::array<std::pair<const char*, const char*>, 4> launchers = {{
      {"RANK", "WORLD_SIZE"},
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
  }};
  const auto number = [](const char* name) {
    const char* text = std::getenv(name);
    char* end = nullptr;
    const int64_t value = text == nullptr ? no_rank : std::strtol(text, &end, 10);
    return end != text && *end == '\0' ? value : no_rank;
  };
  for (const auto& [rank, size] : launchers) {
    if (number(rank) >= 0 && number(size) > 1) return number(rank);
  }
  return no_rank;
}

}  // namespace skein::live
