#pragma once

#include <memory>

#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::ctf {

// The folder appears whole or not at all. Of one that exists, only a trace of Skein's is replaced.
std::unique_ptr<Sink> make_writer(const std::string& folder, const WriteOptions& options);

}  // namespace skein::ctf
