// The traced program, the same for every tracer. A tracer is a type with
//
//   template <size_t site> static void zone(const auto& body);  // calls body() inside a zone
//
// `workload-TRACER empty|mix ZONES` prints the nanoseconds that the loop took, and its peak KiB.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>

namespace skein::bench {

template <size_t site>
inline constexpr std::array<char, 9> site_name = {
    's', 'i', 't', 'e', ' ', '0' + site / 100, '0' + site / 10 % 10, '0' + site % 10, '\0'};

// A call tree of 204 sites on six levels. Each site has three callees on the next level, and calls
// each half of the time. Around that it does arithmetic, whose length varies by half either way.
template <class Tracer>
class Mix {
 public:
  explicit Mix(uint64_t zones) : zones_left_(zones) {}

  void run() {
    while (zones_left_ > 0) call(random() % sites_per_level);
    asm volatile("" : : "r"(state_));
  }

 private:
  static constexpr size_t levels = 6;
  static constexpr size_t sites_per_level = 34;
  static constexpr uint64_t mean_rounds = 36;  // about 105 ns a zone on an AMD EPYC

  uint64_t random() {
    state_ ^= state_ << 13;
    state_ ^= state_ >> 7;
    state_ ^= state_ << 17;
    return state_;
  }

  template <size_t site>
  static void enter(Mix& mix) {
    Tracer::template zone<site>([&] { mix.work(site); });
  }

  template <size_t... site>
  static constexpr auto entries(std::index_sequence<site...>) {
    return std::array{&enter<site>...};
  }

  void call(size_t site) {
    static constexpr auto table = entries(std::make_index_sequence<levels * sites_per_level>());
    --zones_left_;
    table[site](*this);
  }

  [[gnu::noinline]] void work(size_t site) {
    for (uint64_t rounds = mean_rounds / 2 + random() % (mean_rounds + 1); rounds > 0; --rounds) {
      random();
    }
    const size_t next_level = site / sites_per_level + 1;
    if (next_level == levels) return;
    const uint64_t coins = random();
    for (size_t callee = 0; callee < 3 && zones_left_ > 0; ++callee) {
      if ((coins >> callee & 1) == 0) continue;
      call(next_level * sites_per_level + (3 * site + callee) % sites_per_level);
    }
  }

  uint64_t zones_left_;
  uint64_t state_ = 0x9e3779b97f4a7c15;
};

template <class Tracer>
[[gnu::noinline]] void run_empty_loop(uint64_t zones) {
  for (uint64_t i = 0; i < zones; ++i) {
    Tracer::template zone<0>([] { asm volatile("" : : : "memory"); });
  }
}

template <class Tracer>
int run_workload(int argc, char** argv) {
  const std::string_view shape = argc == 3 ? argv[1] : "";
  if (shape != "empty" && shape != "mix") {
    std::fprintf(stderr, "usage: %s empty|mix ZONES\n", argv[0]);
    return 2;
  }
  const uint64_t zones = std::strtoull(argv[2], nullptr, 10);

  const auto started = std::chrono::steady_clock::now();
  if (shape == "mix") {
    Mix<Tracer>(zones).run();
  } else {
    run_empty_loop<Tracer>(zones);
  }
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - started;

  // getrusage() would count the peak of the program that started this one, too.
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  status >> word;
  std::printf("%.0f %s\n", taken.count(), word.c_str());
  return 0;
}

}  // namespace skein::bench
