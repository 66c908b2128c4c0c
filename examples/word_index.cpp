// An ordinary program that knows nothing of Skein, and has an ordinary fault. Its threads index
// documents side by side, but each holds the index's lock for longer than it needs to.
#include <algorithm>
#include <cstdio>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

namespace {

using Words = std::vector<unsigned>;

std::mutex index_lock;
std::vector<size_t> distinct_words;

Words read_document(unsigned number) {
  std::minstd_rand random(number + 1);
  Words words(200'000);
  for (unsigned& word : words) word = static_cast<unsigned>(random() % 50'000);
  return words;
}

void add_to_index(Words words) {
  const std::scoped_lock lock(index_lock);  // only the last line needs it
  std::sort(words.begin(), words.end());
  words.erase(std::unique(words.begin(), words.end()), words.end());
  distinct_words.push_back(words.size());
}

void index_documents(unsigned first) {
  for (unsigned number = first; number < first + 40; ++number) add_to_index(read_document(number));
}

}  // namespace

int main() {
  std::vector<std::jthread> workers;
  workers.reserve(4);
  for (unsigned worker = 0; worker < 4; ++worker)
    workers.emplace_back(index_documents, worker * 40);
  workers.clear();
  std::printf("Indexed %zu documents\n", distinct_words.size());
}
