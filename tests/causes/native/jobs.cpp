// Looks every 20 ms whether a job of 2 ms is done. The fix waits to be told.
#include <atomic>

#include "channel.hpp"
#include "ordinary.hpp"

std::atomic<int> jobs_done = 0;

[[gnu::noinline]] void poll_until_done(int job) {
  while (jobs_done <= job) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

int main(int argc, char** argv) {
  const bool fixed = is_fixed(argc, argv);
  const Housekeeping housekeeping;
  Channel jobs;
  std::thread worker([&] {
    while (jobs.receive() != Channel::end) {
      handle_batches(2);
      ++jobs_done;
      jobs_done.notify_one();
    }
  });
  for (int job = 0; job < 70; ++job) {
    handle_batches(8);
    jobs.send(job);
    if (fixed) {
      jobs_done.wait(job);
    } else {
      poll_until_done(job);
    }
  }
  jobs.send(Channel::end);
  worker.join();
}
