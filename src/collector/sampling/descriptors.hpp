// Tells what a wait for another process's descriptor is a wait for.
#pragma once

#include "collector/sampling/family.hpp"
#include "collector/sampling/harvest.hpp"

namespace skein::collector {

class Descriptors {
 public:
  explicit Descriptors(const Family& family) : family_(family) {}

  Blockage describe(const Task& task, int64_t descriptor);
  // Of a wait for whichever of them is ready first.
  Blockage describe(const Task& task, std::span<const int64_t> descriptors);

 private:
  std::string name_socket(const std::string& link, int64_t pid, uint64_t inode);
  Blockage describe_pipe(const Task& task, const std::string& link, const std::string& target);
  [[nodiscard]] int64_t find_other_end(int64_t pid, const std::string& target, bool reads) const;

  const Family& family_;
  std::unordered_map<uint64_t, std::string> sockets_;  // by inode
  struct OtherEnd {
    int64_t pid = 0;
    Nanos found = 0;
  };
  std::map<std::pair<int64_t, std::string>, OtherEnd> pipes_;
  // Searches are slow. These are the times by which those so far will have been paid for.
  Nanos socket_debt_ = 0;
  Nanos pipe_debt_ = 0;
};

}  // namespace skein::collector
