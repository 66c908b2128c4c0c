// The pages that are made from declarations, and what those must cover.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <regex>
#include <set>

#include "model/finding_kinds.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"
#include "tables/tables.hpp"

namespace skein::test {
namespace {

// A page's introduction is written by hand, and all from its first section on is made.
void expect_sections(const std::string& page, const std::string& sections) {
  const std::string present = read_file(in_source("docs/reference/" + page));
  const std::string wanted = present.substr(0, present.find("\n## ")) + sections;
  if (present == wanted) return;
  write_file(in_build(page), wanted);
  ADD_FAILURE() << "the page is out of date; run: cp " << in_build(page) << " docs/reference/";
}

TEST(Reference, OfTablesIsCurrent) {
  constexpr std::array types = {"integer", "text", "number", "any"};
  std::string sections;
  for (const tables::Table& table : tables::all_tables()) {
    sections += fmt::format("\n## {}\n\n{}\n\n| Column | Type | Meaning |\n|---|---|---|\n",
                            table.name, table.description);
    for (const tables::Column& column : table.columns) {
      sections += fmt::format("| `{}` | {} | {} |\n", column.name,
                              types.at(static_cast<size_t>(column.type)), column.description);
    }
  }
  expect_sections("tables.md", sections);
}

TEST(Reference, OfFindingsIsCurrent) {
  const auto marked_up = [](std::string_view text) {
    return std::regex_replace(std::string(text), std::regex("--[a-z-]+|skein (doctor|export)"),
                              "`$&`");
  };
  std::string sections;
  for (const FindingTopic& topic : finding_topics()) {
    sections += fmt::format(
        "\n## {}\n\n| Kind | Severity | Meaning | Remedy |\n|---|---|---|---|\n", topic.title);
    for (const FindingKind& kind : topic.kinds) {
      EXPECT_TRUE(kind.severity == Severity::note || !kind.remedy.empty()) << kind.name;
      sections += fmt::format("| `{}` | {} | {} | {} |\n", kind.name, name_of(kind.severity),
                              marked_up(kind.meaning), marked_up(kind.remedy));
    }
  }
  expect_sections("findings.md", sections);
}

// As GitHub makes them of headings.
std::set<std::string> anchors_in(const std::string& page) {
  std::set<std::string> anchors;
  std::istringstream lines(read_file(page));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') anchor += '-';
      if (c == '_' || std::isalnum(c) != 0) anchor += static_cast<char>(std::tolower(c));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

TEST(Reference, EveryLinkInTheManualLeadsSomewhere) {
  const Outcome found =
      run({"grep", "-roP", "--include=*.md", R"(\]\(\K[^): ]+(?=\)))", in_source("docs"),
           in_source("README.md"), in_source("CONTRIBUTING.md"), in_source("CHANGELOG.md")});
  EXPECT_GT(std::ranges::count(found.out, '\n'), 100);
  std::istringstream lines(found.out);
  for (std::string line; std::getline(lines, line);) {
    const std::filesystem::path page = line.substr(0, line.rfind(':'));
    const std::string link = line.substr(line.rfind(':') + 1);
    const std::string file = link.substr(0, link.find('#'));
    const std::string target = file.empty() ? page : page.parent_path() / file;
    ASSERT_TRUE(std::filesystem::exists(target)) << line;
    EXPECT_TRUE(file == link || anchors_in(target).contains(link.substr(file.size() + 1))) << line;
  }
}

std::set<std::string> texts_in_source(const std::string& after) {
  const Outcome found = run({"grep", "-rhoPz", "--exclude=finding_kinds.cpp",
                             after + R"re(\s*"\K[a-z_]+(?="))re", in_source("src")});
  std::set<std::string> texts;
  std::istringstream all(found.out);
  for (std::string text; std::getline(all, text, '\0');) texts.insert(text);
  return texts;
}

TEST(Reference, ListsTheFindingsThatTheSourceMakesAndNoOthers) {
  const std::set<std::string> made =
      texts_in_source(R"((indings_?(\(\))?(\.|->)(add|derive|push_back)|source_finding)\(\s*\{?)");
  EXPECT_GT(made.size(), 50);
  for (const std::string& kind : made) EXPECT_EQ(finding_kind(kind).name, kind);
  const std::set<std::string> mentioned = texts_in_source("");
  for (const FindingTopic& topic : finding_topics()) {
    for (const FindingKind& kind : topic.kinds)
      EXPECT_TRUE(mentioned.contains(std::string(kind.name))) << kind.name;
  }
}

}  // namespace
}  // namespace skein::test
