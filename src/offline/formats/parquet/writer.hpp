#pragma once

#include <memory>

#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::parquet {

// Writes FOLDER/TABLE/rank=N/part-K.parquet, and leaves the partitions of other ranks alone.
std::unique_ptr<Sink> make_writer(const std::string& folder, const WriteOptions& options);

}  // namespace skein::parquet
