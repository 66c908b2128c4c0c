// A pool scans shards, and then idles while the main thread merges them. The fix merges in the
// pool.
#include "channel.hpp"
#include "ordinary.hpp"

Channel tasks;
Channel results;

void run_tasks() {
  for (int size = tasks.receive(); size != Channel::end; size = tasks.receive()) {
    handle_batches(size);
    results.send(size);
  }
}

[[gnu::noinline]] int run_in_pool(int size) {
  for (int half = 0; half < 2; ++half) tasks.send(size / 2);
  return results.receive() + results.receive();
}

[[gnu::noinline]] int merge_shards(int size) {
  handle_batches(size);
  return size;
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  std::thread first(run_tasks);
  std::thread second(run_tasks);
  for (int table = 0; table < 2; ++table) {
    run_in_pool(300);
    if (is_fixed(argc, argv)) {
      run_in_pool(900);
    } else {
      merge_shards(900);
    }
  }
  for (int i = 0; i < 2; ++i) tasks.send(Channel::end);
  first.join();
  second.join();
}
