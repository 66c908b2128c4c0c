// Runs Vulkan programs on a chosen software driver, and queries their traces.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "capture/support.hpp"

namespace skein::test {

// The manifest of each, or "" if it is not installed.
std::string lavapipe();
std::string swiftshader();
bool has_validation();

// The start of a command line, to which variables and then a program can be added.
Words on_driver(const std::string& manifest);
// Variables that put the fault layer, or the validation layer, below Skein's.
Words with_faults(const std::string& faults);
Words validated();
// Synchronization validation 1.3.239 can stall and report its own timeout when one thread calls
// vkSignalSemaphore while another waits for a fence. It does so without Skein too.
Words validated_without_synchronization();

Words workload(const Words& arguments);

// The identifiers of the validation layer's messages, each once.
std::vector<std::string> validation_messages(const Outcome& outcome);

// As "name: 1 2", with the groups_x of each kernel inside, and " ..." if it is unfinished.
Words range_lines(const Trace& trace, GpuRangeKind kind);

// Each operation starts after its submit call does and lies in that call's range, and none
// overlaps another: the software drivers run one command at a time.
void expect_sound_timing(const Trace& trace);

}  // namespace skein::test
