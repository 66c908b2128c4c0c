// What the tests of every capture source ask of a trace.
#pragma once

#include <gmock/gmock.h>

#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/trace.hpp"

namespace skein::test {

std::vector<GpuOp> operations_by_start(const Trace& trace);
// As "kind 'name' bytes key=value", without what is empty.
Words operation_lines(const Trace& trace);
// For each operation; empty where there is none.
Words launch_names(const Trace& trace);
size_t count_of(const Trace& trace, GpuOpKind kind);

// As "category:name key=value".
std::string site_line(const Site& site, Args args);
// The same after a '>' for each level of depth.
Words zone_lines(const Trace& trace);
// For marks or async zones.
Words site_lines(const auto& events) {
  Words lines;
  for (const auto& event : events) lines.push_back(site_line(event.site, event.args));
  return lines;
}

// As "allocate 'pool' bytes" and "free 'pool'", by time.
Words allocation_lines(const Trace& trace);

// Where CI installs NVIDIA's driver, Khronos' registry and PyTorch; empty elsewhere.
std::string vendor_files();

// The line that `ffmpeg -f md5` prints, among any others.
std::string md5_in(const Outcome& outcome);

}  // namespace skein::test
