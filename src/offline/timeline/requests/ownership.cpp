#include "timeline/requests/ownership.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace skein::timeline {

void Ownership::add_scope(Key thread, Nanos start, Nanos end, EventId zone, EventId batch) {
  scopes_.add(thread, start, {thread, start, end, zone, batch});
}

void Ownership::add_window(const RequestBatch& batch) {
  windows_.add(0, batch.start,
               {batch.start, batch.end(), batch.id, std::hash<std::string_view>()(batch.name)});
}

void Ownership::add_call(std::string_view caller, std::string_view callee) {
  calls_.emplace(std::hash<std::string_view>()(caller), std::hash<std::string_view>()(callee));
}

void Ownership::add(const Work& work) {
  by_thread_.add(work.launch_thread, work.launch_start, work);
}

// Ids break the ties of a clock that is too coarse: they grow in the order in which zones begin.
void Ownership::match_scopes(const std::function<void(const Work&)>& receive) {
  std::vector<Claim> open;
  by_thread_.take_all([&](Work work) {
    const SortKey place = {static_cast<int64_t>(work.launch_thread), work.launch_start};
    const auto is_over = [&](const Claim& scope) {
      return scope.thread != work.launch_thread ||
             (scope.end <= work.launch_start && scope.start < work.launch_start);
    };
    scopes_.take_while(
        [&](const Claim& scope) {
          return !(place < SortKey{static_cast<int64_t>(scope.thread), scope.start});
        },
        [&](const Claim& scope) {
          if (!is_over(scope)) open.push_back(scope);
        });
    std::erase_if(open, is_over);
    EventId innermost = 0;
    for (const Claim& scope : open) {
      if (scope.zone < innermost || scope.zone > work.launch_id) continue;
      innermost = scope.zone;
      work.batch_id = scope.batch;
    }
    receive(work);
  });
}

void Ownership::Habit::note(std::span<const Window> open) {
  if (open.empty()) return;
  for (const Window& window : open.first(batches == 0 ? open.size() : 0)) {
    if (std::ranges::count(models, window.model) == 0) models.push_back(window.model);
  }
  std::erase_if(models,
                [&](size_t model) { return std::ranges::count(open, model, &Window::model) == 0; });
  if (std::ranges::count(open, latest, &Window::batch) != 0) return;
  latest = open.back().batch;
  ++batches;
}

// Triton gives each instance of a model a thread. A few launches could agree by chance.
bool Ownership::Habit::allows(const Window& window) const {
  constexpr uint64_t convincing = 16;
  return batches < convincing || models.size() != 1 || models[0] == window.model;
}

void Ownership::Pipeline::note(const Work& work, const Window& newest, bool has_rivals) {
  if (newest.batch != window_.batch) {
    end_batch();
    window_ = newest;
    work_end_ = work.end;
  }
  work_end_ = std::max(work_end_, work.end);
  had_rivals_ |= has_rivals;
}

void Ownership::Pipeline::end_batch() {
  if (!std::exchange(had_rivals_, false)) return;
  // For a thread to notice that the work is done, and for the error of the GPU's clock.
  constexpr Nanos slack = 200'000;
  const Nanos lag = window_.end - work_end_;
  ++trials_;
  if (lag < -slack || lag > (window_.end - window_.start) / 4 + slack) ++misses_;
}

bool Ownership::Pipeline::is_proven() const {
  return trials_ >= 4 && misses_ * 10 <= trials_;
}

void Ownership::sweep(Sorted<Work>& by_time,
                      const std::function<void(Work, std::span<const Window>)>& visit) {
  Sorted<Window> windows = std::exchange(windows_, {});
  std::vector<Window> open;
  std::exchange(by_time, {}).take_all([&](const Work& work) {
    const auto is_over = [&](const Window& window) { return window.end <= work.launch_start; };
    windows.take_while([&](const Window& window) { return window.start <= work.launch_start; },
                       [&](const Window& window) {
                         if (is_over(window)) return;
                         open.push_back(window);
                         windows_.add(0, window.start, window);
                       });
    std::erase_if(open, is_over);
    by_time.add(0, work.launch_start, work);
    visit(work, open);
  });
}

void Ownership::drain(Findings& findings, const std::function<void(const Work&)>& receive) {
  Sorted<Work> by_time;
  const bool has_windows = !windows_.empty();
  match_scopes([&](const Work& work) {
    const bool is_settled = work.batch_id != 0 || work.launch_thread == 0 || !has_windows;
    is_settled ? receive(work) : by_time.add(0, work.launch_start, work);
  });

  std::unordered_map<Key, Habit> habits;
  sweep(by_time, [&](const Work& work, auto open) { habits[work.launch_thread].note(open); });
  for (auto& [thread, habit] : habits) {
    std::erase_if(habit.models, [&, all = habit.models](size_t model) {
      return std::ranges::any_of(all, [&](size_t other) {
        return calls_.contains({model, other});
      });
    });
  }
  std::vector<Window> candidates;
  const auto find_candidates = [&](const Work& work, std::span<const Window> open) {
    candidates.clear();
    std::ranges::copy_if(open, std::back_inserter(candidates), [&](const Window& each) {
      return habits[work.launch_thread].allows(each);
    });
    return !candidates.empty();
  };

  std::unordered_map<Key, Pipeline> pipelines;
  sweep(by_time, [&](const Work& work, auto open) {
    if (find_candidates(work, open))
      pipelines[work.launch_thread].note(work, candidates.back(), candidates.size() > 1);
  });
  for (auto& [thread, pipeline] : pipelines) pipeline.end_batch();

  uint64_t ambiguous = 0;
  sweep(by_time, [&](Work work, auto open) {
    if (!find_candidates(work, open)) return receive(work);
    const Window& newest = candidates.back();
    const bool are_of_one_model =
        std::ranges::count(candidates, newest.model, &Window::model) == std::ssize(candidates);
    if (candidates.size() == 1 || (are_of_one_model && pipelines[work.launch_thread].is_proven())) {
      work.batch_id = newest.batch;
    } else {
      ++ambiguous;
    }
    receive(work);
  });
  findings.derive("ambiguous_batch", ambiguous,
                  "GPU operations were launched while several inferred batches were computing, and "
                  "are left unattributed.");
}

}  // namespace skein::timeline
