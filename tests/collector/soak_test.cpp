// Kills a recording, collector and all, at seeded random moments, while it takes zones, requests
// and the samples of Python. scripts/soak runs it at length.
#include <gmock/gmock.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <random>
#include <thread>

#include "support/scripted.hpp"

namespace skein::test {
namespace {

int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoi(value);
}

// Zombies write nothing, and an orphaned one may never be reaped.
bool group_is_running(pid_t group) {
  return run({"pgrep", "--pgroup", std::to_string(group), "--runstates", "R,S,D,T"}).status == 0;
}

bool has_python(const questions::Report& report) {
  return std::ranges::count(report.samples.functions, "<module>", &questions::FunctionRow::name) >
         0;
}

TEST(Soak, EveryEventWhoseCallReturnedSurvivesSigkill) {
  const int kills = setting("SKEIN_SOAK_KILLS", 12);
  std::mt19937 random(setting("SKEIN_SOAK_SEED", 1));
  uint64_t events = 0;
  for (int round = 0; round < kills; ++round) {
    SCOPED_TRACE("kill " + std::to_string(round));
    const TallyFile tally;
    const Scratch scratch;
    const std::string path = scratch / "t.skein";
    const std::string work =
        "tally " + tally.path() + " " + std::to_string(1 + random() % 3) + " -1";
    const Words steps = {"orphan " + work, "orphan tally-requests " + tally.path(),
                         "orphan become exec python3 -c 'while True: pass'", work};
    const Words options = {"--buffer-size", random() % 2 == 0 ? "4M" : "16M"};
    Child child(recording(path, scripted(steps), options));
    ASSERT_TRUE(eventually([&] { return tally.events() > 0; }));
    // Python takes longer to start than most rounds last.
    const bool awaits_python = round % 4 == 0;
    ASSERT_TRUE(!awaits_python || eventually([&] { return has_python(report_of(path)); }));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 300'000));

    const pid_t group = child.pid();
    kill(-group, SIGKILL);
    child.wait();
    ASSERT_TRUE(eventually([&] { return !group_is_running(group); }));

    const questions::Report report = report_of(path);
    EXPECT_THAT(tally.disagreements(report), testing::IsEmpty());
    EXPECT_TRUE(!awaits_python || has_python(report));
    for (const Finding& finding : report.findings)
      EXPECT_TRUE(is_benign(finding.kind)) << finding.detail;
    events += tally.events();
  }
  std::cout << kills << " kills, " << events << " events compared\n";
}

}  // namespace
}  // namespace skein::test
