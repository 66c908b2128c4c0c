#include "base/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/error.hpp"
#include "base/file.hpp"

namespace skein {
namespace {

namespace fs = std::filesystem;

bool is_stream(const std::string& path) {
  std::error_code unused;
  return path == "-" || fs::is_other(fs::status(path, unused));
}

class DirectOutput final : public Output {
 public:
  explicit DirectOutput(File file) : file_(std::move(file)) {}
  void write(std::string_view bytes) override { file_.write(bytes); }
  void commit() override { file_.close(); }

 private:
  File file_;
};

class BorrowedOutput final : public Output {
 public:
  explicit BorrowedOutput(const File& file) : file_(file) {}
  void write(std::string_view bytes) override { file_.write(bytes); }
  void commit() override {}

 private:
  const File& file_;
};

// Where the file system allows, the file has no name until it is whole, so that not even SIGKILL
// leaves a part behind.
class AtomicOutput final : public Output {
 public:
  AtomicOutput(const std::string& path, const fs::path& target)
      : target_(target), draft_(target.parent_path() / (".skein-" + std::to_string(getpid()))) {
    int descriptor = -1;
    if (access("/proc/self/fd", X_OK) == 0) {
      descriptor = open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    }
    if (descriptor < 0) {
      descriptor = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
      if (descriptor < 0) throw file_error("write", path, errno);
      draft_exists_ = true;
    }
    file_ = File(descriptor, path);
  }

  ~AtomicOutput() override {
    if (draft_exists_) unlink(draft_.c_str());
  }

  void write(std::string_view bytes) override { file_.write(bytes); }

  void commit() override {
    if (!draft_exists_) {
      const std::string self = "/proc/self/fd/" + std::to_string(file_.descriptor());
      if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
        throw file_error("write", file_.path(), errno);
      }
      draft_exists_ = true;
    }
    file_.close();
    if (rename(draft_.c_str(), target_.c_str()) != 0)
      throw file_error("write", file_.path(), errno);
    draft_exists_ = false;
  }

 private:
  fs::path target_;
  fs::path draft_;
  bool draft_exists_ = false;
  File file_;
};

}  // namespace

std::unique_ptr<Output> open_output(const std::string& path) {
  if (path == "-")
    return std::make_unique<DirectOutput>(File(dup(STDOUT_FILENO), "standard output"));

  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    return std::make_unique<DirectOutput>(File::open(path, O_WRONLY));
  }
  // Renaming would replace a read-only file without a word.
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) throw file_error("write", path, errno);

  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) throw file_error("write", path, error.value());
  return std::make_unique<AtomicOutput>(path, target);
}

std::unique_ptr<Output> output_into(const File& file) {
  return std::make_unique<BorrowedOutput>(file);
}

DraftPath::DraftPath(const std::string& target) : target_(target) {
  std::error_code error;
  if (is_stream(target)) {
    folder_ = fs::path(File::temporary().path()).parent_path();
  } else {
    if (fs::exists(target, error) && access(target.c_str(), W_OK) != 0)
      throw file_error("write", target, errno);
    fs::path whole = fs::weakly_canonical(fs::absolute(target, error), error);
    if (!whole.has_filename()) whole = whole.parent_path();
    target_ = whole;
    folder_ = whole.parent_path();
  }
  folder_ += "/.skein-XXXXXX";
  if (mkdtemp(folder_.data()) == nullptr) throw file_error("write", target, errno);
  path_ = folder_ + "/draft";
}

DraftPath::~DraftPath() {
  std::error_code unused;
  fs::remove_all(folder_, unused);
}

void DraftPath::commit() {
  if (is_stream(target_)) {
    constexpr size_t piece = size_t{1} << 20;
    const File draft = File::open(path_, O_RDONLY);
    const std::unique_ptr<Output> output = open_output(target_);
    for (uint64_t at = 0; at < draft.size(); at += piece) output->write(draft.read_at(at, piece));
    return output->commit();
  }
  std::error_code unused;
  if (fs::is_directory(path_, unused) && fs::is_directory(target_, unused)) {
    fs::rename(target_, folder_ + "/replaced", unused);
  }
  if (rename(path_.c_str(), target_.c_str()) != 0) throw file_error("write", target_, errno);
}

}  // namespace skein
