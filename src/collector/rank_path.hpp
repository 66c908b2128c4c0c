#pragma once

#include <filesystem>

#include "live/rank.hpp"

namespace skein::collector {

// Gives each rank of a job a file of its own: %r stands for the rank, which otherwise goes before
// the ending.
inline std::string path_for_rank(std::string path) {
  const int64_t rank = live::rank_in_environment();
  if (size_t place = path.find("%r"); place != std::string::npos) {
    for (; place != std::string::npos; place = path.find("%r", place))
      path.replace(place, 2, std::to_string(std::max<int64_t>(rank, 0)));
    return path;
  }
  if (std::error_code unused; rank == live::no_rank || std::filesystem::is_other(path, unused))
    return path;
  const size_t ending = std::filesystem::path(path).extension().string().size();
  return path.insert(path.size() - ending, ".rank" + std::to_string(rank));
}

}  // namespace skein::collector
