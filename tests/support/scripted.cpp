#include "support/scripted.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <chrono>
#include <cstring>
#include <thread>

#include "io/formats.hpp"
#include "programs/tally.hpp"
#include "store/live_location.hpp"
#include "support/machine_notes.hpp"

namespace skein::test {
namespace {

std::unique_ptr<Tally> read_tally(const std::string& path) {
  auto tally = std::make_unique<Tally>();
  std::memcpy(static_cast<void*>(tally.get()), read_file(path).data(), sizeof(Tally));
  return tally;
}

}  // namespace

Words scripted(const Words& steps) {
  return Words{program_path("scripted")} + steps;
}

Words recording(const std::string& path, const Words& command, const Words& options) {
  return Words{skein_path(), "record", "-o", path} + options + Words{"--"} + command;
}

std::string live_folder_of(const std::string& path) {
  const File buffers = store::open_live_buffers(File::open(path, O_RDONLY), O_RDONLY);
  return buffers.is_open() ? store::folder_of_buffers(buffers) : "";
}

Puppet::Puppet(const Words& options)
    : child_(recording(path(), scripted({"pid", "listen"}), options)) {
  child_.await_output("\n");
  program_ = std::stoi(child_.output().substr(std::strlen("pid ")));
}

void Puppet::perform(const Words& steps) {
  const std::string done = fmt::format("done {}\n", ++performances_);
  for (const std::string& step : steps) child_.send(step + "\n");
  child_.send("say " + done);
  child_.await_output(done);
}

Outcome Puppet::control(const std::string& action) const {
  return run({skein_path(), "ctl", path(), action});
}

Counts zone_counts(const Trace& trace) {
  Counts counts;
  for (const ZoneRow& zone : trace.zones) ++counts[std::string(zone.where.name)];
  return counts;
}

Counts finding_counts(const std::vector<Finding>& findings) {
  Counts counts;
  for (const Finding& finding : findings) counts[finding.kind] += finding.count;
  counts.erase("stalled");  // it depends on the machine's load
  return counts;
}

std::vector<std::string> outline(const Trace& trace) {
  std::vector<std::string> lines;
  lines.reserve(trace.zones.size());
  for (const ZoneRow& zone : trace.zones) {
    lines.push_back(fmt::format("{:{}}{}{}", "", 2 * zone.depth, zone.where.name,
                                zone.unfinished ? "..." : ""));
  }
  return lines;
}

questions::Report report_of(const std::string& path) {
  const std::unique_ptr<Feed> feed = io::open_trace(path);
  questions::ReportBuilder builder;
  timeline::replay({&feed, 1}, {}, builder);
  questions::Report report = builder.report();
  drop_machine_notes(report.findings);
  return report;
}

bool eventually(const std::function<bool()>& condition) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(5ms);
  }
  return true;
}

TallyFile::TallyFile() {
  write_file(path(), std::string(sizeof(Tally), '\0'));
}

uint64_t TallyFile::events() const {
  const std::unique_ptr<Tally> tally = read_tally(path());
  uint64_t events = 0;
  for (const Tally::Thread& thread : tally->threads) events += thread.returned;
  return events;
}

std::vector<std::string> TallyFile::disagreements(const questions::Report& report) const {
  const std::unique_ptr<Tally> tally = read_tally(path());
  std::vector<std::string> lines;
  uint64_t ended = 0;
  for (const Tally::Thread& thread : tally->threads) {
    if (thread.tid == 0) continue;
    uint64_t accounted = 0;
    for (const questions::ThreadRow& row : report.threads) {
      if (row.thread.tid == thread.tid) accounted += row.recorded + row.dropped;
    }
    // A call that was cut off may or may not have left its event.
    if (accounted < thread.returned || accounted > thread.called) {
      lines.push_back(fmt::format("thread {}: {} calls returned, and the trace accounts for {}",
                                  thread.tid.load(), thread.returned.load(), accounted));
    }
    ended += thread.ended;
  }
  uint64_t finished = 0;
  for (const questions::TimeRow& row : report.zones) finished += row.count - row.unfinished;
  if (report.totals.dropped == 0 && finished < ended) {
    lines.push_back(fmt::format("{} zones ended, and the trace has {}", ended, finished));
  }
  return lines;
}

}  // namespace skein::test
