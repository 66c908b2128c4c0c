#include <cstdlib>
#include <filesystem>
#include <random>

#include "collector/symbols/go_table.hpp"
#include "runtimes/support.hpp"
#include "support/go.hpp"

namespace skein::test {
namespace {

using namespace testing;

class Go : public Test {
 protected:
  void SetUp() override {
    REQUIRE_SAMPLING();
    REQUIRE_GO();
  }

  void build(const Words& options, bool with_c = false) const {
    const Outcome outcome =
        run(Words{"env", "CC=gcc", "GOTOOLCHAIN=local", with_c ? "CGO_ENABLED=1" : "CGO_ENABLED=0",
                  go_tool(), "build", "-o", program} +
            options + Words{source_of("hot.go")});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  static void expect_hot_function(const Sampled& sampled) {
    // A go statement with arguments gets a function of its own.
    sampled.expect_callers(
        "main.stir",
        "main.stir < main.hot < main.middle < main.worker < main.main.[a-z]+1 < runtime.goexit");
    const std::vector<Frame> frames = sampled.frames_from("main.stir");
    ASSERT_GE(frames.size(), 3);
    EXPECT_EQ(frames[0].file, source_of("hot.go"));
    EXPECT_EQ(frames[0].line, line_in("hot.go", "return (sum"));
    EXPECT_NE(frames[0].inlined_into, 0);
    EXPECT_EQ(frames[1].line, line_in("hot.go", "sum += stir"));
    EXPECT_EQ(frames[2].line, line_in("hot.go", "sum += hot"));
  }

  Scratch scratch;
  std::string program = scratch / "hot";
};

TEST_F(Go, ShowsItsFunctionsWhenStripped) {
  build({"-ldflags=-s -w"});
  expect_hot_function(Sampled({program}));
}

TEST_F(Go, ShowsItsFunctionsAndThoseOfCInAMovableProgram) {
  build({"-buildmode=pie", source_of("with_c.go")}, true);
  const Sampled sampled({program});
  expect_hot_function(sampled);
  sampled.expect_callers("spin_in_c", R"(spin_in_c < .*runtime.asmcgocall < \(callers unknown\))");
}

TEST_F(Go, ReadsADamagedTableAsFarAsItCan) {
  build({"-ldflags=-s -w"});
  const auto whole = symbols::ElfFile::open(program);
  const GElf_Shdr table = whole->section(".gopclntab").header;
  const GElf_Shdr text = whole->section(".text").header;
  const auto named_places = [&](const symbols::ElfFile& file) {
    const auto go = symbols::GoTable::of(file);
    size_t count = 0;
    for (uint64_t offset = 0; go && offset < text.sh_size; offset += 251) {
      const uint64_t address = text.sh_addr + offset;
      if (go->function_at(address).start != 0 && !go->places_at(address, file).empty()) ++count;
    }
    return count;
  };
  const size_t all = named_places(*whole);
  EXPECT_GT(all, text.sh_size / 251 * 9 / 10);

  std::mt19937 random(1);
  // A round may hit what the whole table depends on.
  int partly_read = 0;
  for (int round = 0; round < 10; ++round) {
    std::string bytes = read_file(program);
    for (int i = 0; i < 3000; ++i)
      bytes[table.sh_offset + 72 + random() % (table.sh_size - 72)] = static_cast<char>(random());
    write_file(scratch / "damaged", bytes);
    const size_t named = named_places(*symbols::ElfFile::open(scratch / "damaged"));
    partly_read += named > 0 && named < all ? 1 : 0;
  }
  EXPECT_GE(partly_read, 5);
}

}  // namespace
}  // namespace skein::test
