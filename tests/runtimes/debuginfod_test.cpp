#include <arpa/inet.h>
#include <sys/socket.h>

#include <filesystem>

#include "base/text.hpp"
#include "collector/symbols/elf_file.hpp"
#include "runtimes/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

class DebugServer : public Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(run({"sh", "-c", "/sbin/ldconfig -p | grep -q libdebuginfod.so.1"}).status == 0,
                 "libdebuginfod");
    ASSERT_EQ(run({"objcopy", "--strip-all", original, scratch / "stripped"}).status, 0);
  }

  [[nodiscard]] Profile recorded_with(const std::string& port) const {
    return {{scratch / "stripped", "killed"},
            {"--heap"},
            {"env", "no_proxy=127.0.0.1", "DEBUGINFOD_CACHE_PATH=" + scratch / "cache",
             "DEBUGINFOD_URLS=" + (port.empty() ? "" : "http://127.0.0.1:" + port)}};
  }

  // elfutils' own server cannot be kept to loopback, and the protocol is only a path.
  std::string serve(const std::string& file) {
    const std::string folder =
        scratch / ("served/buildid/" + hexadecimal(symbols::ElfFile::open(original)->build_id()));
    std::filesystem::create_directories(folder);
    std::filesystem::copy_file(file, folder + "/debuginfo");
    server.emplace(Words{"python3", "-u", "-m", "http.server", "-b", "127.0.0.1", "-d",
                         scratch / "served", "0"});
    server->await_output("/) ...");
    const std::string greeting = server->output();
    return std::to_string(std::stoi(greeting.substr(greeting.rfind(':') + 1)));
  }

  Scratch scratch;
  std::string original = program_path("heap_program");
  std::optional<Child> server;
};

TEST_F(DebugServer, GivesFunctionsAndLinesOnlyWhenItIsNamed) {
  const std::string port = serve(original);
  EXPECT_THAT(recorded_with("").stack_with("leak"), IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(scratch / "cache"));

  const Profile profile = recorded_with(port);
  const std::vector<questions::FrameRow> frames = profile.stack_with("leak");
  ASSERT_FALSE(frames.empty());
  EXPECT_EQ(frames[0].frame.function, "inlined_leak()");
  EXPECT_THAT(frames[0].frame.file, EndsWith("heap_program.cpp"));
  EXPECT_FALSE(profile.findings().contains("debug_file_not_fetched"));
}

TEST_F(DebugServer, IsNotBelievedAboutAnotherBuild) {
  const Profile profile = recorded_with(serve(program_path("jit_program")));
  EXPECT_THAT(server->errors(), HasSubstr("debuginfo HTTP/1.1\" 200"));
  for (const questions::MemoryRow& row : profile.report.memory.functions)
    EXPECT_THAT(row.name, Not(AnyOf("main", "first_work", "leak")));
}

TEST_F(DebugServer, ThatNeverAnswersIsLeft) {
  const File listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket");
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(listener.descriptor(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(listen(listener.descriptor(), 16), 0);
  getsockname(listener.descriptor(), reinterpret_cast<sockaddr*>(&address), &size);

  const Profile profile = recorded_with(std::to_string(ntohs(address.sin_port)));
  EXPECT_THAT(
      profile.report.findings,
      Contains(Field(&Finding::detail, HasSubstr("it had not come when the recording ended"))));
  EXPECT_FALSE(profile.findings().contains("unnamed_frames"));
}

}  // namespace
}  // namespace skein::test
