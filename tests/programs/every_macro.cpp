// Uses each macro from C++. Prints how many arguments were evaluated, and how many threads it has.
#include <skein/skein.hpp>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

int evaluated = 0;

std::string temporary(const char* text) {
  ++evaluated;
  return std::string(text) + std::string(40, '.');
}

enum class Colour { red, green };

void throws() {
  SKEIN_ZONE("throws");
  throw std::runtime_error("through the zone");
}

auto count_threads() {
  const std::filesystem::directory_iterator threads("/proc/self/task");
  return std::distance(begin(threads), end(threads));
}

}  // namespace

int main() {
  const auto threads = count_threads();
  SKEIN_THREAD_NAME(std::string("main thread"));
  const skein::ScopedZone outer(SKEIN_ZONE_BEGIN_IN("top", "outer", skein::arg("step", 1)));
  {
    SKEIN_ZONE("typed", skein::arg("int", std::numeric_limits<int64_t>::min()),
               skein::arg("uint", std::numeric_limits<uint64_t>::max()), skein::arg("double", 0.25),
               skein::arg("bool", false), skein::arg("enum", Colour::green),
               skein::arg("literal", "text"), skein::arg("string", temporary("kept")));
    SKEIN_ZONE_DYNAMIC(temporary("name"), skein::arg("n", 2));
  }
  SKEIN_ZONE_ARGS(outer.id(), skein::arg("step", 2), skein::arg("late", true));
  try {
    throws();
  } catch (const std::runtime_error& error) {
    SKEIN_MESSAGE(error.what(), skein::arg("level", "error"));
  }

  const skein_id job = SKEIN_ASYNC_BEGIN_DYNAMIC(std::string_view("job 1"), skein::arg("size", 8U));
  const skein_id sent = SKEIN_MARK("sent", skein::arg("to", "worker"));
  std::thread([&] {
    SKEIN_THREAD_NAME("worker");
    const skein::ScopedZone work(SKEIN_ZONE_BEGIN("work"));
    SKEIN_LINK(sent, work.id());
    SKEIN_ASYNC_END(job);
  }).join();

  SKEIN_MARK_DYNAMIC(std::string("mark 2"));
  SKEIN_FRAME();
  SKEIN_FRAME_NAMED("physics");
  SKEIN_COUNTER("signed", -5);
  SKEIN_COUNTER("huge", std::numeric_limits<uint64_t>::max());
  SKEIN_COUNTER_DYNAMIC(std::string("real"), 2.5);
  std::printf("%d evaluated, %d threads\n", evaluated, static_cast<int>(threads));
}
