#pragma once

#include <memory>

#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::rocpd {

// The file appears whole or not at all.
std::unique_ptr<Sink> make_writer(const std::string& path, const WriteOptions& options);

// Removes the journals of an earlier database there, which SQLite would apply to a new one.
void remove_journals(const std::string& path);

}  // namespace skein::rocpd
