// Gives each communicator a name on which all its ranks agree, without sending anything.
#pragma once

#include <skein/abi.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "capture/mpi/library.hpp"

namespace skein::mpi {

// Ranks here are those in MPI_COMM_WORLD, and negative for a process that is not in that.
struct Communicator {
  // Negative too for MPI_PROC_NULL and its like.
  [[nodiscard]] int world_rank_of(int peer) const {
    return peer >= 0 && peer < std::ssize(peers) ? peers[peer] : -1;
  }
  [[nodiscard]] skein_text text() const { return {name.data(), name.size()}; }

  std::string name;  // "world", "0-3,8", or "0-3,8#2" for the second with those ranks
  uint64_t hash = 0;
  std::vector<int> peers;
  int own_place = 0;  // its own rank in the communicator
  int own_rank = 0;
  bool joins_two_groups = false;
};

// Thread-safe. The handles must be valid, so ask only after a call with one has succeeded.
class Communicators {
 public:
  // Null in a program that has no MPI_COMM_WORLD. It lasts as long as the handle is in use.
  const std::shared_ptr<const Communicator>& find(Word handle);
  // Ranks make their communicators in the same order, but may first use them in any.
  void note_made(Word handle);
  void note_freed(Word handle);

 private:
  std::shared_ptr<const Communicator> describe(Word handle);

  CallMutex mutex_;
  std::unordered_map<Word, std::shared_ptr<const Communicator>> known_;
  std::map<std::string, uint64_t> uses_of_names_;
  // Set once, and then read without the lock.
  std::atomic<bool> has_world_ = false;
  std::shared_ptr<const Communicator> world_;
};

}  // namespace skein::mpi
