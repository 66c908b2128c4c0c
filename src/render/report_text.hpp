// A report for people.
#pragma once

#include <span>
#include <string>

#include "analysis/report.hpp"

namespace skein::render {

struct TextStyle {
  size_t width = 100;
  size_t rows = 20;  // in each table; 0 for all
  bool bold_headings = false;
};

std::string report_text(const analysis::Report& report, const TextStyle& style);

// Each with its kind and count, and its detail wrapped below.
std::string findings_text(std::span<const Finding> findings, size_t width);

// "exited with 3", "killed by SIGSEGV"
std::string ending_text(const Process& process, TraceState state);

}  // namespace skein::render
