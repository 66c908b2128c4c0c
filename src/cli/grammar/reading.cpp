#include "cli/grammar/reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "cli/grammar/values.hpp"
#include "formats/flame/weights.hpp"
#include "io/formats.hpp"
#include "questions/sections.hpp"

namespace skein::cli {
namespace {

void add_rows(CLI::App& app, std::optional<size_t>& rows) {
  app.add_option("--rows", rows, "Rows in each table; 0 for all (default 20)")
      ->type_name("N")
      ->check(CLI::Range(0, INT_MAX).description(""));
}

void add_name(CLI::App& app, std::optional<std::string>& name) {
  add_parsed(app, "--name", "PATTERN",
             "Only rows whose name has this in it, or matches one with * or ?",
             [&](const std::string& pattern) { name = pattern; });
}

CLI::Option* add_weight(CLI::App& app, auto& weight) {
  return add_parsed(
      app, "--weight", "WHAT", "Of a flame graph: " + std::string(flame::weight_names),
      [&](const std::string& name) {
        const auto* found = std::ranges::find(flame::weights, name, &flame::WeightInfo::name);
        if (found == flame::weights.end())
          throw Error(in_quotes(name) + " is not a weight",
                      "--weight takes " + std::string(flame::weight_names));
        weight = static_cast<FlameWeight>(found - flame::weights.begin());
      });
}

CLI::Option* add_force(CLI::App& app, bool& force) {
  return app.add_flag("--force", force, "Replace that file even if it is no trace or export");
}

void refuse_options_of_other_formats(const CLI::App& app, const ExportCommand& command) {
  const std::span<const Format> formats = io::all_formats();
  const auto chosen = std::ranges::find(
      formats, io::format_to_write(command.output, command.format), &Format::name);
  if (chosen == formats.end()) return;  // which is an error of its own
  for (const Format& other : formats) {
    for (const std::string& option : other.options) {
      if (app.count(option) == 0 || std::ranges::count(chosen->options, option) > 0) continue;
      throw Error(fmt::format("{} does not apply to the {} format", option, chosen->name),
                  fmt::format("leave it out, or write one such as {}", other.name));
    }
  }
}

void add_selection(CLI::App& app, Reading& reading) {
  add_time(app, "--from", reading.selection.from,
           "Leave out what is earlier, counted from the start", duration_of);
  add_time(app, "--to", reading.selection.to, "Leave out what is later");
  add_parsed(app, "--within", "NAME", "Only zones of this name, and the GPU work they launched",
             [&](const std::string& name) { reading.selection.within = name; });
  add_parsed(app, "--process", "PID|NAME", "Only the events of that process",
             [&](const std::string& process) { reading.selection.process = process; });
  app.add_option_function<int64_t>(
         "--rank", [&](int64_t rank) { reading.selection.rank = rank; },
         "Only the events of that rank")
      ->type_name("N");
  app.add_flag("--strict", reading.strict, "Exit with 1 if anything is missing or wrong");
  app.add_flag_callback(
      "--no-cache", [&] { reading.uses_cache = false; }, "Neither use nor keep a stored index");
}

void add_reading(CLI::App& app, Reading& reading) {
  app.add_option("TRACE", reading.paths, "The trace; several are merged")->type_name("");
  add_selection(app, reading);
}

}  // namespace

void define(CLI::App& root, ReportCommand& command) {
  CLI::App& app = *root.add_subcommand("report", "Tell where time and memory went");
  app.add_flag("--json", command.json, "All figures, for scripts");
  add_rows(app, command.rows);
  add_parsed(app, "--section", "NAME,...", "Only these of: " + list_of(questions::section_names()),
             [&](const std::string& list) {
               std::istringstream words(list);
               for (std::string word; std::getline(words, word, ',');)
                 command.sections.emplace(questions::section_names()[index_among(
                     questions::section_names(), "--section", word)]);
             })
      ->trigger_on_parse();
  add_name(app, command.name);
  add_parsed(app, "--sort", "FIGURE", "Zones and GPU work by: " + list_of(questions::figure_names),
             [&](const std::string& word) {
               command.order = static_cast<questions::Figure>(
                   index_among(questions::figure_names, "--sort", word));
             });
  add_parsed(app, "--step", "NAME", "Take the zones of this name for frames or steps",
             [&](const std::string& name) { command.options.step_zone = name; });
  app.add_flag("--hta", command.options.follows_hta,
               "Count GPU work as Holistic Trace Analysis does");
  add_parsed(app, "--request", "ID", "Explain one request, by its id or the caller's",
             [&](const std::string& id) { command.request = id; });
  add_reading(app, command.reading);
  app.footer(
      "Examples:\n"
      "  skein report trace.skein\n"
      "  skein report trace.rank*.skein --section diagnosis,ranks\n"
      "  skein report server.skein --request 1041\n"
      "  skein report trace.skein --json | jq '.zones[0]'");
}

void define(CLI::App& root, SqlCommand& command) {
  CLI::App& app = *root.add_subcommand("sql", "Query a trace with SQL");
  add_parsed(app, "-q,--query", "QUERY", "Without it, queries are read from standard input",
             [&](const std::string& query) { command.query = query; });
  CLI::Option* csv = app.add_flag("--csv", command.csv, "Print CSV");
  app.add_flag("--json", command.json, "Print JSON")->excludes(csv);
  add_reading(app, command.reading);
  app.footer(
      "Examples:\n"
      "  skein sql trace.skein -q .tables\n"
      "  skein sql trace.skein -q 'select name, sum(self_ns) from zones group by 1 order by 2 "
      "desc'");
}

void define(CLI::App& root, ArrowCommand& command) {
  CLI::App& app = *root.add_subcommand("arrow", "Print columns for the Python package");
  add_parsed(app, "--query", "QUERY", "", [&](const std::string& query) { command.query = query; });
  app.add_option("--table", command.table);
  app.add_option("--column", command.columns)->allow_extra_args(false);
  app.add_flag_callback("--no-rows", [&] { command.wants_rows = false; });
  add_reading(app, command.reading);
}

void define(CLI::App& root, DiffCommand& command) {
  CLI::App& app = *root.add_subcommand("diff", "Tell what changed between two sets of runs");
  app.add_option("--base", command.base, "The runs before; each trace is one")
      ->type_name("TRACE")
      ->required();
  app.add_option("--new", command.now, "The runs after")->type_name("TRACE")->required();
  add_parsed(app, "--fail-over", "PERCENT",
             "Exit with 1 if a figure rose by more, and beyond the noise", [&](std::string text) {
               if (text.ends_with('%')) text.pop_back();
               const double percent = parse_number<double>(text).value_or(-1);
               if (!std::isfinite(percent) || percent < 0)
                 throw Error(in_quotes(text) + " is not a percentage",
                             "give --fail-over one like 5");
               command.options.fail_over = percent;
             });
  add_parsed(
      app, "--figure", "NAME", "What to compare: " + list_of(questions::compared_figures),
      [&](const std::string& word) {
        command.options.figure =
            questions::compared_figures[index_among(questions::compared_figures, "--figure", word)];
      });
  add_name(app, command.options.name);
  add_rows(app, command.rows);
  CLI::Option* json = app.add_flag("--json", command.json, "All figures, for scripts");
  app.add_flag("--markdown", command.markdown, "For a pull request")->excludes(json);
  app.add_option("--flame", command.flame, "Also draw a differential flame graph")
      ->type_name("FILE.svg");
  add_weight(app, command.weight)->needs("--flame");
  add_force(app, command.force)->needs("--flame");
  add_selection(app, command.reading);
  app.footer(
      "Examples:\n"
      "  skein diff --base main-*.skein --new branch-*.skein --fail-over 5\n"
      "  skein diff --base a.skein --new b.skein --figure p99 --flame change.svg");
}

void define(CLI::App& root, ViewCommand& command) {
  CLI::App& app = *root.add_subcommand("view", "Show a trace in the browser, whatever its size");
  app.add_option("--port", command.port, "Listen on this one (default: any that is free)")
      ->type_name("N")
      ->check(CLI::Range(0, 65535).description(""));
  app.add_flag_callback(
      "--no-open", [&] { command.opens_browser = false; }, "Only print the address");
  app.add_option("--base", command.base, "An earlier run, for flame graphs of the difference")
      ->type_name("FILE");
  add_time(app, "--sql-time", command.sql_time, "The limit for a query (default 30s)");
  add_reading(app, command.reading);
  app.footer(
      "Examples:\n"
      "  skein view trace.skein\n"
      "  skein view new.skein --base old.skein\n"
      "  skein view trace.json.gz --port 8400 --no-open    # for ssh -L 8400:127.0.0.1:8400");
}

void define(CLI::App& root, ExportCommand& command) {
  CLI::App& app = *root.add_subcommand("export", "Write a trace in another format");
  app.add_option("-o,--output", command.output, "The file to write; - for standard output")
      ->type_name("FILE")
      ->required();
  add_force(app, command.force);
  app.add_option("--format", command.format,
                 "Instead of going by the ending: " + io::writable_formats())
      ->type_name("NAME");
  app.add_flag_callback(
      "--no-flows", [&] { command.options.flows = false; },
      "Leave out the arrows of launches and links");
  add_weight(app, command.options.weight);
  app.add_option("--table", command.options.table,
                 "Of CSV: events (default), zones, gpu_ops and others")
      ->type_name("NAME");
  add_size(app, "--packet-size", command.options.packet_size, "Of CTF (default 64K)",
           {"128", "16M"});
  app.callback([&] { refuse_options_of_other_formats(app, command); });
  add_reading(app, command.reading);
  app.footer(
      "Examples:\n"
      "  skein export trace.skein -o trace.pftrace    # for ui.perfetto.dev\n"
      "  skein export trace.skein -o trace.db         # for AMD's rocpd and Optiq\n"
      "  skein export trace.skein -o report.html      # to attach to a ticket\n"
      "  skein export trace.skein -o gpu.svg --weight kernels\n"
      "  skein export trace.skein -o folder --format ctf");
}

}  // namespace skein::cli
