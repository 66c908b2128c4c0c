// Builds someone else's project against Skein in each way, with each compiler.
#include "install/support.hpp"

namespace skein::test {
namespace {

using ::testing::HasSubstr;

class Consumer : public Installation, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(on_path(GetParam()), GetParam());
    Installation::SetUp();
    std::filesystem::create_directory(build);
  }

  // Runs it in the build's folder, with CC and CXX set.
  void build_with(const Words& command) const {
    const bool is_gcc = GetParam() == "gcc";
    output_of(Words{"env", "-C", build, "CC=" + GetParam(), is_gcc ? "CXX=g++" : "CXX=clang++"} +
              command);
  }

  void build_with_cmake(const std::string& option) const {
    build_with({SKEIN_CMAKE, consumer, "-G", "Ninja", option});
    build_with({SKEIN_CMAKE, "--build", ".", "--parallel", "2"});
  }

  [[nodiscard]] std::string report_on(const std::string& program) const {
    output_of({skein, "record", "-o", trace, "--", build + program});
    return output_of({skein, "report", trace});
  }

  void expect_zones_with_library_in(const std::string& folder) const {
    EXPECT_THAT(output_of({"ldd", build + "/in_c"}), HasSubstr(folder));
    EXPECT_THAT(report_on("/in_c"), HasSubstr("zone from C "));
    EXPECT_THAT(report_on("/in_cxx"),
                testing::AllOf(HasSubstr("zone from C++"), HasSubstr("with its extensions")));
  }

  void expect_working_installation() const {
    expect_zones_with_library_in(prefix);
    EXPECT_EQ(output_of({build + "/with_io", scratch / "own.db"}), "written and read\n");
  }

  std::string consumer = in_source("tests/install/consumer");
  std::string build = scratch / "its build";
};

TEST_P(Consumer, UsesFindPackage) {
  build_with_cmake("-DCMAKE_PREFIX_PATH=" + prefix);
  expect_working_installation();
}

TEST_P(Consumer, FetchesTracyAndGetsSkein) {
  build_with({SKEIN_CMAKE, consumer + "/of_tracy", "-G", "Ninja",
              "-DFETCHCONTENT_SOURCE_DIR_TRACY=" + prefix + "/lib/cmake/skein/tracy"});
  build_with({SKEIN_CMAKE, "--build", "."});
  EXPECT_THAT(report_on("/game"), HasSubstr("running: loader"));
}

TEST_P(Consumer, UsesPkgConfig) {
  // pkg-config escapes the space for a shell, as in a makefile.
  const std::string script = R"sh(
    flags="$(pkg-config --cflags --libs skein)"
    eval "$CC '$1/main.c' -o in_c $flags && $CXX -std=c++17 '$1/main.cpp' -o in_cxx $flags"
    flags="$(pkg-config --cflags --libs skein-io)"
    eval "$CXX -std=c++17 '$1/with_io.cpp' -o with_io $flags")sh";
  build_with({"PKG_CONFIG_PATH=" + prefix + "/lib/pkgconfig", "sh", "-ec", script, "sh", consumer});
  expect_working_installation();
}

TEST_P(Consumer, UsesFetchContent) {
  // Of the files as they are, committed or not.
  const std::string script = R"(
    mkdir "$1" && cp -r CMakeLists.txt cmake include packaging src "$1" && cd "$1"
    git init -qb main && git add . && git -c user.name=test -c user.email= commit -qm all)";
  const std::string repository = scratch / "its repository";
  output_of({"env", "-C", in_source(""), "GIT_CONFIG_GLOBAL=/dev/null", "sh", "-ec", script, "sh",
             repository});
  build_with_cmake("-DSKEIN_URL=file://" + repository);
  expect_zones_with_library_in(build);
}

INSTANTIATE_TEST_SUITE_P(With, Consumer, ::testing::Values("gcc", "clang"));

}  // namespace
}  // namespace skein::test
