// For tests that record tests/programs/scripted and then question the trace.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "questions/report.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/trace.hpp"

namespace skein::test {

Words scripted(const Words& steps);

// `skein record -o PATH OPTIONS -- COMMAND`
Words recording(const std::string& path, const Words& command, const Words& options = {});

// Where the buffers of a running or killed recording are; empty if there are none.
std::string live_folder_of(const std::string& path);

// A recorded `scripted` that takes its steps as the test goes on.
class Puppet {
 public:
  explicit Puppet(const Words& options = {});

  [[nodiscard]] std::string path() const { return scratch_ / "trace.skein"; }
  [[nodiscard]] const Scratch& scratch() const { return scratch_; }
  [[nodiscard]] pid_t collector() const { return child_.pid(); }
  [[nodiscard]] pid_t program() const { return program_; }

  // Returns once they are done.
  void perform(const Words& steps);
  [[nodiscard]] Outcome control(const std::string& action) const;
  // Ends the program's input, and waits for `skein record`.
  Outcome finish() { return child_.wait(); }

 private:
  Scratch scratch_;
  Child child_;
  pid_t program_ = 0;
  int performances_ = 0;
};

using Counts = std::map<std::string, uint64_t, std::less<>>;

// Zones by name.
Counts zone_counts(const Trace& trace);
Counts finding_counts(const std::vector<Finding>& findings);
// A line for each zone, in order of start: its name, indented by depth, and "..." if unfinished.
std::vector<std::string> outline(const Trace& trace);

// For traces that are too large to load.
questions::Report report_of(const std::string& path);

// Polls for up to a minute.
bool eventually(const std::function<bool()>& condition);

// A file for the step "tally".
class TallyFile {
 public:
  TallyFile();

  [[nodiscard]] std::string path() const { return scratch_ / "tally"; }
  [[nodiscard]] uint64_t events() const;
  // A line for each thread whose recorded and dropped events do not add up to its own count.
  [[nodiscard]] std::vector<std::string> disagreements(const questions::Report& report) const;

 private:
  Scratch scratch_;
};

}  // namespace skein::test
