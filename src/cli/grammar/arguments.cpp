#include "cli/grammar/arguments.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/grammar/completion.hpp"
#include "cli/grammar/manual.hpp"
#include "cli/grammar/reading.hpp"
#include "cli/grammar/recording.hpp"

namespace skein::cli {
namespace {

template <class ReadingCommand>
ReadingCommand complete(ReadingCommand command, const std::vector<std::string>& after_dashes) {
  std::vector<std::string>& paths = command.reading.paths;
  paths.insert(paths.end(), after_dashes.begin(), after_dashes.end());
  if (paths.empty()) throw Error("no trace was named", "name one, such as trace.skein");
  return command;
}

// The parser, and the commands that it fills in.
struct Grammar {
  explicit Grammar(bool for_python) : is_for_python(for_python) {
    root.set_version_flag("--version", "skein " SKEIN_VERSION);
    root.require_subcommand(0, 1);
    root.get_formatter()->column_width(28);
    define(root, record);
    define(root, report);
    define(root, query);
    define(root, diff);
    define(root, view);
    define(root, convert);
    define(root, control);
    define(root, doctor);
    if (is_for_python) define(root, arrow);
    root.footer(
        "Each command has its own --help, and `man skein` has them all.\n\n"
        "Examples:\n"
        "  skein record -- ./program\n"
        "  skein report trace.skein\n"
        "  skein view pytorch_trace.json.gz");
  }

  [[nodiscard]] Command chosen(const std::vector<std::string>& after_dashes,
                               bool has_dashes) const {
    if (is_for_python) return complete(arrow, after_dashes);
    if (root.got_subcommand("record"))
      return complete(record, root.get_subcommand("record")->remaining(), after_dashes, has_dashes);
    if (root.got_subcommand("report")) return complete(report, after_dashes);
    if (root.got_subcommand("sql")) return complete(query, after_dashes);
    if (root.got_subcommand("diff")) return diff;
    if (root.got_subcommand("view")) return complete(view, after_dashes);
    if (root.got_subcommand("export")) return complete(convert, after_dashes);
    if (root.got_subcommand("doctor")) return doctor;
    if (!root.got_subcommand("ctl")) throw Error("no command was given", "see `skein --help`");
    if (control.sampling && root.get_subcommand("ctl")->count("RULE") == 0)
      throw Error("requests needs a rule", "write, say, `requests rate=10` or `requests default`");
    return control;
  }

  CLI::App root{"Skein, a tracing profiler for programs that use CPUs and GPUs.", "skein"};
  RecordCommand record;
  ReportCommand report;
  SqlCommand query;
  DiffCommand diff;
  ViewCommand view;
  ExportCommand convert;
  ControlCommand control;
  DoctorCommand doctor;
  ArrowCommand arrow;
  bool is_for_python;
};

void check_command(const CLI::App& root, const std::string& word) {
  std::string names;
  for (const CLI::App* app : root.get_subcommands({})) {
    if (app->get_name() == word) return;
    names += (names.empty() ? "" : ", ") + app->get_name();
  }
  throw Error("there is no command " + in_quotes(word),
              "there are " + names + " (see `skein --help`)");
}

// The parser does not know that `record` takes a program.
std::string help_of(const CLI::App& root) {
  constexpr std::string_view usage = "skein record [OPTIONS]";
  std::string help = root.help();
  if (const size_t place = help.find(usage); place != std::string::npos)
    help.insert(place + usage.size(), " -- PROGRAM [ARGUMENT...]");
  return help;
}

}  // namespace

Command parse_arguments(std::vector<std::string> words) {
  // These four are for libskein, Python, the shells and the build, and have no help.
  const std::string first = words.empty() ? "" : words[0];
  if (first == "collect") return parse_collect(words);
  Grammar grammar(first == "arrow");
  CLI::App& root = grammar.root;
  if (first == "complete") return PrintCommand{completions(root, std::span(words).subspan(1))};
  if (first == "manual") return PrintCommand{manual_page(root)};
  if (first == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (!words.empty() && !words[0].starts_with('-')) check_command(root, words[0]);

  // CLI11 would look inside these words, and split one such as [a,b].
  const auto dashes = std::find(words.begin(), words.end(), "--");
  const bool has_dashes = dashes != words.end();
  const std::vector<std::string> after_dashes(has_dashes ? dashes + 1 : dashes, words.end());
  words.erase(dashes, words.end());
  std::reverse(words.begin(), words.end());
  try {
    root.parse(words);
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{help_of(root)};
  } catch (const CLI::CallForVersion&) {
    return PrintCommand{root.version() + "\n"};
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = root.get_subcommands();
    throw Error(printable(error.what()),
                "see `skein " + (chosen.empty() ? "" : chosen[0]->get_name() + " ") + "--help`");
  }
  return grammar.chosen(after_dashes, has_dashes);
}

}  // namespace skein::cli
