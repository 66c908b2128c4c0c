// The fuzz targets: one for each parser of untrusted bytes. CONTRIBUTING.md says how to run them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skein::fuzz {

struct Target {
  std::string_view name;
  // It may refuse any input with an Error; any other exception is a fault. False if the input is
  // one for another target.
  bool (*run)(std::string_view input);
  // Valid inputs, made from the traces of tests/compat/.
  std::vector<std::string> (*seeds)();
};

std::span<const Target> all_targets();

// Swallows an Error, and then gives false.
bool try_input(const Target& target, std::string_view input);

extern const Target store_target;
extern const Target live_target;
extern const Target json_target;
extern const Target protobuf_target;
extern const Target folded_target;
extern const Target profiles_target;
extern const Target xspace_target;
extern const Target pickle_target;
extern const Target csv_target;
extern const Target payload_target;
extern const Target ctf_target;
extern const Target view_target;
extern const Target names_target;
extern const Target calls_target;

}  // namespace skein::fuzz
