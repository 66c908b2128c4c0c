#include "index/inputs.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/error.hpp"
#include "formats/otlp/received.hpp"
#include "index/conversion.hpp"
#include "io/copies.hpp"
#include "io/filters.hpp"
#include "io/formats.hpp"
#include "io/input.hpp"
#include "store/feed.hpp"
#include "store/framing.hpp"

namespace skein::index {
namespace {

// An open import holds tens of megabytes and a few temporary files.
constexpr size_t most_kept_open = 4;

// A file as it was when it was first opened.
struct Original {
  std::string path;
  std::optional<std::string> version = version_of(path);

  void check() const {
    if (version && version_of(path) != version)
      throw Error(in_quotes(path) + " has changed while it was being read", "start again");
  }
};

// A finished .skein file, which is open only while it is read.
class Reopened final : public Feed {
 public:
  explicit Reopened(const std::string& path) : original_{std::filesystem::absolute(path)} {}

  void read(Detail detail, const Receiver& receive) override {
    original_.check();
    otlp::with_received_spans(store::open_feed(File::open(original_.path, O_RDONLY)))
        ->read(detail, receive);
  }

 private:
  Original original_;
};

class Opener {
 public:
  Opener(bool wants_args, Cache& cache, bool are_many)
      : wants_args_(wants_args), cache_(cache), are_many_(are_many) {}

  std::unique_ptr<Feed> open(const std::string& path, const timeline::Progress& progress) {
    const Original original = {path};
    const Part::Path place =
        original.version ? cache_.path_for((wants_args_ ? "whole " : "bare ") + *original.version)
                         : std::nullopt;
    // For a conversion that turns out to be damaged, or that the cache has dropped.
    const Part::Make make_again = [original,
                                   wants_args = wants_args_](std::unique_ptr<Output> output) {
      original.check();
      Input input = io::open_input(original.path, {});
      input.wants_args = wants_args;
      convert(*io::open_trace(std::move(input)), *output, [](double /*done*/) {});
    };
    const auto from_cache = [=] {
      const std::shared_ptr<Part> found = Part::find(place, make_again);
      return found ? found : Part::build(place, make_again);
    };
    if (Part::find(place, make_again)) return converted_feed(from_cache);

    constexpr double parsed = 0.8;
    Input input = io::open_input(path, [&](double done) { progress(parsed * done); });
    input.wants_args = wants_args_;
    const bool is_own = store::looks_like_store(input.head);
    const bool can_reopen = is_own && !input.is_copy;
    std::unique_ptr<Feed> feed = io::open_trace(std::move(input));
    if (feed->is_live() || (!are_many_ && (is_own || !place))) return feed;
    if (can_reopen) return io::sanitised(std::make_unique<Reopened>(path), /*is_foreign=*/false);

    const Part::Make make = [&](std::unique_ptr<Output> output) {
      convert(*feed, *output, [&](double done) { progress(parsed + (1 - parsed) * done); });
    };
    cache_.note_growth();
    if (!are_many_) return Part::keep(place, make) ? converted_feed(from_cache) : std::move(feed);
    std::shared_ptr<Part> part = Part::build(place, make, shelf_);
    if (part->is_kept()) return converted_feed(from_cache);
    part->make_with(make_again);
    return converted_feed(
        [held = std::move(part)]() -> const std::shared_ptr<Part>& { return held; });
  }

 private:
  bool wants_args_;
  Cache& cache_;
  bool are_many_;
  std::shared_ptr<File> shelf_ = std::make_shared<File>();
};

}  // namespace

Feeds open_inputs(std::span<const std::string> paths, bool wants_args, Cache& cache,
                  const timeline::Progress& progress) {
  Opener opener(wants_args, cache, paths.size() > most_kept_open);
  Feeds feeds;
  for (const std::string& path : paths) {
    feeds.push_back(opener.open(path, [&](double done) {
      progress((static_cast<double>(feeds.size()) + done) / static_cast<double>(paths.size()));
    }));
  }
  return io::without_copies(std::move(feeds), paths);
}

}  // namespace skein::index
