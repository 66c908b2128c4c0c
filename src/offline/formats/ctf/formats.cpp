#include "formats/ctf/reader.hpp"
#include "formats/ctf/writer.hpp"
#include "formats/format.hpp"

namespace skein::ctf {

std::vector<Format> formats() {
  return {{.name = "ctf",
           .read_as = "CTF",
           .recognises = recognises,
           .open = open_feed,
           .ending = ".ctf",
           .create = make_writer,
           .options = {"--packet-size"}}};
}

}  // namespace skein::ctf
