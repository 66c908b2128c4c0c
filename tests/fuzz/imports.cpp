// The readers of foreign formats. An input is a file.
#include <algorithm>

#include "fuzz/targets.hpp"
#include "fuzz/use.hpp"
#include "io/formats.hpp"
#include "io/input.hpp"

namespace skein::fuzz {
namespace {

using Names = std::initializer_list<std::string_view>;

bool import_as(Names formats, std::string_view input) {
  const std::string path = saved("import", input);
  if (std::ranges::count(formats, io::format_of(io::open_input(path, {})).name) == 0) return false;
  use_trace(path, input.size());
  return true;
}

std::vector<std::string> samples_in(Names formats) {
  std::vector<std::string> all;
  for (const std::string_view format : formats)
    std::ranges::copy(samples_as(format), std::back_inserter(all));
  return all;
}

}  // namespace

const Target json_target = {"json",
                            [](std::string_view input) {
                              return import_as({"chrome", "triton", "rocprofv3", "otlp"}, input);
                            },
                            [] {
                              return samples_in({"chrome", "triton", "otlp-json"});
                            }};

const Target protobuf_target = {"protobuf",
                                [](std::string_view input) {
                                  return import_as({"perfetto", "otlp"}, input);
                                },
                                [] {
                                  return samples_in({"perfetto", "otlp"});
                                }};

const Target folded_target = {"folded",
                              [](std::string_view input) { return import_as({"folded"}, input); },
                              [] { return samples_as("folded"); }};

}  // namespace skein::fuzz
