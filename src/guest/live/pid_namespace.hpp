#pragma once

#include <sys/stat.h>

#include <cstdint>

namespace skein::live {

// Equal for two processes when a pid means the same to both; 0 if unknown.
inline uint64_t pid_namespace() {
  struct stat status {};
  return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

}  // namespace skein::live
