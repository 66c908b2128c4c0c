#include "python_frames/support.hpp"

#include <filesystem>

namespace skein::test {
namespace {

std::string python_of(const std::string& version) {
  const char* prefix = std::getenv("SKEIN_PYTHONS");
  if (version == "system") return "/usr/bin/python3";
  return prefix == nullptr ? "" : prefix + version + "/bin/python";
}

// The oldest and the newest are required; `scripts/test-pythons` installs the others.
Words versions() {
  Words all = {"system", "3.10", "3.14"};
  if (std::getenv("SKEIN_ALL_PYTHONS") != nullptr) all.insert(all.end(), {"3.11", "3.12", "3.13"});
  return all;
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Python, EachPython, testing::ValuesIn(versions()));

void EachPython::SetUp() {
  REQUIRE_TOOL(std::filesystem::exists(python_of(GetParam())), "Python " + GetParam());
  REQUIRE_PERF_EVENTS_IF(true);
}

Words EachPython::command_for(const Words& script_and_arguments) {
  Words command = Words{python_of(GetParam()), "-B"} + script_and_arguments;
  command[2] = script_path(command[2]);
  return command;
}

void EachPython::record(const Words& script_and_arguments, bool has_perf_events,
                        const Words& options) {
  outcome = run(as_ordinary_user(has_perf_events) +
                recording(path, command_for(script_and_arguments), options));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

Counts EachPython::stacks(const std::string& value, const std::string& source) const {
  Counts sums;
  for (const std::string& row : ask(R"(
      with named as (
        select stack_id, depth, language, iif(language = 'python', function || ':' || coalesce(line, ''),
                                              coalesce('[' || module || ']', function)) as name
        from stacks),
      marked as (select *, name is lag(name) over (partition by stack_id order by depth) as repeats
                 from named),
      texts as (select stack_id, group_concat(name, ' < ') as text
                from (select * from marked where language = 'python' or not repeats
                      order by stack_id, depth)
                group by stack_id),
      sums as (select stack_id, sum()" +
                                    value + ") as amount from " + source + R"( group by stack_id)
      select amount, text from texts join sums using (stack_id))")) {
    sums[row.substr(row.find('|') + 1)] += std::stoull(row);
  }
  return sums;
}

std::string script_path(const std::string& name) {
  return in_source("tests/python_frames/programs/" + name);
}

std::string at(const std::string& function, const std::string& script, std::string_view text) {
  const std::string source = read_file(script_path(script));
  EXPECT_THAT(source, testing::HasSubstr(text));
  return function + ":" +
         std::to_string(1 + std::ranges::count(source.substr(0, source.find(text)), '\n'));
}

double sum_of(const Counts& stacks, const testing::Matcher<const std::string&>& matcher) {
  double sum = 0;
  for (const auto& [stack, amount] : stacks)
    sum += matcher.Matches(stack) ? static_cast<double>(amount) : 0;
  return sum;
}

}  // namespace skein::test
