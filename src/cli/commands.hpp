// The commands, each with what the command line says of it. Each returns the exit status.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "collector/options.hpp"
#include "formats/options.hpp"
#include "live/requests.hpp"
#include "questions/comparison/figures.hpp"
#include "timeline/timeline.hpp"

namespace skein::cli {

constexpr int exit_gate_failed = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_record_failed = 125;

struct RecordCommand {
  collector::Options options;
  std::vector<std::string> program;
  bool await_descendants = true;
  int64_t pid = 0;  // in place of a program
};

// Not for users: libskein starts it, as `skein collect PID join|new FILE OPTIONS`.
struct CollectCommand {
  collector::Options options;
  int64_t owner_pid = 0;
  bool may_join = false;
};

struct ControlCommand {
  std::string path;
  live::Request request = live::pause_request;
  std::optional<live::SamplingRule> sampling;  // in place of a request
};

struct DoctorCommand {
  bool json = false;
};

// What every command that reads traces has.
struct Reading {
  std::vector<std::string> paths;
  timeline::Selection selection;
  bool strict = false;
  bool uses_cache = true;
};

struct ReportCommand {
  Reading reading;
  bool json = false;
  std::optional<size_t> rows;
  std::optional<std::string> request;  // to explain
  std::set<std::string, std::less<>> sections;
  std::optional<std::string> name;
  std::optional<questions::Figure> order;
  questions::ReportOptions options;
};

struct SqlCommand {
  Reading reading;
  std::optional<std::string> query;
  bool csv = false;
  bool json = false;
};

// Not for users: the Python package reads what it prints.
struct ArrowCommand {
  Reading reading;
  std::optional<std::string> query;  // in place of a table
  std::string table;
  std::vector<std::string> columns;  // none for all
  bool wants_rows = true;
};

struct DiffCommand {
  Reading reading;  // without paths
  std::vector<std::string> base;
  std::vector<std::string> now;
  questions::CompareOptions options;
  bool json = false;
  bool markdown = false;
  std::optional<size_t> rows;
  std::string flame;
  FlameWeight weight = FlameWeight::zones;
  bool force = false;
};

struct ViewCommand {
  Reading reading;
  std::string base;  // an earlier run to compare with, or empty
  int port = 0;
  bool opens_browser = true;
  Nanos sql_time = 30'000'000'000;
};

struct ExportCommand {
  Reading reading;
  std::string output;
  std::string format;
  WriteOptions options;
  bool force = false;
};

// Help or the version, which the parser has already put into words.
struct PrintCommand {
  std::string text;
};

using Command =
    std::variant<PrintCommand, RecordCommand, CollectCommand, ControlCommand, DoctorCommand,
                 ReportCommand, SqlCommand, ArrowCommand, DiffCommand, ViewCommand, ExportCommand>;

int run(const PrintCommand& command);
int run(const RecordCommand& command);
int run(const CollectCommand& command);
int run(const ControlCommand& command);
int run(const DoctorCommand& command);
int run(const ReportCommand& command);
int run(const SqlCommand& command);
int run(const ArrowCommand& command);
int run(const DiffCommand& command);
int run(const ViewCommand& command);
int run(const ExportCommand& command);

}  // namespace skein::cli
