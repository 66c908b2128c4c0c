#include "cli/checkup.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/drafts.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "io/formats.hpp"
#include "questions/report.hpp"

namespace skein::cli {
namespace {

// Returns the wait status. Drivers are talkative, so all output goes to `log`.
int record_probe(const std::string& name, std::string trace, const File& log) {
  std::array<std::string, 9> words = {
      "skein",     "record", "-o", std::move(trace),
      "--require", name,     "--", installation() / "lib/skein/skein-probe",
      name};
  std::array<char*, words.size() + 1> arguments{};
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_adddup2(&actions, log.descriptor(), stream);
  }
  pid_t child = 0;
  const int error =
      posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw file_error("run", "skein", error);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

// The rest of the last line that has `start`.
std::string line_after(const std::string& text, std::string_view start) {
  const size_t found = text.rfind(start);
  if (found == std::string::npos) return "";
  const size_t first = found + start.size();
  return text.substr(first, text.find('\n', first) - first);
}

void read_outcome(const std::string& trace, Checkup& checkup) {
  const std::unique_ptr<Feed> feed = io::open_trace(trace);
  questions::ReportBuilder builder;
  timeline::replay({&feed, 1}, {}, builder);
  for (const questions::DeviceRow& device : builder.report().devices) {
    checkup.devices.push_back(device.name);
  }
  const std::vector<Finding>& findings = builder.report().findings;
  const bool has_cause = std::ranges::count(findings, "source_not_started", &Finding::kind) != 0;
  for (const Finding& finding : findings) {
    if (is_benign(finding.kind) || (has_cause && finding.kind == "required_source")) continue;
    // The probe is over before the collector looks at which drivers it has.
    const bool was_not_loaded = finding.detail.starts_with("No use of");
    checkup.remedy += checkup.remedy.empty() ? "" : " ";
    checkup.remedy += was_not_loaded ? "The trial did not load Skein's source: " +
                                           std::string(checkup.source.why_not_loaded) + "."
                                     : finding.detail;
  }
}

}  // namespace

Checkup check_up(const sources::SourceInfo& source) {
  Checkup checkup{source, source.is_built()};
  if (!checkup.is_built) {
    checkup.remedy =
        source.build_needs.empty()
            ? source.library().string() + " is missing; install Skein again."
            : "Install " + std::string(source.build_needs) + ", and build Skein again.";
    return checkup;
  }
  const DraftPath trace(std::filesystem::temp_directory_path() / "skein-doctor.skein");
  const File log = File::temporary();
  const int status = record_probe(std::string(source.name), trace.path(), log);
  const std::string said = log.read_at(0, log.size());

  checkup.works = status == 0;
  checkup.remedy = line_after(said, "skein-probe: ");
  if (WIFSIGNALED(status)) {
    checkup.remedy = WTERMSIG(status) == SIGALRM
                         ? "The driver hung; check it with its vendor's tools."
                         : std::string("The trial crashed (") + strsignal(WTERMSIG(status)) +
                               "); check the driver, and record with --without meanwhile.";
  }
  if (checkup.remedy.empty() && std::filesystem::exists(trace.path())) {
    read_outcome(trace.path(), checkup);
  }
  if (checkup.remedy.empty() && !checkup.works) checkup.remedy = line_after(said, "skein: ");
  return checkup;
}

}  // namespace skein::cli
