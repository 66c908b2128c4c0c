// The readers of foreign formats. An input is a file.
#include <algorithm>

#include "formats/foreign_samples.hpp"
#include "formats/nsight/payloads.hpp"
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

// The input is a schema's entries, of four bytes each, and after a line break an NVTX payload.
bool decode_payload(std::string_view input) {
  const std::string_view entries = input.substr(0, input.find('\n'));
  nsight::Payloads payloads;
  for (size_t at = 0; at + 4 <= entries.size(); at += 4) {
    const auto byte = [&](size_t i) { return static_cast<uint8_t>(entries[at + i]); };
    payloads.define(0, 0, static_cast<int64_t>(at), {"name", byte(0), byte(1), byte(2), byte(3)});
  }
  std::vector<Arg> args;
  payloads.decode(input.substr(std::min(entries.size() + 1, input.size())), args);
  return !args.empty();
}

}  // namespace

const Target json_target = {
    "json",
    [](std::string_view input) {
      return import_as({"chrome", "triton", "rocprofv3", "otlp", "jaeger"}, input);
    },
    [] {
      std::vector<std::string> all = samples_in({"chrome", "triton", "otlp-json"});
      all.push_back(test::jaeger_trace);
      return all;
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

const Target xspace_target = {"xspace",
                              [](std::string_view input) { return import_as({"xspace"}, input); },
                              [] {
                                return std::vector{test::gpu_xspace(), test::tpu_xspace()};
                              }};

const Target pickle_target = {
    "pickle", [](std::string_view input) { return import_as({"torch-memory"}, input); },
    [] { return std::vector{test::memory_snapshot()}; }};

const Target csv_target = {
    "csv",
    [](std::string_view input) {
      return import_as({"rocprofv3-csv", "tracy-csv"}, input);
    },
    [] {
      return std::vector{test::rocprofv3_kernels, test::rocprofv3_calls, test::tracy_zones};
    }};

const Target payload_target = {
    "payload", decode_payload, [] {
      using namespace std::string_literals;
      return std::vector{"\5\0\0\0\x4b\0\4\0\n"s + std::string(16, '\0') +
                         "\x08\0\0\0\0\0\0\0\x28\0\0\0\0\0\0\0intstext"s};
    }};

}  // namespace skein::fuzz
