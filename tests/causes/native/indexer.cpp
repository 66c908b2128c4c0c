// Two workers do nearly all their work under one mutex. The fix holds it only to store the result.
#include "ordinary.hpp"

std::mutex index_mutex;
int documents = 0;

[[gnu::noinline]] void add_to_index(bool fixed) {
  if (fixed) handle_batches(19);
  const std::scoped_lock lock(index_mutex);
  if (!fixed) handle_batches(19);
  ++documents;
}

[[gnu::noinline]] void index_documents(bool fixed) {
  for (int document = 0; document < 50; ++document) {
    handle_batches(1);
    add_to_index(fixed);
  }
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  std::thread first(index_documents, is_fixed(argc, argv));
  std::thread second(index_documents, is_fixed(argc, argv));
  first.join();
  second.join();
}
