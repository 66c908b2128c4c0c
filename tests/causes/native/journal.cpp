// Flushes a journal to disk after each record. The fix flushes once, at the end.
#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "ordinary.hpp"

[[gnu::noinline]] bool append_record(int journal, bool flush) {
  const std::array<char, 200> record{'r'};
  return write(journal, record.data(), record.size()) > 0 && (!flush || fsync(journal) == 0);
}

int main(int argc, char** argv) {
  const bool fixed = is_fixed(argc, argv);
  const Housekeeping housekeeping;
  const int journal = open("journal.log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  constexpr int records = 6000;
  for (int record = 1; record <= records; ++record) {
    if (record % 10 == 0) handle_batches(1);
    if (!append_record(journal, !fixed || record == records)) return 1;
  }
}
