// Another process's memory, as nearly at one moment as it can be had without stopping it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

namespace skein::collector {

// A walk follows much the same pointers as the one before it. So all that earlier walks touched is
// copied by one system call, and only the rest is read as it is asked for.
class Snapshot {
 public:
  // The blocks that the walks of one kind have touched lately, in order of address.
  struct Block {
    uint64_t address;
    int idle_walks = 0;
    bool is_gone = false;
  };
  using Plan = std::vector<Block>;

  // It keeps `plan` up to date for as long as get() is called.
  void take(int64_t tid, Plan& plan);

  // Zero if it cannot be read. A value that is not aligned may count as such.
  template <class Plain>
  Plain get(uint64_t address) {
    Plain value{};
    const uint64_t offset = address % block_size;
    if (offset + sizeof value > block_size) return value;
    if (address - offset != last_address_) find(address - offset);
    std::memcpy(&value, &copies_[last_copy_][offset], sizeof value);
    return value;
  }

 private:
  // It divides a page, so a block can be read whole or not at all.
  static constexpr uint64_t block_size = 512;
  static constexpr uint64_t no_block = 1;

  void find(uint64_t address);

  int64_t tid_ = 0;
  Plan* plan_ = nullptr;
  std::vector<std::array<char, block_size>> copies_;
  std::vector<size_t> copy_of_;  // for each block of the plan
  uint64_t last_address_ = no_block;
  size_t last_copy_ = 0;
};

}  // namespace skein::collector
