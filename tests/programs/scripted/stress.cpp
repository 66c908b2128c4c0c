// Steps that record as hard as they can.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>
#include <skein/skein.hpp>

#include <barrier>
#include <csetjmp>
#include <csignal>
#include <skein/request.hpp>
#include <thread>
#include <vector>

#include "programs/scripted/script.hpp"
#include "programs/tally.hpp"

namespace scripted {
namespace {

using skein::test::Tally;

Tally& map_tally(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR);
  void* mapping = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapping == MAP_FAILED) std::abort();
  close(file);
  return *static_cast<Tally*>(mapping);
}

// Records of every form, some of them across chunks, and new depths all the time.
void record_counted(Tally& tally, long rounds) {
  Tally::Thread& mine = tally.threads.at(tally.count++);
  mine.tid = gettid();
  const auto counted = [&](auto&& call) {
    ++mine.called;
    const skein_id id = call();
    ++mine.returned;
    return id;
  };
  const std::string long_name(100'000, 'n');
  std::vector<skein_id> open;
  for (long round = 0; round != rounds; ++round) {
    open.push_back(counted([] { return SKEIN_ZONE_BEGIN("nested"); }));
    if (round % 16 == 0) counted([&] { return SKEIN_MARK("mark", skein::arg("round", round)); });
    if (round % 20'000 == 0)
      open.push_back(counted([&] { return SKEIN_ZONE_BEGIN_DYNAMIC(long_name); }));
    for (; open.size() > static_cast<size_t>(round % 7) || (round + 1 == rounds && !open.empty());
         open.pop_back()) {
      SKEIN_ZONE_END(open.back());
      if (open.back() != 0) ++mine.ended;
    }
  }
}

[[noreturn]] void serve_counted(Tally& tally) {
  Tally::Thread& mine = tally.threads.at(tally.count++);
  mine.tid = gettid();
  for (;; std::this_thread::sleep_for(std::chrono::microseconds(20))) {
    ++mine.called;
    const skein::RequestTrace request = skein::RequestTrace::begin("model");
    ++mine.returned;
    SKEIN_ACTIVITY(request, SKEIN_REQUEST_START);
    SKEIN_ACTIVITY(request, SKEIN_REQUEST_END);
  }
}

void in_threads(long count, const std::function<void()>& work) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (long i = 0; i < count; ++i) threads.emplace_back(work);
  for (std::thread& thread : threads) thread.join();
}

std::atomic<long> handled;
sigjmp_buf escape;

void set_timer(void (*handler)(int), long microseconds) {
  const itimerval timer = {{0, microseconds}, {0, microseconds}};
  if (microseconds == 0) setitimer(ITIMER_REAL, &timer, nullptr);
  std::signal(SIGALRM, handler);
  setitimer(ITIMER_REAL, &timer, nullptr);
}

// Says how many zones there were in all.
void record_under_signals(long signals) {
  set_timer(
      [](int /*signal*/) {
        SKEIN_ZONE("handler");
        ++handled;
      },
      50);
  long zones = 0;
  for (; handled < signals; ++zones) SKEIN_ZONE("interrupted");
  set_timer(SIG_IGN, 0);
  say(std::to_string(zones + handled));
}

void jump_out_of_records(long jumps) {
  if (sigsetjmp(escape, 1) == 0) set_timer([](int /*signal*/) { siglongjmp(escape, 1); }, 200);
  if (++handled <= jumps) {
    while (true) SKEIN_ZONE_END(SKEIN_ZONE_BEGIN("interrupted"));
  }
  set_timer(SIG_IGN, 0);
}

}  // namespace

Verbs stress_verbs() {
  return {
      // tally FILE THREADS ROUNDS, where -1 rounds never end.
      {"tally",
       [](Step& step) {
         Tally& tally = map_tally(step.word());
         const long threads = step.number();
         const long rounds = step.number();
         in_threads(threads, [&] { record_counted(tally, rounds); });
       }},
      {"tally-requests", [](Step& step) { serve_counted(map_tally(step.word())); }},
      // crowd THREADS STEPS: each runs the steps, and none ends before all have.
      {"crowd",
       [](Step& step) {
         const long threads = step.number();
         const std::string steps = step.rest();
         std::barrier all_done(threads);
         in_threads(threads, [&] {
           run_steps(steps);
           all_done.arrive_and_wait();
         });
       }},
      {"signals", [](Step& step) { record_under_signals(step.number()); }},
      {"jumps", [](Step& step) { jump_out_of_records(step.number()); }},
  };
}

}  // namespace scripted
