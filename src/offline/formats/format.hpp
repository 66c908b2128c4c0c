// What a folder of src/offline/formats/ tells the rest of Skein: see folders.def.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/output.hpp"
#include "formats/input.hpp"
#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein {

// One that cannot be read, or written, leaves those members out.
struct Format {
  std::string_view name;  // for --format

  std::string_view read_as;  // in the list of what Skein reads
  bool (*recognises)(const Input& input) = nullptr;
  std::unique_ptr<Feed> (*open)(const Input& input) = nullptr;

  std::string_view ending;  // empty if only --format chooses it
  std::unique_ptr<Sink> (*create)(const std::string& path, const WriteOptions& options) = nullptr;
  std::vector<std::string> options;  // those of `skein export` that only some formats take
  // Whether a file is beyond doubt of this format, so that an export may replace it. `recognises`
  // only chooses the likeliest reader. Of a compressed file, this is given just the start.
  bool (*is_certainly)(const Input& input) = nullptr;
  bool (*is_built)() = nullptr;  // for a writer that a build may lack
  bool may_be_gzipped = false;
  bool holds_only_requests = false;  // so a cut by time must keep each of them whole
};

// Format::create for a writer that makes one stream of bytes.
template <auto make_writer>
std::unique_ptr<Sink> streamed(const std::string& path, const WriteOptions& options) {
  std::unique_ptr<Output> output = open_output(path);
  if (path.ends_with(".gz")) output = gzipped(std::move(output));
  return make_writer(in_background(std::move(output)), options);
}

#define SKEIN_FOLDER(name)       \
  namespace name {               \
  std::vector<Format> formats(); \
  }
#include "formats/folders.def"
#undef SKEIN_FOLDER

}  // namespace skein
