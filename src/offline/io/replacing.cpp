#include "io/replacing.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/inflate.hpp"
#include "io/formats.hpp"
#include "store/live_location.hpp"

namespace skein::io {
namespace {

// Unlike open_input(), it takes no longer for a large file.
Input start_of_file(const std::string& path) {
  Input input = {.path = path, .file = File::open(path, O_RDONLY), .progress = [](double) {}};
  input.head = input.file.read_at(0, Input::head_size);
  if (const std::unique_ptr<Inflater> inflater = Inflater::for_file(input.head)) {
    input.file = File::temporary();
    input.is_copy = true;
    inflater->add(input.head, [&](std::string_view bytes) {
      if (input.file.size() <= Input::head_size) input.file.write(bytes);
    });
    input.head = input.file.read_at(0, Input::head_size);
  }
  return input;
}

bool is_trace_or_export(const std::string& path) {
  try {
    const Input input = start_of_file(path);
    return input.head.empty() || std::ranges::any_of(all_formats(), [&](const Format& format) {
             return format.is_certainly != nullptr && format.is_certainly(input);
           });
  } catch (const std::runtime_error&) {
    return false;  // what cannot be read is not known to be one
  }
}

}  // namespace

void refuse_to_replace_other_files(const std::string& path, std::string_view remedy) {
  if (std::error_code unused; path == "-" || !std::filesystem::is_regular_file(path, unused))
    return;
  if (!is_trace_or_export(path))
    throw Error(in_quotes(path) + " exists, and is neither a trace nor an export", remedy);
  const File file = File::open(path, O_RDONLY);
  if (store::is_being_recorded(file)) throw Error(in_quotes(path) + " is being recorded", remedy);
  if (store::open_live_buffers(file, O_RDONLY).is_open())
    throw Error(in_quotes(path) + " is what a killed recording has left", remedy);
}

}  // namespace skein::io
