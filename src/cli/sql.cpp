#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/reading.hpp"
#include "cli/results.hpp"
#include "cli/terminal.hpp"

namespace skein::cli {
namespace {

std::atomic<sql::Database*> to_interrupt;
std::atomic<bool> was_interrupted;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n;") + 1);
}

void describe(std::string_view name) {
  const tables::Table* table = tables::find_table(name);
  if (table == nullptr) throw Error("there is no table " + in_quotes(name), ".tables lists them");
  const auto without_links = [](std::string_view text) {
    return std::regex_replace(std::string(text), std::regex(R"(\[(.*?)\]\(.*?\))"), "$1");
  };
  print_result(fmt::format("{}\n", without_links(table->description)));
  for (const tables::Column& column : table->columns)
    print_result(fmt::format("  {:16} {}\n", column.name, without_links(column.description)));
}

// False if it is SQL.
bool ran_as_command(std::string_view query) {
  const std::string_view text = trimmed(query);
  if (!text.starts_with('.')) return false;
  if (text.starts_with(".tables ")) {
    describe(trimmed(text.substr(8)));
  } else if (text == ".tables" || text == ".schema") {
    for (const tables::Table& table : tables::all_tables())
      print_result(fmt::format("{} {}\n", table.name, sql::declaration_of(table)));
  } else {
    throw Error("there is no command " + in_quotes(text), "there are .tables and .quit");
  }
  return true;
}

class Shell {
 public:
  Shell(const SqlCommand& command, const index::Derived& derived)
      : database_(derived, [this](double done) { show_progress(done); }) {
    const Print print = [this](std::string_view text) {
      bar_.reset();
      // A file or a pipe gets names as they are.
      print_result(isatty(STDOUT_FILENO) != 0 ? printable_lines(text) : text);
    };
    constexpr size_t whole_names = 1 << 20;
    const size_t width = isatty(STDOUT_FILENO) != 0 ? width_of(STDOUT_FILENO) : whole_names;
    result_ = command.csv ? sql::csv_result(print) : table_result(print, width);
    if (command.json) result_ = json_result(print);
  }

  void run(const std::string& query) {
    if (ran_as_command(query)) return;
    database_.run(query, *result_);
    bar_.reset();
  }

  // From a terminal a mistake is only told. From a script it is the end.
  void read_queries(bool is_typed) {
    if (is_typed) {
      print_note(
          "End each query with a semicolon. .tables lists the tables, and .quit or Ctrl-D "
          "leaves.\n");
      to_interrupt = &database_;
      std::signal(SIGINT, [](int /*number*/) {
        was_interrupted = true;
        to_interrupt.load()->interrupt();
      });
    }
    std::string query;
    for (std::string line;;) {
      if (is_typed) print_note(query.empty() ? "skein> " : "  ...> ");
      if (!std::getline(std::cin, line)) break;
      if (was_interrupted.exchange(false)) query.clear();
      if (query.empty() && (trimmed(line) == ".quit" || trimmed(line) == ".exit")) break;
      if (query.empty() && trimmed(line).starts_with("--")) continue;
      query += line + "\n";
      if (trimmed(query).empty()) query.clear();
      if (query.starts_with('.') || sql::is_complete(query))
        run(std::exchange(query, {}), is_typed);
    }
    run(query, is_typed);
    if (is_typed) std::signal(SIGINT, SIG_DFL);
  }

 private:
  void run(const std::string& query, bool goes_on) {
    try {
      run(query);
    } catch (const Error& error) {
      bar_.reset();
      if (!goes_on) throw;
      print_note(std::string("skein: ") + error.what() + "\n");
    }
  }

  void show_progress(double done) {
    if (!bar_) bar_.emplace("Reading");
    bar_->update(done);
  }

  std::optional<ProgressBar> bar_;
  sql::Database database_;
  std::unique_ptr<sql::Result> result_;
};

}  // namespace

int run(const SqlCommand& command) {
  const Reading& reading = command.reading;
  if (!command.query && std::ranges::count(reading.paths, "-") > 0)
    throw Error("the trace and the queries cannot both be standard input",
                "give the query with -q");
  index::Index index(subject_of(reading), progress_bars());
  // The tables are the same for every trace, so listing them needs no index.
  if (command.query && !reading.strict && trimmed(*command.query).starts_with('.')) {
    index.open();
    ran_as_command(*command.query);
    return 0;
  }
  const std::vector<Finding>& findings = index.derived().findings().all();
  print_worrying(findings);

  Shell shell(command, index.derived());
  command.query ? shell.run(*command.query) : shell.read_queries(isatty(STDIN_FILENO) != 0);
  return exit_status_for(reading, findings);
}

}  // namespace skein::cli
