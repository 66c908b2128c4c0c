#include "base/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/drafts.hpp"
#include "base/text.hpp"

namespace skein {
namespace {

class DirectOutput final : public Output {
 public:
  explicit DirectOutput(File file) : file_(std::move(file)) {}
  void write(std::string_view bytes) override { file_.write(bytes); }
  void commit() override { file_.close(); }

 private:
  File file_;
};

class TerminalOutput final : public Output {
 public:
  explicit TerminalOutput(File file) : file_(std::move(file)) {}
  void write(std::string_view bytes) override { file_.write(printable_lines(bytes)); }
  void commit() override {}

 private:
  File file_;
};

class AtomicOutput final : public Output {
 public:
  AtomicOutput(const std::string& path, mode_t mode) : draft_(path, mode) {}
  void write(std::string_view bytes) override { draft_.file().write(bytes); }
  void commit() override { draft_.commit(); }

 private:
  DraftFile draft_;
};

}  // namespace

std::unique_ptr<Output> open_output(const std::string& path, mode_t mode) {
  std::error_code unused;
  const std::filesystem::file_status status = std::filesystem::status(path, unused);
  if (path != "-" && (!exists(status) || is_regular_file(status)))
    return std::make_unique<AtomicOutput>(path, mode);
  File file =
      path == "-" ? File(dup(STDOUT_FILENO), "standard output") : File::open(path, O_WRONLY);
  if (isatty(file.descriptor()) != 0) return std::make_unique<TerminalOutput>(std::move(file));
  return std::make_unique<DirectOutput>(std::move(file));
}

}  // namespace skein
