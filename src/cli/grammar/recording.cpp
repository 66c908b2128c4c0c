#include "cli/grammar/recording.hpp"

#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "capture/table/sources.hpp"
#include "cli/grammar/sampling_rule.hpp"
#include "cli/grammar/values.hpp"
#include "collector/rank_path.hpp"
#include "live/layout.hpp"

namespace skein::cli {
namespace {

collector::SlowZone slow_zone_of(const std::string& rule) {
  const size_t equals = rule.rfind('=');
  if (equals == std::string::npos) {
    throw Error(in_quotes(rule) + " names no time", "write --slow-zone NAME=TIME, as in draw=20ms");
  }
  return {rule.substr(0, equals), duration_of("--slow-zone", rule.substr(equals + 1))};
}

collector::SlowRequest slow_request_of(const std::string& rule) {
  using In = collector::SlowRequest::In;
  const size_t limit = rule.rfind('=') + 1;  // 0 if there is no model
  const size_t time = std::max(limit, rule.find(':', limit) + 1);
  const std::string what = rule.substr(limit, time - limit);
  In in = In::latency;
  if (what == "first-token:") in = In::first_token;
  if (what == "stall:") in = In::stall;
  if (in == In::latency && !what.empty()) {
    throw Error("--slow-request cannot measure " + in_quotes(what.substr(0, what.size() - 1)),
                "write first-token:TIME, stall:TIME, or only TIME for the whole latency");
  }
  return {rule.substr(0, limit == 0 ? 0 : limit - 1), in,
          duration_of("--slow-request", rule.substr(time))};
}

void add_sources(CLI::App& app, const std::string& name, std::set<live::SourceId>& target,
                 const std::string& help) {
  add_parsed(app, name, "SOURCE,...", help, [&target](const std::string& list) {
    std::istringstream words(list);
    for (std::string word; std::getline(words, word, ',');) {
      target.insert(sources::source_named(word));
    }
  })->trigger_on_parse();
}

void add_source_options(CLI::App& app, collector::Options& options) {
  auto built = sources::source_names();
  std::erase_if(built, [](std::string_view name) {
    return !sources::info_of(sources::source_named(name)).is_built();
  });
  app.option_defaults()->group("Sources: " + list_of(built));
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
  add_parsed(app, "--gpu-counters", "NAME,...",
             "Of ROCm: hardware counters for each kernel, which then run one at a time",
             [&](const std::string& names) { options.gpu_counters = names; });
}

// They must be in place before the program starts, so only `record` has them.
void add_heap_options(CLI::App& app, collector::Options& options) {
  app.option_defaults()->group("Memory and CPU");
  app.add_flag("--heap", options.heap, "Every malloc and new, with its call stack");
  add_size(app, "--heap-sample", options.heap_sample, "The same for one block in so many bytes",
           {"1K"})
      ->each([&](const std::string& /*text*/) { options.heap = true; });
}

void add_span_options(CLI::App& app, collector::Options& options) {
  app.option_defaults()->group("OpenTelemetry");
  app.add_flag_callback(
      "--otlp", [&] { options.receives_spans = true; },
      "Receive the program's spans, and pass them on; {otlp} in an argument is the address");
  app.add_flag_callback(
      "--otlp-only",
      [&] {
        options.receives_spans = true;
        options.passes_spans_on = false;
      },
      "The same, and pass nothing on to the program's own collector");
}

void add_sample_options(CLI::App& app, collector::Options& options) {
  collector::SampleOptions& samples = options.samples;
  CLI::Option* none = app.add_flag_callback(
      "--no-sample", [&] { options.takes_samples = false; }, "Take no CPU samples and no waits");
  const auto make_dense = [&](const std::string& /*text*/) { samples.is_dense = true; };
  app.add_flag("--sample", samples.is_dense, "More CPU samples, and every context switch")
      ->excludes(none);
  app.add_option("--sample-rate", samples.dense_rate, "Samples a second of CPU time (default 997)")
      ->type_name("N")
      ->check(CLI::Range(1, 10'000).description(""))
      ->each(make_dense)
      ->excludes(none);
  add_size(app, "--sample-stack", samples.stack_size,
           "How much stack each looks at (default 16K, at most 63K)", {"1K", "63K"})
      ->each(make_dense)
      ->excludes(none);
}

void add_session_options(CLI::App& app, collector::Options& options) {
  app.add_option("-o,--output", options.output, "The trace to write (default trace.skein)")
      ->type_name("FILE");
  app.add_flag("--force", options.force, "Replace that file, whatever it is, and keep no copy");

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
  add_size(app, "--max-size", options.max_size, "Count further events instead of storing them",
           {"16K"});

  app.option_defaults()->group("Memory and CPU");
  add_sample_options(app, options);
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
      app, "--slow-request", "[MODEL=][WHAT:]TIME",
      "Write a snapshot when a request takes longer; WHAT may be first-token or stall",
      [&](const std::string& rule) { options.slow_requests.push_back(slow_request_of(rule)); })
      ->trigger_on_parse();
  add_time(app, "--slow-frame", options.slow_frame, "Write a snapshot when a frame takes longer");
  app.add_option("--max-snapshots", options.max_snapshots, "Keep the latest N (default 20)")
      ->type_name("N")
      ->check(CLI::Range(1, INT_MAX).description(""));

  app.option_defaults()->group("Buffers");
  add_size(app, "--buffer-size", options.buffer_size, "Shared by all threads (default 16M)",
           {"4M", "1G"});
  app.add_flag("--drop", options.drop_when_full,
               "When they are full, drop events instead of waiting");
  app.add_option("--live-folder", options.live_folder, "Keep them here, not in /var/tmp")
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

void check(const collector::Options& options) {
  for (const live::SourceId id : options.required_sources) {
    if (!options.disabled_sources.contains(id)) continue;
    throw Error(std::string(sources::info_of(id).name) + " is in both --require and --without",
                "take it out of one");
  }
  if (options.period != 0 && options.period <= options.duration) {
    throw Error("--period is not longer than --duration", "write, say, --duration 1s --period 1m");
  }
}

// Nothing can be loaded into a process that is running.
void check_attaching(const RecordCommand& command) {
  const collector::Options& options = command.options;
  if (!command.program.empty()) throw Error("--pid was given with a program", "leave out one");
  for (const auto& [is_given, name] : {std::pair(options.heap, "--heap"),
                                       {options.pool_stacks, "--stacks"},
                                       {!options.takes_samples, "--no-sample"},
                                       {options.receives_spans, "--otlp"},
                                       {!options.required_sources.empty(), "--require"},
                                       {!options.sampling.empty(), "--requests"},
                                       {!options.slow_zones.empty(), "--slow-zone"},
                                       {!options.slow_requests.empty(), "--slow-request"},
                                       {options.slow_frame != 0, "--slow-frame"}}) {
    if (!is_given) continue;
    throw Error(std::string(name) + " does not go with --pid, which takes only samples and waits",
                "leave it out, or start the program with `skein record`");
  }
}

}  // namespace

void define(CLI::App& root, RecordCommand& command) {
  CLI::App& app = *root.add_subcommand("record", "Run a program and record its CPU and GPU work");
  app.add_flag_callback(
      "--no-wait", [&] { command.await_descendants = false; },
      "End with the program, even if processes that it started run on");
  app.add_option("--pid", command.pid, "Record a running process and its descendants")
      ->type_name("PID")
      ->check(CLI::Range(1, INT_MAX).description(""));
  add_heap_options(app, command.options);
  app.option_defaults()->group("Options");
  add_session_options(app, command.options);
  add_span_options(app, command.options);
  // Whatever follows the program's name is the program's.
  app.prefix_command();
  app.footer(
      "The program and its arguments come last, after --.\n\n"
      "Examples:\n"
      "  skein record -- vkcube --c 100\n"
      "  skein record --sample --heap -- python3 job.py\n"
      "  skein record --pid 4242 --duration 10s\n"
      "  skein record -o game.skein -- ./game --level 3");
}

void define(CLI::App& root, ControlCommand& command) {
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
}

void define(CLI::App& root, DoctorCommand& command) {
  CLI::App& app = *root.add_subcommand("doctor", "Tell which GPU and marker sources work here");
  app.add_flag("--json", command.json, "The same, for scripts");
  app.footer(
      "Each source is tried by recording a little real work.\n\n"
      "Examples:\n"
      "  skein doctor\n"
      "  skein doctor --json | jq '.sources[] | select(.works) | .name'");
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
  if (command.pid != 0) check_attaching(command);
  if (command.program.empty() && command.pid == 0)
    throw Error("no program was named", "write `skein record -- PROGRAM`, or give --pid");
  return command;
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
                "see `skein record --help`. Options that must start or find the program, such as "
                "--heap, --otlp, --pid and --no-wait, work only with that command");
  }
  command.options.output = collector::path_for_rank(words[3]);
  check(command.options);
  return command;
}

}  // namespace skein::cli
