// No password reaches a trace or an export, and no name steers a terminal.
#include <gmock/gmock.h>

#include <csignal>

#include "base/text.hpp"
#include "support/scripted.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using namespace testing;

// The report, the tables, and each export that is text or holds its texts as they are.
std::string all_outputs_of(const std::string& trace) {
  const Scratch scratch;
  std::string all = run({skein_path(), "report", trace, "--json"}).out;
  all += run({skein_path(), "sql", trace, "-q", "select * from processes; select * from args"}).out;
  for (const char* name : {"t.json", "t.pftrace", "t.db", "t.csv", "t.svg", "t.html"}) {
    EXPECT_EQ(run({skein_path(), "export", trace, "-o", scratch / name}).status, 0) << name;
    all += read_file(scratch / name);
  }
  return all;
}

TEST(Secrets, AreMaskedInEachCommandOfATreeBeforeTheyAreStored) {
  const Scratch scratch;
  const std::string path = scratch / "t.skein";
  // Each kind of process is described in a way of its own.
  const std::string script =
      R"(sh -c '"$0" "spin 1" "say --api-key canary1"; true' "$0" postgres://u:canary2@db; kill -9 0)";
  run(recording(path, {"env", "HF_TOKEN=canary3", "sh", "-c", script, program_path("scripted"),
                       "--password=canary4"}));
  EXPECT_EQ(read_file(live_folder_of(path) + "/buffers").find("canary"), std::string::npos);
  const std::string outputs = all_outputs_of(path);
  EXPECT_EQ(outputs.find("canary"), std::string::npos);
  for (const char* kept :
       {"HF_TOKEN=***", "--password=***", "postgres://u:***@db", "--api-key ***"})
    EXPECT_NE(outputs.find(kept), std::string::npos) << kept;
  // They were never in the file, so reading it had none to mask.
  EXPECT_EQ(load_trace(path).count_of("secrets_masked"), 0);
}

TEST(Secrets, AreMaskedInAnOlderTrace) {
  const Scratch scratch;
  Sketch sketch;
  sketch.info.command = "serve --password=canary --port 80";
  sketch.zone(0, 10, "work");
  sketch.save(scratch / "t.skein");
  const std::string outputs = all_outputs_of(scratch / "t.skein");
  EXPECT_EQ(outputs.find("canary"), std::string::npos);
  EXPECT_NE(outputs.find("--port 80"), std::string::npos);
}

TEST(Secrets, AreMaskedInImportedNamesAndArguments) {
  const Scratch scratch;
  write_file(scratch / "in.json", R"([
    {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "serve --token canary1"}},
    {"ph": "X", "name": "GET /v1?api_key=canary2", "pid": 1, "tid": 1, "ts": 0, "dur": 5,
     "args": {"http.request.header.authorization": "Bearer canary3", "max_tokens": "128",
              "headers": {"Authorization": "Basic canary4", "Accept": "text/plain"},
              "db": "postgres://u:canary5@db/shop", "pass": "shadows"}},
    {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "redis://:canary6@a"}},
    {"ph": "C", "name": "redis://:canary7@a", "pid": 1, "ts": 1, "args": {"value": 1}},
    {"ph": "i", "name": "login", "pid": 1, "tid": 1, "ts": 2, "args": {"password": 97531864}}])");
  const std::string outputs = all_outputs_of(scratch / "in.json");
  EXPECT_EQ(outputs.find("canary"), std::string::npos);
  EXPECT_EQ(outputs.find("97531864"), std::string::npos);
  for (const char* kept : {"text/plain", "@db/shop", "shadows", "128", "secrets_masked"})
    EXPECT_NE(outputs.find(kept), std::string::npos) << kept;
}

TEST(Terminal, GetsNoEscapeCodeFromAName) {
  REQUIRE_TOOL(on_path("script"), "script, from bsdutils");
  const Scratch scratch;
  Sketch sketch;
  sketch.zone(0, 10, "red\x1b[31m\xc2\x9b");
  sketch.save(scratch / "t.skein");
  const Words query = {skein_path(), "sql", scratch / "t.skein", "-q", "select name from zones"};
  for (const Words& command :
       {query + Words{"--csv"}, query + Words{"--json"},
        Words{skein_path(), "export", scratch / "t.skein", "--format", "csv", "-o", "-"}}) {
    const std::string shown =
        run({"script", "-qec", shell_command(command) + " 2>/dev/null", "/dev/null"}).out;
    EXPECT_THAT(shown, AllOf(HasSubstr("red\\"), Not(HasSubstr("\x1b")), Not(HasSubstr("\x9b"))));
  }
  EXPECT_THAT(run(query + Words{"--csv"}).out, HasSubstr("red\x1b[31m"));
}

}  // namespace
}  // namespace skein::test
