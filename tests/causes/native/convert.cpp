// A tool for the shell scripts: `convert BATCHES [best]`. The best quality takes far longer.
#include <cstdlib>

#include "ordinary.hpp"

[[gnu::noinline]] void search_best_palette() {
  CRUNCH(300'000);
}

int main(int argc, char** argv) {
  if (argc < 2) return 1;
  handle_batches(std::atoi(argv[1]));
  if (argc > 2 && std::string_view(argv[2]) == "best") search_best_palette();
}
