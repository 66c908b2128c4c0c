// All that each thread was seen to do, as samples and waits, with numbers in place of their texts.
#pragma once

#include <map>
#include <unordered_map>

#include "base/spill_sort.hpp"
#include "model/parcel.hpp"
#include "model/time_range.hpp"

namespace skein::questions {

// Running with one stack, or waiting there for one thing.
struct Activity {
  StackId stack{};
  std::optional<WaitReason> reason;  // none if the thread ran
  std::string object;
  bool awaits_work = false;      // as an event loop, a listener or a thread for signals does
  bool may_await_child = false;  // though it does not say which

  auto operator<=>(const Activity&) const = default;
};

struct SeenThread {
  Key process = 0;
  int64_t tid = 0;
  std::string name;
  TimeRange life;
  Nanos time = 0;  // of its samples and waits together
};

// One wait or sample.
struct Stint {
  Nanos length = 0;  // a wait's duration, or a sample's period
  int64_t awaited_tid = 0;
  uint32_t activity = 0;
  uint16_t switches = 0;  // 0 for a later piece of a wait; capped
  bool is_wait = false;
  bool is_brief = false;  // so that its edges tell nothing about other threads
};

class Activities {
 public:
  // The numbers of a thread and of an activity.
  using Numbers = std::pair<uint32_t, uint32_t>;

  Numbers add(const CpuWait& wait);
  Numbers add(const CpuSample& sample);

  [[nodiscard]] const std::vector<SeenThread>& threads() const { return threads_; }
  [[nodiscard]] const Activity& operator[](uint32_t number) const { return *activities_[number]; }
  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(activities_.size()); }
  [[nodiscard]] uint64_t stints() const { return stints_.size(); }
  // The thread that has this id at that time.
  [[nodiscard]] std::optional<uint32_t> living(int64_t tid, Nanos time) const;

  // Calls visit(thread, time, stint) until it returns false, thread by thread in order of time. A
  // wait's time is its start, and a sample's is when it was taken.
  void read(auto&& visit) {
    for (SpillSort::Reader reader(stints_); reader.next();) {
      if (!visit(static_cast<uint32_t>(reader.key.first), reader.key.second,
                 stint_in(reader.record)))
        return;
    }
  }

 private:
  static Stint stint_in(std::string_view record);
  uint32_t thread_of(const auto& event, TimeRange range);
  uint32_t number_of(Activity activity);

  std::vector<SeenThread> threads_;
  std::unordered_multimap<int64_t, uint32_t> by_tid_;
  std::vector<const Activity*> activities_;
  std::map<Activity, uint32_t> numbers_;
  std::unordered_map<StackId, uint32_t> running_;  // a quicker way to most of the above
  SpillSort stints_;
};

}  // namespace skein::questions
