// The session that this process records into, across fork.
#pragma once

#include <atomic>
#include <cstdint>

#include "recorder/session.hpp"

namespace skein::recorder {

// The kernel zeroes this in the child of any kind of fork. pthread_atfork would miss _Fork and
// clone.
struct ForkPage {
  // Changes whenever threads must join afresh: the session changed, or (to 0) the process forked.
  std::atomic<uint64_t> epoch;
  std::atomic<uint64_t> birth_epoch;  // the first of this process
  std::atomic<bool> locked;
  std::atomic<uint64_t> seed;  // 0 until it is asked for
};
extern std::atomic<ForkPage*> fork_page;

inline uint64_t current_epoch() {
  return fork_page.load(std::memory_order_acquire)->epoch.load(std::memory_order_relaxed);
}

// Random, and another in a forked child.
uint64_t draw_process_seed();
inline uint64_t process_seed() {
  const uint64_t seed =
      fork_page.load(std::memory_order_acquire)->seed.load(std::memory_order_relaxed);
  return seed != 0 ? seed : draw_process_seed();
}

// What a thread needs in order to join.
struct Membership {
  Session* session;  // retained for the thread; null if none is open
  uint64_t epoch;
  uint32_t process;
  uint32_t inherited_producers;  // ids up to this producer's were issued before the process joined
  int32_t pid;
  int32_t parent_pid;
  uint32_t pid_namespace;  // as in live::ThreadSlot
  bool was_forked;
  bool first_to_join;  // this thread is to describe the process
};

// These take a lock, so call them only while Uninterrupted.
Membership join_session();
// Null if there is none.
Session* retain_open_session();
// Takes over the caller's reference. False, and nothing changes, if another session is open.
bool open_session(Session* session);
// Does nothing unless that session is the open one.
void close_session(const Session* session);

}  // namespace skein::recorder
