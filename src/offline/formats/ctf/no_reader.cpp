// Takes the place of reader.cpp in a build without libbabeltrace2.
#include "base/error.hpp"
#include "formats/ctf/reader.hpp"

namespace skein::ctf {

std::unique_ptr<Feed> open_feed(const Input& input) {
  throw Error(
      in_quotes(input.path) + " is a CTF trace, and this Skein was built without libbabeltrace2",
      "install libbabeltrace2-dev and build again");
}

}  // namespace skein::ctf
