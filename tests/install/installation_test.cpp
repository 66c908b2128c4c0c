// What an installation has beside the program and its libraries.
#include <sstream>

#include "install/support.hpp"

namespace skein::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(Installation, BringsItsOwnVulkanLayer) {
  const std::string environment =
      output_of({"env", "-i", skein, "record", "-o", trace, "--", "/usr/bin/env"});
  EXPECT_THAT(environment, HasSubstr(prefix));
  EXPECT_THAT(environment, Not(HasSubstr(in_build(""))));

  output_of({skein, "record", "-o", trace, "--", in_build("bin/skein-example")});
  EXPECT_THAT(output_of({skein, "export", trace, "-o", "-", "--format", "chrome"}),
              HasSubstr("skein.gpu_op.kernel"));
}

TEST_F(Installation, HasAManualPageWithEveryOption) {
  REQUIRE_TOOL(on_path("man"), "man");
  const Outcome page = run({"env", "LC_ALL=C", "MANWIDTH=200", "man", "--warnings", "-M",
                            prefix + "/share/man", "skein"});
  EXPECT_EQ(page.err, "");
  std::istringstream lines(read_file(in_source("tests/compat/options.txt")));
  for (std::string command, option, rest;
       lines >> command >> option && std::getline(lines, rest);) {
    EXPECT_THAT(page.out, HasSubstr("skein " + command));
    EXPECT_THAT(page.out, HasSubstr(option));
  }
}

TEST_F(Installation, HasExamplesInEveryHelp) {
  EXPECT_THAT(output_of({skein, "--version"}), testing::MatchesRegex("skein [0-9.]+\n"));
  EXPECT_THAT(output_of({skein, "--help"}), HasSubstr("Examples:\n  skein "));
  EXPECT_THAT(output_of({skein, "help", "record"}), HasSubstr("[OPTIONS] -- PROGRAM"));
  EXPECT_THAT(run({skein, "repot"}).err, HasSubstr("no command 'repot'; there are record, report"));
  std::istringstream lines(output_of({skein, "complete", ""}));
  for (std::string command, meaning; lines >> command && std::getline(lines, meaning);)
    EXPECT_THAT(output_of({skein, command, "--help"}), HasSubstr("Examples:\n  skein " + command));
}

// Types into a real shell on a terminal. The arguments that it completes are echoed between marks.
class Shell : public Installation, public ::testing::WithParamInterface<std::string> {};

TEST_P(Shell, CompletesCommandsOptionsWordsFilesAndPrograms) {
  const std::string& shell = GetParam();
  REQUIRE_TOOL(on_path(shell) && on_path("script") &&
                   std::filesystem::exists("/usr/share/bash-completion/bash_completion"),
               shell + ", script and bash-completion");
  const std::map<std::string, std::pair<std::string, std::string>> starts = {
      {"bash", {"bash --norc", "source /usr/share/bash-completion/bash_completion"}},
      {"zsh",
       {"zsh -f",
        "fpath+=($XDG_DATA_DIRS/zsh/vendor-completions); autoload compinit; compinit -uD"}},
      {"fish", {"fish --private", "set fish_autosuggestion_enabled 0"}}};
  write_file(scratch / "only trace.skein", "");
  Child terminal({"env", "-C", scratch.path(), "TERM=dumb", "SHELL=/bin/sh",
                  "HOME=" + scratch.path(), "XDG_DATA_DIRS=" + prefix + "/share",
                  "PATH=" + prefix + "/bin:/usr/bin:/bin", "script", "-qec", starts.at(shell).first,
                  "/dev/null"});
  terminal.send(starts.at(shell).second + "; printf '<%s>' ready\n");
  terminal.await_output("<ready>");
  for (const auto& [typed, completed] : std::vector<std::pair<std::string, std::string>>{
           {"doc", "<skein><doctor>"},
           {"record --heap-s", "<record><--heap-sample>"},
           {"report --section gpu,cri", "<--section><gpu,critical-path>"},
           {"report --sort=mea", "<--sort=mean>"},
           {"view --no-open onl", "<--no-open><only trace.skein>"},
           {"ctl file sna", "<file><snapshot>"},
           {"record -o x -- sha512s", "<--><sha512sum>"}}) {
    constexpr const char* go_to_start = "\x01";
    terminal.send("skein " + typed + "\t" + go_to_start + "printf '<%s>' \n");
    terminal.await_output(completed);
  }
}

INSTANTIATE_TEST_SUITE_P(In, Shell, ::testing::Values("bash", "zsh", "fish"));

}  // namespace
}  // namespace skein::test
