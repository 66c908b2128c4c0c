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
  }

  Scratch scratch;
  std::string prefix = scratch / "a prefix";
};

TEST_F(Package, TheDebWorksAndNamesWhatItNeeds) {
  REQUIRE_TOOL(on_path("dpkg-shlibdeps") && on_path("file"), "dpkg-dev and file");
  make("DEB", R"(dpkg-deb -R "$1"/*.deb "$1/tree"; mv "$1"/tree/usr/* "$2")");
  EXPECT_THAT(read_file(scratch / "out/tree/DEBIAN/control"),
              testing::ContainsRegex("Depends: [^\n]*libsimdjson"));
  expect_it_to_work();
}

TEST_F(Package, TheTarballWorksWithItsOwnLibraries) {
  make("TGZ", R"(tar -xf "$1"/*.tar.gz -C "$2" --strip-components 1)");
  expect_it_to_work();

  const std::string others = output_of({"sh", "-c", R"sh(
    ldd "$0"/bin/skein "$0"/lib/*.so "$0"/lib/skein/*.so | grep -F '=>' | grep -vF "$0" |
      cut -d. -f1 | sort -u | xargs)sh",
                                        prefix});
  EXPECT_EQ(others, "libc libgcc_s libm libstdc++\n");
  EXPECT_THAT(output_of({"ls", "-R", prefix + "/share/doc/skein/licences"}),
              testing::AllOf(testing::HasSubstr("libcli11-dev"), testing::HasSubstr("LGPL-2.1")));

  // The manual's figures are those of a tarball that is built on Debian 12.
  if (read_file("/etc/os-release").find("bookworm") == std::string::npos) return;
  for (const std::string library : {"GLIBC", "GLIBCXX"}) {
    const std::string newest = output_of({"sh", "-c", R"sh(
      find "$0/bin" "$0/lib" -type f -exec objdump -T {} + 2>/dev/null | grep -oE "$1_[0-9.]+" |
        sort -V | tail -n 1 | tr -d '\n')sh",
                                          prefix, library});
    EXPECT_THAT(read_file(in_source("docs/getting-started/install.md")),
                HasSubstr("`" + newest + "`"));
  }
}

}  // namespace
}  // namespace skein::test
