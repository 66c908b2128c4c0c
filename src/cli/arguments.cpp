// The only file that includes CLI11, which is slow to compile.
#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/sampling_rule.hpp"
#include "collector/rank_path.hpp"
#include "collector/sources.hpp"
#include "formats/flame/weights.hpp"
#include "io/formats.hpp"
#include "live/layout.hpp"
#include "render/page.hpp"

namespace skein::cli {
namespace {

Nanos duration_of(const std::string& option, const std::string& text) {
  if (const std::optional<Nanos> duration = parse_duration(text)) return *duration;
  throw Error(in_quotes(text) + " is not a duration", "give " + option + " one like 250ms or 1.5s");
}

Nanos positive_duration_of(const std::string& option, const std::string& text) {
  if (const Nanos duration = duration_of(option, text); duration > 0) return duration;
  throw Error(option + " cannot be zero", "give a duration like 250ms or 1.5s");
}

collector::SlowZone slow_zone_of(const std::string& rule) {
  const size_t equals = rule.rfind('=');
  if (equals == std::string::npos) {
    throw Error(in_quotes(rule) + " names no time", "write --slow-zone NAME=TIME, as in draw=20ms");
  }
  return {rule.substr(0, equals), duration_of("--slow-zone", rule.substr(equals + 1))};
}

collector::SlowZone slow_request_of(const std::string& rule) {
  const size_t time = rule.rfind('=') + 1;  // 0 if there is no model
  return {rule.substr(0, time == 0 ? 0 : time - 1),
          duration_of("--slow-request", rule.substr(time))};
}

CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& type,
                        const std::string& help,
                        const std::function<void(const std::string&)>& take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(type);
}

CLI::Option* add_time(CLI::App& app, const std::string& name, auto& target, const std::string& help,
                      Nanos (*parse)(const std::string&,
                                     const std::string&) = positive_duration_of) {
  return add_parsed(app, name, "TIME", help, [name, parse, &target](const std::string& text) {
    target = parse(name, text);
  });
}

CLI::Option* add_size(CLI::App& app, const std::string& name, uint64_t& target,
                      const std::string& help, int64_t least_kib = 16) {
  return add_parsed(app, name, "SIZE", help, [name, least_kib, &target](const std::string& text) {
    const std::optional<int64_t> size = parse_size(text);
    if (!size || *size < least_kib << 10) {
      throw Error(in_quotes(text) + " is not a size of at least " + std::to_string(least_kib) + "K",
                  "give " + name + (least_kib < 16 ? " one like 32K" : " one like 64M or 2G"));
    }
    target = *size;
  });
}

void add_sources(CLI::App& app, const std::string& name, std::set<live::SourceId>& target,
                 const std::string& help) {
  add_parsed(app, name, "SOURCE,...", help, [&target](const std::string& list) {
    std::istringstream words(list);
    for (std::string word; std::getline(words, word, ',');) {
      target.insert(collector::source_named(word));
    }
  })->trigger_on_parse();
}

void add_source_options(CLI::App& app, collector::Options& options) {
  app.option_defaults()->group("Sources: vulkan, opencl, cuda, rocm, nvtx, roctx");
  add_sources(app, "--require", options.required_sources, "Fail if one of these gives nothing");
  add_sources(app, "--without", options.disabled_sources, "Keep these out of the program");
  add_parsed(app, "--gpu-detail", "LEVEL",
             "Of Vulkan: operations (default), or submits, which costs less",
             [&](const std::string& level) {
               if (level != "operations" && level != "submits") {
                 throw Error(in_quotes(level) + " is not a level of detail",
                             "--gpu-detail takes operations or submits");
               }
               options.submits_only = level == "submits";
             });
}

// They must be in place before the program starts, so only `record` has them.
void add_heap_and_samples(CLI::App& app, collector::Options& options) {
  app.option_defaults()->group("Memory and CPU");
  app.add_flag("--heap", options.heap, "Every malloc and new, with its call stack");
  add_size(app, "--heap-sample", options.heap_sample, "The same for one block in so many bytes", 1)
      ->each([&](const std::string& /*text*/) { options.heap = true; });
  const auto turn_on = [&](const std::string& /*text*/) { options.sample = true; };
  app.add_flag("--sample", options.sample, "CPU samples with call stacks, and time off the CPU");
  app.add_option("--sample-rate", options.samples.rate,
                 "Samples a second of CPU time (default 997)")
      ->type_name("N")
      ->check(CLI::Range(1, 10'000).description(""))
      ->each(turn_on);
  add_size(app, "--sample-stack", options.samples.stack_size,
           "How much stack each looks at (default 16K, at most 63K)", 1)
      ->each(turn_on);
}

void add_session_options(CLI::App& app, collector::Options& options) {
  app.add_option("-o,--output", options.output, "The trace to write (default trace.skein)")
      ->type_name("FILE");

  app.option_defaults()->group("What to keep");
  add_time(app, "--delay", options.delay, "Start recording after this", duration_of);
  CLI::Option* duration = add_time(app, "--duration", options.duration, "Record for this long");
  add_time(app, "--period", options.period, "Record again this often")->needs(duration);
  app.add_flag("--paused", options.start_paused,
               "Wait for `skein ctl FILE resume` or skein_resume()");
  add_parsed(app, "--categories", "LIST", "Only these, as in io,render*; -NAME leaves one out",
             [&](std::string list) {
               std::erase(list, ' ');
               if (list.size() >= sizeof live::Header::categories) {
                 throw Error("--categories is longer than 2,047 bytes",
                             "use patterns such as render*");
               }
               options.categories = list;
             });
  add_parsed(app, "--requests", "RULE", "Which to trace, as in rate=100 or model=bert,count=50",
             [&](const std::string& rule) { options.sampling.push_back(sampling_rule_of(rule)); })
      ->trigger_on_parse();
  add_size(app, "--max-size", options.max_size, "Count further events instead of storing them");

  app.option_defaults()->group("Memory and CPU");
  app.add_flag("--stacks", options.pool_stacks, "Call stacks for the blocks of pools and GPUs");
  add_parsed(app, "--debug-folder", "FOLDER", "Look for separate debug files here too",
             [&](const std::string& folder) {
               if (std::error_code unused; !std::filesystem::is_directory(folder, unused))
                 throw Error(in_quotes(folder) + " is not a folder",
                             "give --debug-folder one that holds debug files");
               options.debug_folders.push_back(folder);
             })
      ->trigger_on_parse();

  add_source_options(app, options);

  app.option_defaults()->group("Flight recorder");
  add_time(app, "--last", options.last, "Keep only the most recent stretch");
  add_parsed(app, "--slow-zone", "NAME=TIME", "Write a snapshot when that zone takes longer",
             [&](const std::string& rule) { options.slow_zones.push_back(slow_zone_of(rule)); })
      ->trigger_on_parse();
  add_parsed(
      app, "--slow-request", "[MODEL=]TIME", "Write a snapshot when a request takes longer",
      [&](const std::string& rule) { options.slow_requests.push_back(slow_request_of(rule)); })
      ->trigger_on_parse();
  add_time(app, "--slow-frame", options.slow_frame, "Write a snapshot when a frame takes longer");
  app.add_option("--max-snapshots", options.max_snapshots, "Keep the latest N (default 20)")
      ->type_name("N")
      ->check(CLI::Range(1, INT_MAX).description(""));

  app.option_defaults()->group("Buffers");
  add_size(app, "--buffer-size", options.buffer_size, "Shared by all threads (default 16M)");
  app.add_flag("--drop", options.drop_when_full,
               "When they are full, drop events instead of waiting");
  app.add_option("--live-folder", options.live_folder, "Keep them here, not beside the trace")
      ->type_name("FOLDER");
  add_parsed(app, "--clock", "counter|system",
             "What threads read (default: the cycle counter, if it is sound)",
             [&](const std::string& name) {
               if (name != "counter" && name != "system") {
                 throw Error(in_quotes(name) + " is not a clock",
                             "--clock takes counter or system");
               }
               options.system_clock = name == "system";
             });
}

std::string list_of(std::span<const std::string_view> words) {
  std::string list;
  for (const std::string_view word : words) list.append(list.empty() ? "" : ", ").append(word);
  return list;
}

size_t index_among(std::span<const std::string_view> words, const std::string& option,
                   const std::string& word) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end())
    throw Error(option + " has no " + in_quotes(word), "it takes " + list_of(words));
  return found - words.begin();
}

void add_rows(CLI::App& app, size_t& rows) {
  app.add_option("--rows", rows, "Rows in each table; 0 for all (default 20)")
      ->type_name("N")
      ->check(CLI::Range(0, INT_MAX).description(""));
}

void add_name(CLI::App& app, std::optional<std::string>& name) {
  add_parsed(app, "--name", "PATTERN",
             "Only rows whose name has this in it, or matches one with * or ?",
             [&](const std::string& pattern) { name = pattern; });
}

void add_weight(CLI::App& app, auto& weight) {
  add_parsed(app, "--weight", "WHAT", "Of a flame graph: " + std::string(flame::weight_names),
             [&](const std::string& name) {
               const auto* found =
                   std::ranges::find(flame::weights, name, &flame::WeightInfo::name);
               if (found == flame::weights.end())
                 throw Error(in_quotes(name) + " is not a weight",
                             "--weight takes " + std::string(flame::weight_names));
               weight = static_cast<FlameWeight>(found - flame::weights.begin());
             });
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
}

void add_reading(CLI::App& app, Reading& reading) {
  app.add_option("TRACE", reading.paths, "The trace; several are merged")->type_name("");
  add_selection(app, reading);
}

CLI::App& define_record(CLI::App& root, RecordCommand& command) {
  CLI::App& app = *root.add_subcommand("record", "Run a program and record its CPU and GPU work");
  app.add_flag_callback(
      "--no-wait", [&] { command.await_descendants = false; },
      "End with the program, even if processes that it started run on");
  add_heap_and_samples(app, command.options);
  app.option_defaults()->group("Options");
  add_session_options(app, command.options);
  // Whatever follows the program's name is the program's.
  app.prefix_command();
  app.footer(
      "The program and its arguments come last, after --.\n\n"
      "Examples:\n"
      "  skein record -- vkcube --c 100\n"
      "  skein record --sample --heap -- python3 job.py\n"
      "  skein record -o game.skein -- ./game --level 3");
  return app;
}

CLI::App& define_report(CLI::App& root, ReportCommand& command) {
  CLI::App& app = *root.add_subcommand("report", "Tell where time and memory went");
  app.add_flag("--json", command.json, "All figures, for scripts");
  add_rows(app, command.rows);
  add_parsed(app, "--section", "NAME,...", "Only these of: " + list_of(render::section_names),
             [&](const std::string& list) {
               std::istringstream words(list);
               for (std::string word; std::getline(words, word, ',');)
                 command.sections.emplace(
                     render::section_names[index_among(render::section_names, "--section", word)]);
             })
      ->trigger_on_parse();
  add_name(app, command.name);
  add_parsed(app, "--sort", "FIGURE", "Zones and GPU work by: " + list_of(analysis::figure_names),
             [&](const std::string& word) {
               command.order = static_cast<analysis::Figure>(
                   index_among(analysis::figure_names, "--sort", word));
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
  return app;
}

CLI::App& define_sql(CLI::App& root, SqlCommand& command) {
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
  return app;
}

CLI::App& define_diff(CLI::App& root, DiffCommand& command) {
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
      app, "--figure", "NAME", "What to compare: " + list_of(analysis::compared_figures),
      [&](const std::string& word) {
        command.options.figure =
            analysis::compared_figures[index_among(analysis::compared_figures, "--figure", word)];
      });
  add_name(app, command.options.name);
  add_rows(app, command.rows);
  CLI::Option* json = app.add_flag("--json", command.json, "All figures, for scripts");
  app.add_flag("--markdown", command.markdown, "For a pull request")->excludes(json);
  app.add_option("--flame", command.flame, "Also draw a differential flame graph")
      ->type_name("FILE.svg");
  add_weight(app, command.weight);
  add_selection(app, command.reading);
  app.footer(
      "Examples:\n"
      "  skein diff --base main-*.skein --new branch-*.skein --fail-over 5\n"
      "  skein diff --base a.skein --new b.skein --figure p99 --flame change.svg");
  return app;
}

CLI::App& define_view(CLI::App& root, ViewCommand& command) {
  CLI::App& app = *root.add_subcommand("view", "Show a trace in the browser, whatever its size");
  app.add_option("--port", command.port, "Listen on this one (default: any that is free)")
      ->type_name("N")
      ->check(CLI::Range(0, 65535).description(""));
  app.add_flag_callback(
      "--no-open", [&] { command.opens_browser = false; }, "Only print the address");
  app.add_flag_callback(
      "--no-cache", [&] { command.uses_cache = false; }, "Neither use nor keep a stored index");
  add_time(app, "--sql-time", command.sql_time, "The limit for a query (default 30s)");
  add_reading(app, command.reading);
  app.footer(
      "Examples:\n"
      "  skein view trace.skein\n"
      "  skein view trace.json.gz --port 8400 --no-open    # for ssh -L 8400:127.0.0.1:8400");
  return app;
}

CLI::App& define_export(CLI::App& root, ExportCommand& command) {
  CLI::App& app = *root.add_subcommand("export", "Write a trace in another format");
  app.add_option("-o,--output", command.output, "The file to write; - for standard output")
      ->type_name("FILE")
      ->required();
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
  add_size(app, "--packet-size", command.options.packet_size, "Of CTF (default 64K)", 4);
  add_reading(app, command.reading);
  app.footer(
      "Examples:\n"
      "  skein export trace.skein -o trace.pftrace    # for ui.perfetto.dev\n"
      "  skein export trace.skein -o trace.db         # for AMD's rocpd and Optiq\n"
      "  skein export trace.skein -o report.html      # to attach to a ticket\n"
      "  skein export trace.skein -o gpu.svg --weight kernels\n"
      "  skein export trace.skein -o folder --format ctf");
  return app;
}

CLI::App& define_ctl(CLI::App& root, ControlCommand& command) {
  CLI::App& app = *root.add_subcommand("ctl", "Steer a recording that is running");
  app.add_option("FILE", command.path, "The trace that it writes")->type_name("")->required();
  add_parsed(app, "ACTION", "", "pause, resume, snapshot, stop or requests",
             [&](const std::string& action) {
               if (action == "requests") return void(command.sampling.emplace());
               const std::map<std::string, live::Request> requests = {
                   {"pause", live::pause_request},
                   {"resume", live::resume_request},
                   {"snapshot", live::snapshot_request},
                   {"stop", live::stop_request}};
               if (!requests.contains(action))
                 throw Error(in_quotes(action) + " is not an action",
                             "write pause, resume, snapshot or stop, or requests and a rule");
               command.request = requests.at(action);
             })
      ->required();
  add_parsed(app, "RULE", "", "After requests: which to trace, as `record --requests` takes it",
             [&](const std::string& rule) {
               if (!command.sampling)
                 throw Error("only the action requests takes a rule",
                             "leave out " + in_quotes(rule));
               command.sampling = sampling_rule_of(rule);
             });
  app.footer(
      "A snapshot's path is printed. After stop, the program runs on.\n\n"
      "Examples:\n"
      "  skein ctl server.skein requests model=bert,rate=10\n"
      "  skein report \"$(skein ctl server.skein snapshot)\"");
  return app;
}

CLI::App& define_doctor(CLI::App& root, DoctorCommand& command) {
  CLI::App& app = *root.add_subcommand("doctor", "Tell which GPU and marker sources work here");
  app.add_flag("--json", command.json, "The same, for scripts");
  app.footer(
      "Each source is tried by recording a little real work.\n\n"
      "Example:\n"
      "  skein doctor");
  return app;
}

void check(const collector::Options& options) {
  for (const live::SourceId id : options.required_sources) {
    if (!options.disabled_sources.contains(id)) continue;
    throw Error(std::string(collector::info_of(id).name) + " is in both --require and --without",
                "take it out of one");
  }
  if (options.samples.stack_size > 63 << 10)
    throw Error("--sample-stack is more than the kernel copies", "give at most 63K");
  if (options.period != 0 && options.period <= options.duration) {
    throw Error("--period is not longer than --duration", "write, say, --duration 1s --period 1m");
  }
}

CollectCommand parse_collect(const std::vector<std::string>& words) {
  if (words.size() != 5) throw Error("collect is for libskein to run", "see `skein --help`");
  CollectCommand command = {{}, std::strtol(words[1].c_str(), nullptr, 10), words[2] == "join"};
  CLI::App app;
  app.set_help_flag();
  add_session_options(app, command.options);
  try {
    app.parse(words[4]);
  } catch (const CLI::ParseError& error) {
    throw Error("in the session's options: " + printable(error.what()),
                "see `skein record --help`");
  }
  command.options.output = collector::path_for_rank(words[3]);
  check(command.options);
  return command;
}

RecordCommand complete(RecordCommand command, std::vector<std::string> unparsed,
                       const std::vector<std::string>& after_dashes, bool has_dashes) {
  if (!unparsed.empty() && unparsed[0].starts_with('-')) {
    throw Error("record has no option " + in_quotes(unparsed[0]), "see `skein record --help`");
  }
  check(command.options);
  command.options.output = collector::path_for_rank(command.options.output);
  command.program = std::move(unparsed);
  if (!command.program.empty() && has_dashes) command.program.emplace_back("--");
  command.program.insert(command.program.end(), after_dashes.begin(), after_dashes.end());
  if (command.program.empty())
    throw Error("no program was named", "write `skein record -- PROGRAM`");
  return command;
}

template <class ReadingCommand>
ReadingCommand complete(ReadingCommand command, const std::vector<std::string>& after_dashes) {
  std::vector<std::string>& paths = command.reading.paths;
  paths.insert(paths.end(), after_dashes.begin(), after_dashes.end());
  if (paths.empty()) throw Error("no trace was named", "name one, such as trace.skein");
  return command;
}

}  // namespace

Command parse_arguments(std::vector<std::string> words) {
  if (!words.empty() && words[0] == "collect") return parse_collect(words);
  CLI::App root("Skein, a tracing profiler for programs that use CPUs and GPUs.", "skein");
  root.set_version_flag("--version", "skein " SKEIN_VERSION);
  root.require_subcommand(0, 1);
  root.get_formatter()->column_width(28);
  RecordCommand record;
  ReportCommand report;
  SqlCommand query;
  DiffCommand diff;
  ViewCommand view;
  ExportCommand convert;
  ControlCommand control;
  DoctorCommand doctor;
  const CLI::App& record_app = define_record(root, record);
  const CLI::App& report_app = define_report(root, report);
  const CLI::App& sql_app = define_sql(root, query);
  const CLI::App& diff_app = define_diff(root, diff);
  const CLI::App& view_app = define_view(root, view);
  const CLI::App& export_app = define_export(root, convert);
  const CLI::App& ctl_app = define_ctl(root, control);
  const CLI::App& doctor_app = define_doctor(root, doctor);
  root.footer("Start with `skein record -- PROGRAM`. Each command has its own --help.");

  // CLI11 would look inside these words, and split one such as [a,b].
  const auto dashes = std::find(words.begin(), words.end(), "--");
  const bool has_dashes = dashes != words.end();
  const std::vector<std::string> after_dashes(has_dashes ? dashes + 1 : dashes, words.end());
  words.erase(dashes, words.end());
  std::reverse(words.begin(), words.end());
  try {
    root.parse(words);
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{root.help()};
  } catch (const CLI::CallForVersion&) {
    return PrintCommand{root.version() + "\n"};
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = root.get_subcommands();
    throw Error(printable(error.what()),
                "see `skein " + (chosen.empty() ? "" : chosen[0]->get_name() + " ") + "--help`");
  }

  if (record_app.parsed())
    return complete(record, record_app.remaining(), after_dashes, has_dashes);
  if (report_app.parsed()) return complete(report, after_dashes);
  if (sql_app.parsed()) return complete(query, after_dashes);
  if (diff_app.parsed()) return diff;
  if (view_app.parsed()) return complete(view, after_dashes);
  if (export_app.parsed()) return complete(convert, after_dashes);
  if (ctl_app.parsed() && control.sampling && ctl_app.count("RULE") == 0) {
    throw Error("requests needs a rule", "write, say, `requests rate=10` or `requests default`");
  }
  if (ctl_app.parsed()) return control;
  if (doctor_app.parsed()) return doctor;
  throw Error("no command was given", "see `skein --help`");
}

}  // namespace skein::cli
