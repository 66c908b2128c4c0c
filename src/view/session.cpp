#include "view/session.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "io/inputs.hpp"
#include "view/cache.hpp"
#include "view/index/indexer.hpp"

namespace skein::view {
namespace {

timeline::Progress of_step(const ShowProgress& progress, std::string_view step) {
  return [&progress, step](double done) {
    if (progress) progress(step, done);
  };
}

}  // namespace

Snapshot::Snapshot(Subject subject, uint64_t generation, const ShowProgress& progress)
    : subject_(std::move(subject)), generation_(generation) {
  if (subject_.uses_cache) cached_ = cache_path(subject_.paths, subject_.selection);
  if (cached_ && load(*cached_)) return;
  open_sources(progress);
  // Live buffers change while the file stays as it is.
  if (std::ranges::any_of(sources_, &Source::is_live)) cached_.reset();
  if (cached_) {
    write_index(open_output(*cached_), progress);
    if (load(*cached_)) return;
  }
  File file = File::temporary();
  write_index(output_into(file), progress);
  index_ = std::make_unique<Index>(std::move(file));
}

bool Snapshot::load(const std::string& cached) {
  try {
    index_ = std::make_unique<Index>(File::open(cached, O_RDONLY));
  } catch (const std::runtime_error&) {
    return false;
  }
  tidy_cache(cached);
  return true;
}

void Snapshot::open_sources(const ShowProgress& progress) {
  sources_ = io::open_inputs(subject_.paths,
                             {.converts = true, .progress = of_step(progress, "Importing")});
}

void Snapshot::write_index(std::unique_ptr<Output> output, const ShowProgress& progress) {
  timeline::replay(sources_, subject_.selection,
                   *make_indexer(std::move(output), subject_.selection),
                   of_step(progress, "Indexing"));
}

void Snapshot::read(const std::function<void(const Sources&, const timeline::Selection&)>& work) {
  const std::scoped_lock lock(reading_);
  if (sources_.empty()) {
    if (cache_path(subject_.paths, subject_.selection) != cached_)
      throw Error("the trace has changed since the viewer was started", "start it again");
    open_sources({});
  }
  work(sources_, subject_.selection);
}

void Snapshot::replay(Sink& sink, const timeline::Progress& progress) {
  read([&](const Sources& sources, const timeline::Selection& selection) {
    timeline::replay(sources, selection, sink, progress);
  });
}

std::string Snapshot::remembered(const std::string& key, const std::function<std::string()>& make) {
  const std::scoped_lock lock(reading_);
  const auto known = answers_.find(key);
  return known != answers_.end() ? known->second : answers_.emplace(key, make()).first->second;
}

Session::Session(Subject subject, const ShowProgress& progress) : subject_(std::move(subject)) {
  take(0, progress);
}

std::shared_ptr<Snapshot> Session::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return snapshot_;
}

void Session::follow() {
  const std::unique_lock lock(following_, std::try_to_lock);
  if (!lock.owns_lock() || Clock::now() < due_) return;
  const auto is_file = [](const std::string& path) {
    std::error_code unused;
    return path != "-" && std::filesystem::is_regular_file(path, unused);
  };
  const std::shared_ptr<Snapshot> last = snapshot();
  if (last->index().is_recording() && std::ranges::all_of(subject_.paths, is_file))
    take(last->generation() + 1, {});
}

// It rests for as long as it worked, which leaves the recorded program its share of the machine.
void Session::take(uint64_t generation, const ShowProgress& progress) {
  const Clock::time_point start = Clock::now();
  auto taken = std::make_shared<Snapshot>(subject_, generation, progress);
  due_ = Clock::now() + (Clock::now() - start);
  const std::scoped_lock lock(mutex_);
  snapshot_ = std::move(taken);
}

}  // namespace skein::view
