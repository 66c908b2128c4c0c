// Runs the commands of docs/getting-started/, and looks in their output for what the pages show.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "support/process.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

struct Example {
  std::string command;
  std::string shown;
};

// In a `console` block, a command follows "$ " and goes on in lines that begin with "> ".
std::vector<Example> examples_in(const std::string& page) {
  std::vector<Example> examples;
  std::istringstream lines(read_file(in_source("docs/getting-started/" + page)));
  bool is_inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      is_inside = line == "```console";
    } else if (is_inside && line.starts_with("$ ")) {
      examples.push_back({line.substr(2)});
    } else if (is_inside && line.starts_with("> ")) {
      examples.back().command += "\n" + line.substr(2);
    } else if (is_inside) {
      examples.back().shown += line + "\n";
    }
  }
  return examples;
}

// The figures of one command's output that are the same in every run; with none listed, all are.
struct Steady {
  std::string command_part;
  Words figures;
};

// Without the other figures and their units, which depend on the machine.
Words words_of(const std::string& text, const Steady* steady) {
  const Words units = {"ns", "us", "ms", "s", "ns,", "us,", "ms,", "s,", "ns.", "us.", "ms.", "s."};
  Words words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) {
    const bool is_figure = word.find_first_of("0123456789") != std::string::npos ||
                           std::ranges::count(units, word) > 0;
    const bool is_steady = steady != nullptr && (steady->figures.empty() ||
                                                 std::ranges::count(steady->figures, word) > 0);
    if (word != "..." && (!is_figure || is_steady)) words.push_back(word);
  }
  return words;
}

class Tutorial : public testing::Test {
 protected:
  void follow(const std::string& page, const std::vector<Steady>& all_steady) const {
    const std::vector<Example> examples = examples_in(page);
    ASSERT_GE(examples.size(), 4);
    for (const auto& [command, shown] : examples) {
      SCOPED_TRACE(command);
      if (command.starts_with("skein view ")) {
        Child(in_shell("exec " + command + " --no-open")).await_output("http://127.0.0.1:");
        continue;
      }
      const Outcome outcome = run(in_shell("exec 2>&1\n" + command));
      ASSERT_EQ(outcome.status, 0) << outcome.out;
      // A sanitizer changes what is slow.
      if (is_sanitized()) continue;
      const auto steady = std::ranges::find_if(all_steady, [&text = command](const Steady& each) {
        return text.find(each.command_part) != std::string::npos;
      });
      expect_in_order(shown, outcome.out, steady == all_steady.end() ? nullptr : &*steady);
    }
  }

  Scratch scratch;
  std::string more_programs;  // folders for the PATH

 private:
  // Drivers leak.
  [[nodiscard]] Words in_shell(const std::string& script) const {
    return {"env",
            "-C",
            scratch.path(),
            "LSAN_OPTIONS=detect_leaks=0",
            "XDG_CACHE_HOME=" + scratch.path(),
            "PATH=" + in_build("bin") + ":" + more_programs + "/usr/bin:/bin",
            "bash",
            "-ec",
            script};
  }

  static void expect_in_order(const std::string& shown, const std::string& output,
                              const Steady* steady) {
    const Words wanted = words_of(shown, steady);
    for (const std::string& figure : steady == nullptr ? Words() : steady->figures)
      EXPECT_THAT(wanted, testing::Contains(figure)) << "the page no longer shows it";
    const Words words = words_of(output, steady);
    auto place = words.begin();
    for (const std::string& word : wanted) {
      place = std::find(place, words.end(), word);
      ASSERT_NE(place++, words.end()) << "\"" << word << "\" is missing from\n" << output;
    }
  }
};

TEST_F(Tutorial, AFrameSpike) {
  follow("frame-spike.md", {{"--section steps", {"59"}}, {"blur_passes", {"3", "57", "13"}}});
}

TEST_F(Tutorial, ASlowPyTorchModel) {
  REQUIRE_CORPUS();
  std::filesystem::copy(in_corpus("chrome-json/kineto/tracelens-h100-qwen.json.gz"),
                        scratch / "qwen.json.gz");
  follow("pytorch.md", {{"qwen.json.gz", {}}});
}

TEST_F(Tutorial, ASlowTrainingScript) {
  if (is_sanitized()) GTEST_SKIP() << "Python cannot load a sanitized library";
  const char* vendors = std::getenv("SKEIN_VENDOR_FILES");
  REQUIRE_TOOL(vendors != nullptr, "PyTorch");
  more_programs = std::string(vendors) + "/bin:";
  const std::string page = read_file(in_source("docs/getting-started/slow-training.md"));
  const size_t start = page.find("import torch");
  write_file(scratch / "train.py", page.substr(start, page.find("```", start) - start));
  follow("slow-training.md", {{"--section samples", {"(train.py:9)"}}, {"skein sql", {}}});
}

TEST_F(Tutorial, ABadP99) {
  REQUIRE_TOOL(std::filesystem::exists("/etc/OpenCL/vendors/pocl.icd"), "pocl-opencl-icd");
  follow("p99.md",
         {{"--section requests", {"v1:", "1,500", "1%"}}, {"--request planted", {"1,500", "1"}}});
}

}  // namespace
}  // namespace skein::test
