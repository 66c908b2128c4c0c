// The names that programs and scripts rely on. The lists beside this file only ever grow; a name
// that is missing from one fails too, so that none is promised by accident or forgotten.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>
#include <sstream>

#include "support/process.hpp"
#include "support/scratch.hpp"
#include "view/api.hpp"

namespace skein::test {
namespace {

using Names = std::set<std::string>;

Names first_cells(const std::string& text) {
  Names names;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) names.insert(line.substr(0, line.find('\t')));
  return names;
}

void expect_listed(const std::string& list, const Names& present) {
  const Names promised = first_cells(read_file(in_source("tests/compat/" + list)));
  for (const std::string& name : promised) EXPECT_TRUE(present.contains(name)) << "gone: " << name;
  for (const std::string& name : present)
    EXPECT_TRUE(promised.contains(name)) << "add to " << list << ": " << name;
}

Names offered_after(const Words& words) {
  return first_cells(run(Words{skein_path(), "complete"} + words).out);
}

void add_paths(const nlohmann::json& value, const std::string& path, Names& paths) {
  if (!value.is_structured()) return void(paths.insert(path));
  for (const auto& [key, member] : value.items())
    add_paths(member, path + (value.is_array() ? "[]" : "." + key), paths);
}

std::string whole_trace() {
  return in_source("tests/compat/release-1/whole.skein");
}

TEST(Interface, ExportedSymbols) {
  if (is_sanitized()) GTEST_SKIP() << "a sanitizer adds its own";
  Names present;
  for (const char* library : {"lib/libskein.so.1", "lib/libskein-io.so.1"}) {
    const auto listed =
        run({"nm", "-D", "--defined-only", "--format=just-symbols", in_build(library)});
    EXPECT_EQ(listed.err, "");
    present.merge(first_cells(listed.out));
  }
  expect_listed("symbols.txt", present);
}

TEST(Interface, CommandsOptionsAndTheirWords) {
  Names present;
  for (const std::string& command : offered_after({""})) {
    for (const std::string& option : offered_after({command, "--"})) {
      const std::string start = (command + " ").append(option);
      present.insert(start);
      for (const std::string& word : offered_after({command, option, ""})) {
        if (!word.starts_with(':')) present.insert((start + " ").append(word));
      }
    }
  }
  expect_listed("options.txt", present);
}

TEST(Interface, MembersOfJson) {
  const std::string trace = whole_trace();
  Names present;
  for (const auto& [name, words] :
       std::map<std::string, Words>{{"report ", {"report", trace}},
                                    {"request ", {"report", trace, "--request", "planted"}},
                                    {"diff ", {"diff", "--base", trace, "--new", trace}}}) {
    add_paths(nlohmann::json::parse(run(Words{skein_path()} + words + Words{"--json"}).out), name,
              present);
  }
  expect_listed("json.txt", present);
}

TEST(Interface, RoutesOfTheViewer) {
  const std::vector<std::string> routes = view::question_names();
  expect_listed("routes.txt", {routes.begin(), routes.end()});
}

}  // namespace
}  // namespace skein::test
