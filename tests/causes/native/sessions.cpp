// Keeps the buffer of every session for ever. The fix reuses a few.
#include <vector>

#include "ordinary.hpp"

std::vector<std::vector<char>> sessions;

[[gnu::noinline]] void remember_session(int id, bool fixed) {
  if (!fixed || sessions.size() < 4) sessions.emplace_back();
  sessions[id % sessions.size()].assign(2 << 20, static_cast<char>(id));
}

int main(int argc, char** argv) {
  const bool fixed = is_fixed(argc, argv);
  const Housekeeping housekeeping;
  for (int id = 0; id < 600; ++id) {
    remember_session(id, fixed);
    handle_batches(1);
  }
}
