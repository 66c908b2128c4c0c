#include "view/session.hpp"

#include <fcntl.h>

#include <filesystem>

#include "store/live_location.hpp"
#include "view/lanes/builder.hpp"

namespace skein::view {
namespace {

bool is_regular(const std::string& path) {
  std::error_code unused;
  return path != "-" && std::filesystem::is_regular_file(path, unused);
}

}  // namespace

Snapshot::Snapshot(index::Subject subject, index::ShowProgress progress, const Snapshot* previous,
                   uint64_t least_chapter, std::shared_ptr<index::Part> lanes)
    : index(std::move(subject), std::move(progress)),
      file(lanes ? std::move(lanes)
                 : index.part("lanes",
                              [this](std::unique_ptr<Output> output) {
                                return make_lane_builder(std::move(output),
                                                         index.subject().selection);
                              })),
      generation(previous == nullptr ? 0 : previous->generation + 1),
      least_chapter_(least_chapter),
      census_(previous == nullptr ? std::make_shared<Census>() : previous->census_) {
  // Later questions may need the traces, which by then may have been moved or recorded anew.
  // To open one that is being recorded would read it from its start.
  if (!file.is_recording()) index.open();
}

const Chapters& Snapshot::chapters() {
  const std::scoped_lock lock(summing_);
  if (!chapters_) chapters_.emplace(index, file, least_chapter_, *census_);
  return *chapters_;
}

const Ledger& Snapshot::ledger() {
  const std::scoped_lock lock(balancing_);
  if (!ledger_) ledger_.emplace(index);
  return *ledger_;
}

Session::Session(index::Subject subject, const Options& options)
    : subject_(std::move(subject)), least_chapter_(options.least_chapter) {
  take(nullptr, options.progress);
  if (options.base) base_ = std::make_unique<Snapshot>(*options.base, options.progress);
}

std::shared_ptr<Snapshot> Session::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return snapshot_;
}

void Session::follow() {
  const std::unique_lock lock(following_, std::try_to_lock);
  if (!lock.owns_lock() || Clock::now() < due_) return;
  const std::shared_ptr<Snapshot> last = snapshot();
  if (last->file.is_recording() && std::ranges::all_of(subject_.paths, is_regular))
    take(last.get(), {});
}

std::shared_ptr<index::Part> Session::live_lanes(const index::ShowProgress& progress) {
  const std::vector<std::string>& paths = subject_.paths;
  if (paths.size() != 1 || !subject_.selection.is_everything() || !is_regular(paths[0]) ||
      !store::is_being_recorded(File::open(paths[0], O_RDONLY))) {
    follower_.reset();
    return nullptr;
  }
  if (!follower_) follower_.emplace(paths[0], Follower::Limits());
  if (!progress) return follower_->update();
  std::shared_ptr<index::Part> lanes =
      follower_->update([&](double done) { progress("Indexing", done); });
  progress("", 1);
  return lanes;
}

// It rests for as long as it worked, which leaves the recorded program its share of the machine.
void Session::take(const Snapshot* previous, const index::ShowProgress& progress) {
  const Clock::time_point start = Clock::now();
  auto taken = std::make_shared<Snapshot>(subject_, progress, previous, least_chapter_,
                                          live_lanes(progress));
  due_ = Clock::now() + (Clock::now() - start);
  const std::scoped_lock lock(mutex_);
  snapshot_ = std::move(taken);
}

}  // namespace skein::view
