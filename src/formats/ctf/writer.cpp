#include "formats/ctf/writer.hpp"

#include "formats/ctf/tracer.hpp"
namespace skein::ctf {
std::unique_ptr<Tracer> open_tracer(const std::string&, const WriteOptions&) {
  throw std::logic_error("unwritten");
}
std::unique_ptr<Sink> make_writer(const std::string&, const WriteOptions&) {
  throw std::logic_error("unwritten");
}
}  // namespace skein::ctf
