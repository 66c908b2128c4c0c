#include "io/inputs.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/error.hpp"
#include "io/copies.hpp"
#include "io/filters.hpp"
#include "io/formats.hpp"
#include "io/input.hpp"
#include "store/framing.hpp"
#include "store/sink.hpp"
#include "store/source.hpp"

namespace skein::io {
namespace {

// An open import holds tens of megabytes and a few temporary files.
constexpr size_t most_kept_open = 4;

auto version_of(const File& file) {
  struct stat status {};
  fstat(file.descriptor(), &status);
  return std::tuple(status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

// A finished .skein file, which is open only while it is read.
class Reopened final : public Source {
 public:
  explicit Reopened(const Input& input)
      : path_(std::filesystem::absolute(input.path)), version_(version_of(input.file)) {}

  void read(Detail detail, const Receiver& receive) override { open()->read(detail, receive); }
  void read_some(const Need& needs_zones, const Receiver& receive) override {
    open()->read_some(needs_zones, receive);
  }

 private:
  [[nodiscard]] std::unique_ptr<Source> open() const {
    File file = File::open(path_, O_RDONLY);
    if (version_of(file) != version_)
      throw Error(in_quotes(path_) + " has changed while it was being read", "start again");
    return store::open_source(std::move(file));
  }

  std::string path_;
  decltype(version_of(File())) version_;
};

// One temporary file, with converted traces one after another.
class Shelf {
 public:
  std::unique_ptr<Source> add(std::unique_ptr<Source> source, const timeline::Progress& progress) {
    if (!file_) file_ = std::make_shared<File>(File::temporary());
    const uint64_t start = file_->size();
    const Findings found =
        timeline::replay({&source, 1}, {}, *store::make_sink(output_into(*file_)), progress);
    // The copy has no secrets, and the user's file still does.
    Findings of_original;
    for (const Finding& finding : found.all()) {
      if (finding.kind == "secrets_masked") of_original.add(finding);
    }
    return with_findings(store::open_part(file_, start, file_->size()), std::move(of_original));
  }

 private:
  std::shared_ptr<File> file_;
};

}  // namespace

Sources open_inputs(std::span<const std::string> paths, const Opening& opening) {
  const bool are_many = paths.size() > most_kept_open;
  Shelf shelf;
  Sources sources;
  const auto progress = [&](double done) {
    if (opening.progress)
      opening.progress((static_cast<double>(sources.size()) + done) /
                       static_cast<double>(paths.size()));
  };
  for (const std::string& path : paths) {
    Input input = open_input(path, progress);
    input.wants_args = opening.wants_args;
    const bool is_stored = store::looks_like_store(input.head);
    std::unique_ptr<Source> closed;
    if (are_many && is_stored && !input.is_copy) closed = std::make_unique<Reopened>(input);
    std::unique_ptr<Source> source = open_trace(std::move(input));
    if (closed) {
      if (!source->is_live()) source = sanitised(std::move(closed), /*is_foreign=*/false);
    } else if (!is_stored && (are_many || opening.converts)) {
      source = shelf.add(std::move(source), progress);
    }
    sources.push_back(std::move(source));
  }
  return without_copies(std::move(sources), paths);
}

}  // namespace skein::io
