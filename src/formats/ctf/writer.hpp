#pragma once

#include <memory>

#include "base/output.hpp"
#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::ctf {

std::unique_ptr<Sink> make_writer(const std::string& folder, const WriteOptions& options);

}  // namespace skein::ctf
