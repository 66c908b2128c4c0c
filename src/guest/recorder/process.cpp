#include "recorder/process.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <sys/random.h>
#include <utility>

#include "live/pid_namespace.hpp"

int skein_session_open = 0;

namespace skein::recorder {
namespace {

// Stands in until a session opens: a program that never records maps nothing.
ForkPage no_page;

// Guarded by the lock in the fork page.
Membership current;

class Lock {
 public:
  Lock() {
    // Not a yield, which would starve the holder if this thread has real-time priority.
    while (page_.locked.exchange(true, std::memory_order_acquire)) usleep(1);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { page_.locked.store(false, std::memory_order_release); }

 private:
  ForkPage& page_ = *fork_page;
};

void map_fork_page() {
  void* page =
      mmap(nullptr, sizeof(ForkPage), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return;
  madvise(page, sizeof(ForkPage), MADV_WIPEONFORK);
  fork_page = static_cast<ForkPage*>(page);
  // For emulators and sandboxes that ignore the advice.
  pthread_atfork(nullptr, nullptr, [] {
    fork_page.load()->epoch = 0;
    fork_page.load()->birth_epoch = 0;
    fork_page.load()->locked = false;
    fork_page.load()->seed = 0;
  });
}

void need_fork_page() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, map_fork_page);
}

// Makes every thread join afresh, as a member of what is a new process to the session.
void begin_epoch() {
  const bool newborn = current_epoch() == 0;
  fork_page.load()->epoch = ++current.epoch;
  if (newborn) fork_page.load()->birth_epoch = current.epoch;
  if (current.session == nullptr) return;

  live::Header& header = current.session->header();
  const pid_t forked_from = newborn ? current.pid : 0;
  current.was_forked = forked_from != 0;
  current.pid = getpid();
  current.parent_pid = getppid();
  // An orphan has been adopted, and its nearest traced ancestor says more than the adopter.
  const bool adopted = current.parent_pid <= 1 || current.parent_pid == header.collector_pid;
  if (adopted && forked_from != 0) current.parent_pid = forked_from;

  current.process = ++header.last_process;
  current.inherited_producers = header.last_producer;
  const uint64_t space = live::pid_namespace();
  current.pid_namespace = space == header.pid_namespace ? 0 : static_cast<uint32_t>(space);
  if (space == 0 || header.pid_namespace == 0) current.pid_namespace = live::unknown_namespace;
  current.first_to_join = true;
  current.session->forget_prefaulted();
}

}  // namespace

std::atomic<ForkPage*> fork_page = &no_page;

uint64_t draw_process_seed() {
  need_fork_page();
  uint64_t seed = 0;
  if (getrandom(&seed, sizeof seed, GRND_NONBLOCK) != sizeof seed) {
    seed = live::cycle_counter() ^ static_cast<uint64_t>(getpid()) << 40;
  }
  uint64_t known = 0;
  return fork_page.load()->seed.compare_exchange_strong(known, seed | 1) ? seed | 1 : known;
}

Membership join_session() {
  if (fork_page == &no_page) return {};
  const Lock lock;
  if (current_epoch() == 0) begin_epoch();
  if (current.session != nullptr) current.session->retain();
  const Membership membership = current;
  current.first_to_join = false;
  return membership;
}

Session* retain_open_session() {
  if (fork_page == &no_page) return nullptr;
  const Lock lock;
  if (current.session != nullptr) current.session->retain();
  return current.session;
}

bool open_session(Session* session) {
  need_fork_page();
  if (fork_page == &no_page) return false;

  const Lock lock;
  if (current.session != nullptr) return false;
  current.session = session;
  begin_epoch();
  __atomic_store_n(&skein_session_open, 1, __ATOMIC_RELAXED);
  return true;
}

void close_session(const Session* session) {
  const Lock lock;
  if (session == nullptr || session != current.session) return;
  __atomic_store_n(&skein_session_open, 0, __ATOMIC_RELAXED);
  std::exchange(current.session, nullptr)->release();
  begin_epoch();
}

}  // namespace skein::recorder
