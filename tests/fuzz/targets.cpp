#include "fuzz/targets.hpp"

#include <array>

#include "base/error.hpp"

namespace skein::fuzz {

std::span<const Target> all_targets() {
  static const std::array all = {store_target,  live_target,     json_target,   protobuf_target,
                                 folded_target, profiles_target, ctf_target,    view_target,
                                 names_target,  calls_target,    xspace_target, pickle_target,
                                 csv_target,    payload_target};
  return all;
}

bool try_input(const Target& target, std::string_view input) {
  try {
    return target.run(input);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace skein::fuzz
