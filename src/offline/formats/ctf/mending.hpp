// Babeltrace refuses a whole trace for a file that ends inside a packet, and loops for ever on a
// packet of size zero or on metadata that is cut. So it is given only what has been looked at.
#pragma once

#include <string>

namespace skein::ctf {

// Throws an Error if the folder's metadata is cut short, or is CTF 2 and cannot be read here.
// Returns the text of CTF 2 that stands in packets, which babeltrace takes only plain; else "".
std::string check_metadata(const std::string& folder);

struct Flaws {
  bool is_cut = false;
  bool has_bad_packets = false;

  [[nodiscard]] bool any() const { return is_cut || has_bad_packets; }
};

// Walks a stream file's packets, if they are laid out like those of Skein or LTTng. With a path for
// it, writes a copy without the bad ones, in which a last one that is cut says that it ends there.
Flaws check_packets(const std::string& path, bool is_own, const std::string& copy_path = "");

}  // namespace skein::ctf
