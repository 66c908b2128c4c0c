#include "view/session.hpp"

#include <filesystem>

#include "view/lanes/builder.hpp"

namespace skein::view {

Snapshot::Snapshot(index::Subject subject, uint64_t its_generation, index::ShowProgress progress)
    : index(std::move(subject), std::move(progress)),
      file(index.part("lanes",
                      [this](std::unique_ptr<Output> output) {
                        return make_lane_builder(std::move(output), index.subject().selection);
                      })),
      generation(its_generation) {
  // Later questions may need the traces, which by then may have been moved or recorded anew.
  index.open();
}

Session::Session(index::Subject subject, const index::ShowProgress& progress)
    : subject_(std::move(subject)) {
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
  if (last->file.is_recording() && std::ranges::all_of(subject_.paths, is_file))
    take(last->generation + 1, {});
}

// It rests for as long as it worked, which leaves the recorded program its share of the machine.
void Session::take(uint64_t generation, const index::ShowProgress& progress) {
  const Clock::time_point start = Clock::now();
  auto taken = std::make_shared<Snapshot>(subject_, generation, progress);
  due_ = Clock::now() + (Clock::now() - start);
  const std::scoped_lock lock(mutex_);
  snapshot_ = std::move(taken);
}

}  // namespace skein::view
