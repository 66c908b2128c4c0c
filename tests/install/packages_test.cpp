// Makes the packages, and uses each as someone without privileges.
#include <unistd.h>

#include "install/support.hpp"

namespace skein::test {
namespace {

using ::testing::HasSubstr;

class Package : public ::testing::Test {
 protected:
  // `unpack` is a command of the shell, with the package's folder in $1 and the prefix in $2.
  void make(const std::string& generator, const std::string& unpack) const {
    output_of({SKEIN_CPACK, "--config", in_build("CPackConfig.cmake"), "-G", generator, "-B",
               scratch / "out"});
    std::filesystem::create_directory(prefix);
    output_of({"sh", "-ec", unpack, "sh", scratch / "out", prefix});
  }

  void expect_it_to_work() const {
    const std::string home = scratch / "a home";
    std::filesystem::create_directory(home);
    std::filesystem::copy(in_source("tests/install/use"), home);
    output_of({"cc", in_source("tests/install/consumer/main.c"), "-o", home + "/program",
               "-I" + prefix + "/include", "-L" + prefix + "/lib", "-lskein",
               "-Wl,-rpath," + prefix + "/lib"});
    output_of({"chmod", "a+rwx", scratch.path(), home});

    const Words as_nobody = {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
    const std::string said = output_of((geteuid() == 0 ? as_nobody : Words{}) +
                                       Words{"env", "-iC", home, "PATH=/usr/bin:/bin", "bash",
                                             "use", prefix + "/bin/skein", "./program"});
    for (const std::string user : {"json.gz", "pftrace", "db", "ctf", "the viewer"})
      EXPECT_THAT(said, HasSubstr(user + " has zone from C"));

    const std::string skein = prefix + "/bin/skein";
    const bool offers_parquet =
        output_of({skein, "export", "--help"}).find("parquet") != std::string::npos;
    EXPECT_EQ(offers_parquet, std::filesystem::exists(in_build("lib/skein/skein-parquet")));
    EXPECT_EQ(
        run({skein, "export", home + "/a trace.skein", "-o", home + "/t.parquet"}).status == 0,
        offers_parquet);
  }

  Scratch scratch;
  std::string prefix = scratch / "a prefix";
};

TEST_F(Package, TheDebWorksAndNamesWhatItNeeds) {
  REQUIRE_TOOL(on_path("dpkg-deb"), "dpkg");
  make("DEB", R"(dpkg-deb -R "$1"/*.deb "$1/tree"; mv "$1"/tree/usr/* "$2")");
  EXPECT_THAT(read_file(scratch / "out/tree/DEBIAN/control"),
              testing::ContainsRegex("Depends: libc6 \\(>= 2\\.[0-9]+\\), libstdc"));
  expect_it_to_work();
}

TEST_F(Package, TheTarballWorksWithItsOwnLibraries) {
  make("TGZ", R"(tar -xf "$1"/*.tar.gz -C "$2" --strip-components 1)");
  expect_it_to_work();

  const auto others = [&](const std::string& files) {
    return output_of({"sh", "-c", "cd \"$0\"; ldd " + files + R"sh( | grep -F '=>' |
      grep -vF "$0" | cut -d. -f1 | sort -u | xargs)sh",
                      prefix});
  };
  EXPECT_EQ(others("bin/skein lib/*.so lib/skein/*.so"), "libc libgcc_s libm libstdc++\n");
  if (std::filesystem::exists(prefix + "/lib/skein/skein-parquet")) {
    EXPECT_EQ(others("lib/skein/skein-parquet"), "libc libdl libm libpthread libresolv librt\n");
    EXPECT_THAT(output_of({"ls", prefix + "/share/doc/skein/licences"}), HasSubstr("libparquet"));
  }
  EXPECT_THAT(output_of({"ls", "-R", prefix + "/share/doc/skein/licences"}),
              testing::AllOf(testing::HasSubstr("libcli11-dev"), testing::HasSubstr("LGPL-2.1")));
}

}  // namespace
}  // namespace skein::test
