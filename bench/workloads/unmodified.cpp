// A program that knows nothing of Skein: `loop STEPS`, or `sleep SECONDS` on 200 threads.
#include <chrono>
#include <string>
#include <thread>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const uint64_t count = std::stoull(argv[2]);
  if (std::string_view(argv[1]) == "loop") {
    uint64_t state = 1;
    for (uint64_t i = 0; i < count; ++i) {
      state = state * 6364136223846793005 + i;
      asm volatile("" : "+r"(state));
    }
    return 0;
  }
  std::vector<std::jthread> threads(200);
  for (std::jthread& thread : threads)
    thread = std::jthread([=] { std::this_thread::sleep_for(std::chrono::seconds(count)); });
}
