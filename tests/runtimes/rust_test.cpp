#include "collector/symbols/rust_names.hpp"
#include "runtimes/support.hpp"

namespace skein::test {
namespace {

using namespace testing;
using symbols::source_name;

bool build_rust(const std::string& program, const Words& options) {
  // Only this lets a stable compiler be asked for the legacy scheme.
  return run(Words{"env", "RUSTC_BOOTSTRAP=1", "rustc", "-O", "-g", "-Zunstable-options",
                   source_of("hot.rs"), "-o", program} +
             options)
             .status == 0;
}

TEST(Rust, ShowsItsFunctionsInTheLegacyScheme) {
  REQUIRE_SAMPLING();
  REQUIRE_TOOL(on_path("rustc"), "rustc");
  const Scratch scratch;
  ASSERT_TRUE(build_rust(scratch / "hot", {"-Csymbol-mangling-version=legacy"}));
  const Sampled sampled({scratch / "hot"});
  sampled.expect_callers("hot::stir",
                         R"(hot::stir < hot::cold::grind < <hot::Mill<u32> as hot::Work>::work < )"
                         R"(hot::main::\{\{closure\}\} < hot::main < .* < _start)");
  EXPECT_EQ(sampled.frames_from("hot::stir").at(1).line, line_in("hot.rs", "super::stir"));
}

TEST(Rust, ShowsItsFunctionsInSchemeV0) {
  REQUIRE_SAMPLING();
  REQUIRE_TOOL(on_path("rustc"), "rustc");
  const Scratch scratch;
  ASSERT_TRUE(build_rust(scratch / "hot", {"-Csymbol-mangling-version=v0"}));
  Sampled({scratch / "hot"})
      .expect_callers(
          "hot::stir",
          R"(hot::stir < hot::cold::grind::<u32> < <hot::Mill<u32> as hot::Work>::work < )"
          R"(hot::main::\{closure#0\} < hot::main < .* < _start)");
}

TEST(Rust, DemanglesEachKindOfType) {
  const auto argument = [](const std::string& code) {
    return source_name("_RINvC1a1f" + code + "E");
  };
  EXPECT_EQ(argument("TAhj4_RSeQL_PzEThE"), "a::f::<([u8; 4], &[str], &mut *const !), (u8,)>");
  EXPECT_EQ(argument("FG_UKCRL0_hEbFEu"), "a::f::<unsafe extern \"C\" fn(&u8) -> bool, fn()>");
  EXPECT_EQ(argument("DINtB2_1ThEp3OutmNtB2_4SendEL_"),
            "a::f::<dyn a::T<u8, Out = u32> + a::Send>");
  EXPECT_EQ(argument("Kln2a_Kb1_Kce9_Kp"), "a::f::<-42, true, 'é', _>");
  EXPECT_EQ(source_name("_RNvC1au8gdel_5qa.llvm.12"), "a::gödel");
  EXPECT_EQ(source_name("_ZN1a13_$LT$$u7b$$C$17h0123456789abcdefE.llvm.1"), "a::<{,");
}

TEST(Rust, LeavesOtherSymbolsAlone) {
  EXPECT_EQ(source_name("_ZN1a17h0123456789abcdefEi"), "a::h0123456789abcdef(int)");
  for (const std::string symbol :
       {"_R", "_Run", "_RNvC1a", "_RB_", "_RNvB_1a", "_RC99999999999999999999a"})
    EXPECT_EQ(source_name(symbol), symbol);
  const std::string deep = "_RINvC1a1f" + std::string(100'000, 'R') + "hE";
  EXPECT_EQ(source_name(deep), deep);
}

TEST(Rust, CutsANameThatDoublesAtEachStep) {
  const auto reference_to = [](size_t place) {
    constexpr std::string_view digits =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return std::string{'B', digits[(place - 1) / 62], digits[(place - 1) % 62], '_'};
  };
  std::string code = "INvC1a1fh";
  for (size_t step = 0, last = code.size() - 1; step < 60; ++step) {
    const std::string half = reference_to(std::exchange(last, code.size()));
    code += "T" + half + half + "E";
  }
  EXPECT_THAT(source_name("_R" + code + "E"),
              AllOf(StartsWith("a::f::<u8, (u8, u8), (("), EndsWith("..."), SizeIs(4099)));
}

}  // namespace
}  // namespace skein::test
