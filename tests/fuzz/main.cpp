// skein-fuzz --target=NAME [--seeds=FOLDER] [LIBFUZZER_OPTION]...: scripts/fuzz runs it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "fuzz/targets.hpp"
#include "support/scratch.hpp"

namespace {

const skein::fuzz::Target* chosen = nullptr;

// libFuzzer leaves alone the words that begin with two dashes.
std::string option_in(std::span<char*> words, std::string_view start) {
  const auto found =
      std::ranges::find_if(words, [&](std::string_view word) { return word.starts_with(start); });
  return found == words.end() ? "" : *found + start.size();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::span words(*argv, *argc);
  for (const skein::fuzz::Target& target : skein::fuzz::all_targets()) {
    if (target.name == option_in(words, "--target=")) chosen = &target;
  }
  if (chosen == nullptr) {
    for (const skein::fuzz::Target& target : skein::fuzz::all_targets())
      std::puts(std::string(target.name).c_str());
    std::exit(2);
  }
  if (const std::string folder = option_in(words, "--seeds="); !folder.empty()) {
    int number = 0;
    for (const std::string& seed : chosen->seeds())
      skein::test::write_file(folder + "/seed-" + std::to_string(++number), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  skein::fuzz::try_input(*chosen, {reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
