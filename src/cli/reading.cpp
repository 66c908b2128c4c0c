#include "cli/reading.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "io/replacing.hpp"
#include "render/text_page.hpp"

namespace skein::cli {

index::Subject subject_of(const Reading& reading, bool wants_args) {
  return {reading.paths, reading.selection, reading.uses_cache, wants_args};
}

index::ShowProgress progress_bars() {
  return
      [bar = std::make_shared<std::optional<ProgressBar>>()](std::string_view step, double done) {
        if (step.empty()) return (*bar).reset();
        if (!*bar) bar->emplace(std::string(step));
        (*bar)->update(done);
      };
}

void guard_output(const std::vector<std::string>& inputs, const std::string& output, bool force) {
  mode_t withheld = 0;
  for (const std::string& input : inputs) {
    const std::string path = input == "-" ? "/dev/stdin" : input;
    if (std::error_code unused; std::filesystem::equivalent(path, output, unused))
      throw Error("the output " + in_quotes(output) + " is also an input", "give it another name");
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if ((status.st_mode & S_IRGRP) == 0) withheld |= S_IRWXG;
    if ((status.st_mode & S_IROTH) == 0) withheld |= S_IRWXO;
  }
  if (!force) io::refuse_to_replace_other_files(output, "choose another name, or add --force");
  umask(umask(0) | withheld);
}

void print_worrying(std::vector<Finding> findings) {
  std::erase_if(findings, [](const Finding& finding) { return is_benign(finding.kind); });
  print_note(render::findings_text(findings, width_of(STDERR_FILENO)));
}

int exit_status_for(const Reading& reading, std::span<const Finding> findings) {
  std::set<std::string> failures;
  for (const Finding& finding : findings) {
    if (reading.strict && !is_benign(finding.kind)) failures.insert(printable(finding.kind));
  }
  if (failures.empty()) return 0;
  std::string line = "skein: --strict fails on";
  for (const std::string& kind : failures) line += " " + kind;
  print_note(line + "\n");
  return exit_gate_failed;
}

}  // namespace skein::cli
