// A background thread rebuilds a table under the write lock, which stops the reader. The fix builds
// it aside, and locks only to swap.
#include <shared_mutex>

#include "channel.hpp"
#include "ordinary.hpp"

std::shared_mutex table_mutex;
int table_version = 0;

[[gnu::noinline]] void rebuild_routes(bool fixed) {
  if (fixed) handle_batches(90);
  const std::unique_lock lock(table_mutex);
  if (!fixed) handle_batches(90);
  ++table_version;
}

[[gnu::noinline]] void route_packets() {
  const std::shared_lock lock(table_mutex);
  handle_batches(1);
}

int main(int argc, char** argv) {
  const bool fixed = is_fixed(argc, argv);
  const Housekeeping housekeeping;
  Channel updates;
  std::thread updater([&] {
    while (updates.receive() != Channel::end) rebuild_routes(fixed);
  });
  for (int round = 0; round < 550; ++round) {
    if (round % 50 == 0) updates.send(round);
    route_packets();
    handle_batches(1);
  }
  updates.send(Channel::end);
  updater.join();
}
