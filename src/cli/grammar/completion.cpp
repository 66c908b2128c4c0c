#include "cli/grammar/completion.hpp"

#include <algorithm>
#include <map>

#include "capture/table/sources.hpp"
#include "formats/csv/table.hpp"
#include "formats/flame/weights.hpp"
#include "io/formats.hpp"
#include "questions/comparison/figures.hpp"
#include "questions/narrow.hpp"
#include "questions/sections.hpp"

namespace skein::cli {
namespace {

using Choices = std::vector<std::string_view>;

Choices choices_of(const std::string& option) {
  Choices formats;
  for (const Format& format : io::all_formats()) {
    if (format.create != nullptr) formats.push_back(format.name);
  }
  Choices weights;
  for (const flame::WeightInfo& weight : flame::weights) weights.push_back(weight.name);
  const auto all = [](const auto& names) { return Choices(names.begin(), names.end()); };
  std::map<std::string, Choices> choices = {
      {"--clock", {"counter", "system"}},
      {"--figure", all(questions::compared_figures)},
      {"--format", formats},
      {"--gpu-detail", {"operations", "submits"}},
      {"--require", sources::source_names()},
      {"--section", all(questions::section_names())},
      {"--sort", all(questions::figure_names)},
      {"--table", csv::table_names()},
      {"--weight", weights},
      {"--without", sources::source_names()},
      {"ACTION", {"pause", "resume", "snapshot", "stop", "requests"}}};
  return choices[option];
}

std::string offer(std::string_view typed, std::string_view word, std::string_view meaning = "") {
  return word.starts_with(typed) ? std::string(word).append("\t").append(meaning) + "\n" : "";
}

std::string offer_values(const CLI::Option& option, const std::string& typed) {
  const std::string type = option.get_type_name();
  if (type.starts_with("FILE") || type.starts_with("FOLDER") || type.starts_with("TRACE"))
    return ":files\n";
  const std::string earlier = typed.substr(0, typed.find_last_of(",=") + 1);
  std::string lines;
  for (const std::string_view choice : choices_of(option.get_name()))
    lines += offer(typed, earlier + std::string(choice));
  return lines;
}

std::string offer_options(const CLI::App& app, const std::string& typed) {
  if (const size_t sign = typed.find('='); sign != std::string::npos) {
    const CLI::Option* option = app.get_option_no_throw(typed.substr(0, sign));
    return option != nullptr ? offer_values(*option, typed) : "";
  }
  std::string lines;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames())
      lines += offer(typed, "--" + name, option->get_description());
  }
  return lines;
}

std::string complete_in(const CLI::App& app, std::span<const std::string> words) {
  const bool runs_program = app.get_name() == "record";
  const CLI::Option* awaiting = nullptr;  // a value
  size_t positionals = 0;
  for (size_t i = 1; i + 1 < words.size(); ++i) {
    if (words[i] == "--")
      return runs_program ? ":command " + std::to_string(i + 2) + "\n" : ":files\n";
    // Bash makes a word of the sign in --option=value.
    if (words[i] == "=" || std::exchange(awaiting, nullptr) != nullptr) continue;
    if (words[i].starts_with('-')) {
      const CLI::Option* option = app.get_option_no_throw(words[i]);
      if (option != nullptr && option->get_expected_min() > 0) awaiting = option;
    } else if (runs_program) {
      return ":command " + std::to_string(i + 1) + "\n";
    } else {
      ++positionals;
    }
  }
  const std::string& typed = words.back();
  if (awaiting != nullptr) return offer_values(*awaiting, typed == "=" ? "" : typed);
  if (typed.starts_with('-')) return offer_options(app, typed);
  if (runs_program) return ":command " + std::to_string(words.size()) + "\n";
  const CLI::Option* action = app.get_option_no_throw("ACTION");
  return action != nullptr && positionals == 1 ? offer_values(*action, typed) : ":files\n";
}

}  // namespace

std::string completions(const CLI::App& root, std::span<const std::string> words) {
  if (words.empty()) return "";
  if (words.size() == 1 && words[0].starts_with('-')) return offer_options(root, words[0]);
  std::string lines;
  for (const CLI::App* app : root.get_subcommands({})) {
    if (words.size() == 1) {
      lines += offer(words[0], app->get_name(), app->get_description());
    } else if (app->get_name() == words[0]) {
      return complete_in(*app, words);
    }
  }
  return lines;
}

}  // namespace skein::cli
