#include "formats/nsight/report_file.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/drafts.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/nsight/reader.hpp"

namespace skein::nsight {
namespace {

// nsys goes by the ending, and needs a file with a name.
std::string path_for_nsys(const Input& input, const std::string& spare) {
  if (!input.is_copy && (input.path.ends_with(".nsys-rep") || input.path.ends_with(".qdrep")))
    return std::filesystem::absolute(input.path);
  constexpr size_t piece = size_t{1} << 20;
  const File copy = File::open(spare + ".nsys-rep", O_WRONLY | O_CREAT | O_EXCL, 0600);
  for (uint64_t at = 0, size = input.file.size(); at < size; at += piece)
    copy.write(input.file.read_at(at, piece));
  return copy.path();
}

// Returns its status, or none if it cannot be started. All that it prints goes to the log.
std::optional<int> run_logged(const std::vector<std::string>& words, const File& log) {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&streams, log.descriptor(), stream);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0].c_str(), &streams, nullptr, c_strings(words).data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) return std::nullopt;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::string last_line_of(const File& log) {
  constexpr uint64_t longest = 300;
  std::string text = log.read_at(log.size() - std::min(log.size(), longest), longest);
  text.resize(text.find_last_not_of(" .\r\n") + 1);
  return printable(text.substr(text.find_last_of("\r\n") + 1));
}

}  // namespace

bool is_report(const Input& input) {
  return input.head.starts_with("NVIDIA Tegra Profiler Report");
}

std::unique_ptr<Feed> open_report(const Input& input) {
  const DraftPath scratch("-");
  const std::string path = scratch.path() + ".sqlite";
  const File log = File::temporary();
  const std::optional<int> status = run_logged({"nsys", "export", "--type", "sqlite", "--output",
                                                path, path_for_nsys(input, scratch.path())},
                                               log);
  if (!status) {
    throw Error(
        in_quotes(input.path) + " is a report of Nsight Systems, and nsys is not on the PATH",
        "run `nsys export --type sqlite " + printable(shell_word(input.path)) +
            "` where it is, and name the .sqlite file");
  }
  if (*status != 0 || access(path.c_str(), R_OK) != 0) {
    throw Error("nsys cannot export " + in_quotes(input.path) + ": " + last_line_of(log),
                "use an nsys that is at least as new as the one that recorded it");
  }
  return open_export({.path = path,
                      .file = File::open(path, O_RDONLY),
                      .wants_args = input.wants_args,
                      .progress = input.progress});
}

}  // namespace skein::nsight
