// What the targets share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/stream.hpp"

namespace skein::fuzz {

// In a folder that lasts as long as the process.
std::string scratch_path(std::string_view name);
std::string saved(std::string_view name, std::string_view bytes);

void replay_file(const std::string& path, Sink& sink);

// Puts the trace through a report, or one of the writers, or the viewer's index. The size of the
// input chooses, so a fault recurs.
void use_trace(const std::string& path, size_t input_size);

// The traces of tests/compat/, and their exports in a format.
std::vector<std::string> sample_paths();
std::vector<std::string> samples_as(std::string_view format);

}  // namespace skein::fuzz
