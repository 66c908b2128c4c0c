// Runs Vulkan programs on a chosen software driver, and queries their traces.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "support/process.hpp"
#include "support/trace.hpp"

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

// What a program that was built without AddressSanitizer needs to load a layer built with it.
Words sanitizer_runtime();
bool can_load_layer_into_any_program();

Words workload(const Words& arguments);

// The identifiers of the validation layer's messages, each once.
std::vector<std::string> validation_messages(const Outcome& outcome);

std::vector<GpuOp> operations_by_start(const Trace& trace);
// As "kind 'name' bytes key=value", without what is empty.
std::vector<std::string> operation_lines(const Trace& trace);
size_t count_of(const Trace& trace, GpuOpKind kind);

// Each operation starts after its submit call does and lies in that call's range, and none
// overlaps another: the software drivers run one command at a time.
void expect_sound_timing(const Trace& trace);

}  // namespace skein::test
