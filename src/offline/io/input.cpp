#include "io/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/error.hpp"
#include "io/decode.hpp"

namespace skein::io {
namespace {

// Feeds seek and read more than once, so a pipe is first copied to disk.
void make_seekable(Input& input) {
  struct stat status {};
  fstat(input.file.descriptor(), &status);
  if (S_ISREG(status.st_mode)) return;
  if (S_ISCHR(status.st_mode))
    throw Error(in_quotes(input.path) + " is a device, not a trace", "name a file or a pipe");

  File copy = File::temporary();
  std::string buffer(size_t{256} << 10, '\0');
  while (const ssize_t count = read(input.file.descriptor(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw file_error("read", input.path, errno);
    if (count > 0) copy.write({buffer.data(), static_cast<size_t>(count)});
  }
  input.file = {copy.release(), input.path};
  input.is_copy = true;
}

}  // namespace

Input open_input(const std::string& path, const std::function<void(double)>& progress) {
  Input input = {.path = path == "-" ? "standard input" : path,
                 .is_copy = path == "-",
                 .progress = progress ? progress : [](double /*done*/) {}};
  if (std::error_code unused; std::filesystem::is_directory(path, unused)) return input;
  input.file = path == "-" ? File(dup(STDIN_FILENO), input.path) : File::open(path, O_RDONLY);
  make_seekable(input);
  const auto read_head = [&] { input.head = input.file.read_at(0, Input::head_size); };
  const uint64_t size = input.file.size();
  read_head();
  // A download may compress a file once more.
  for (int round = 0; round < 2 && decompress(input, size); ++round) read_head();
  if (convert_to_utf8(input)) read_head();
  if (input.head.empty())
    throw Error(in_quotes(input.path) + " is empty",
                "record a trace with `skein record -- PROGRAM`");
  return input;
}

}  // namespace skein::io
