// Writes CTF from events that come in any order.
#pragma once

#include <memory>

#include "formats/intake.hpp"
#include "formats/options.hpp"

namespace skein::ctf {

class Tracer : public Intake {
 public:
  // Afterwards the folder is a whole trace with all events, entities and findings so far.
  virtual void flush() = 0;
};

// Creates the folder if need be, and replaces only the stream files with the options' prefix.
std::unique_ptr<Tracer> open_tracer(const std::string& folder, const WriteOptions& options);

}  // namespace skein::ctf
