#include "io/formats.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/output.hpp"
#include "formats/chrome/writer.hpp"
#include "store/framing.hpp"
#include "store/sink.hpp"
#include "store/source.hpp"

namespace skein::io {
namespace {

// A format that cannot be read, or written, leaves those functions null.
struct Format {
  std::string_view name;
  std::string_view ending;
  bool (*recognises)(std::string_view head);
  std::unique_ptr<Source> (*open)(File file);
  std::unique_ptr<Sink> (*create)(std::unique_ptr<Output> output, const WriteOptions& options);
  bool may_be_gzipped;
};

constexpr std::array<Format, 2> formats = {{
    {"skein", ".skein", store::looks_like_store, store::open_source,
     [](std::unique_ptr<Output> output, const WriteOptions& /*options*/) {
       return store::make_sink(std::move(output));
     },
     false},
    {"chrome", ".json", nullptr, nullptr, chrome::make_writer, true},
}};

// Sources seek and read more than once, so a pipe is first copied to disk.
File seekable(File file) {
  struct stat status {};
  fstat(file.descriptor(), &status);
  if (S_ISREG(status.st_mode)) return file;
  if (S_ISCHR(status.st_mode)) {
    throw Error(in_quotes(file.path()) + " is a device, not a trace", "name a file or a pipe");
  }

  File copy = File::temporary();
  std::string buffer(size_t{256} << 10, '\0');
  while (const ssize_t count = read(file.descriptor(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw file_error("read", file.path(), errno);
    if (count > 0) copy.write({buffer.data(), static_cast<size_t>(count)});
  }
  return {copy.release(), file.path()};
}

}  // namespace

std::unique_ptr<Source> open_trace(const std::string& path) {
  File file = seekable(path == "-" ? File(dup(STDIN_FILENO), "standard input")
                                   : File::open(path, O_RDONLY));
  const std::string head = file.read_at(0, 4096);
  if (head.empty()) {
    throw Error(in_quotes(file.path()) + " is empty",
                "record a trace with `skein record -- PROGRAM`");
  }
  for (const Format& format : formats) {
    if (format.recognises != nullptr && format.recognises(head))
      return format.open(std::move(file));
  }
  throw Error(in_quotes(file.path()) + " is not a trace that Skein reads",
              "name a .skein file, as `skein record -- PROGRAM` writes");
}

std::unique_ptr<Sink> create_trace(const std::string& path, std::string_view format_name,
                                   const WriteOptions& options) {
  const bool is_gzipped = path.ends_with(".gz");
  const std::string_view wanted = format_name.empty() ? format_by_ending(path) : format_name;

  for (const Format& format : formats) {
    if (format.name != wanted || format.create == nullptr) continue;
    if (is_gzipped && !format.may_be_gzipped) {
      throw Error(fmt::format("the {} format is not read from gzip", format.name),
                  "leave .gz off " + in_quotes(path));
    }
    std::unique_ptr<Output> output = open_output(path);
    return format.create(is_gzipped ? gzipped(std::move(output)) : std::move(output), options);
  }
  throw Error(format_name.empty() ? "cannot tell the format from the ending of " + in_quotes(path)
                                  : "cannot write the format " + in_quotes(format_name),
              "--format takes " + writable_formats());
}

std::string_view format_by_ending(std::string_view path) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  for (const Format& format : formats) {
    if (path.ends_with(format.ending)) return format.name;
  }
  return {};
}

std::string writable_formats() {
  std::string list;
  for (const Format& format : formats) {
    if (format.create == nullptr) continue;
    list += fmt::format("{}{} ({}{})", list.empty() ? "" : ", ", format.name, format.ending,
                        format.may_be_gzipped ? fmt::format(", {}.gz", format.ending) : "");
  }
  return list;
}

}  // namespace skein::io
