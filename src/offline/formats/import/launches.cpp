#include "formats/import/launches.hpp"

namespace skein {
namespace {

// Within a correlation the stack comes first, then the launches by start, and then the work.
constexpr int64_t stack_place = INT64_MIN;
constexpr int64_t op_place = INT64_MAX - 1;
constexpr int64_t range_place = INT64_MAX;

struct Launch {
  EventId id;
  Key thread;
  Nanos start;
  Nanos end;
};

class Candidates {
 public:
  void clear() {
    launches_.clear();
    spans_threads_ = false;
    stack_ = {};
  }

  void set_stack(StackId stack) { stack_ = stack; }

  [[nodiscard]] bool spans_threads() const { return spans_threads_; }

  void add(const Launch& launch) {
    constexpr size_t limit = 4096;
    spans_threads_ |= !launches_.empty() && launch.thread != launches_.back().thread;
    const bool is_nested = !launches_.empty() && launch.thread == launches_.back().thread &&
                           launch.end <= launches_.back().end;
    if (!is_nested && launches_.size() < limit) launches_.push_back(launch);
  }

  // Returns the times of the launch. Of one that only an arrow tells, there are none.
  std::optional<TimeRange> choose_for(auto& work) const {
    if constexpr (requires { work.stack; }) {
      if (stack_ != StackId{}) work.stack = stack_;
    }
    if (launches_.empty()) return std::nullopt;
    const auto later = std::ranges::upper_bound(launches_, work.start, {}, &Launch::start);
    const Launch& chosen = *(later == launches_.begin() ? later : later - 1);
    work.launch_id = chosen.id;
    if constexpr (requires { work.launch; }) work.launch.thread = chosen.thread;
    if (chosen.thread == 0) return std::nullopt;
    return TimeRange{chosen.start, chosen.end};
  }

 private:
  std::vector<Launch> launches_;
  bool spans_threads_ = false;
  StackId stack_{};
};

}  // namespace

void Launches::add_launch(Correlation correlation, const Slice& zone) {
  sort_.add({static_cast<int64_t>(correlation), zone.start},
            bytes_of(Launch{zone.id, zone.thread, zone.start, zone.end()}));
}

void Launches::add_stack(Correlation correlation, StackId stack) {
  sort_.add({static_cast<int64_t>(correlation), stack_place}, bytes_of(stack));
}

void Launches::add(Correlation correlation, const GpuOp& op) {
  row_.clear();
  row_.event(op);
  sort_.add({static_cast<int64_t>(correlation), op_place}, row_.bytes());
}

void Launches::add(Correlation correlation, const GpuRange& range) {
  row_.clear();
  row_.event(range);
  sort_.add({static_cast<int64_t>(correlation), range_place}, row_.bytes());
}

void Launches::for_each(const std::function<void(const Work&)>& visit) {
  Parcel unused;
  const auto keep_none = [&](const Work& work) {
    visit(work);
    unused.arena.clear();
    return false;
  };
  read(unused, keep_none, [] {});
}

void Launches::read(Parcel& parcel, const Filter& keeps, const std::function<void()>& flush) {
  Candidates candidates;
  int64_t correlation = 0;
  uint64_t ambiguous = 0;
  sort_.read([&](SortKey key, std::string_view record) {
    if (std::exchange(correlation, key.first) != key.first) candidates.clear();
    if (key.second == stack_place) return candidates.set_stack(ByteReader(record).plain<StackId>());
    if (key.second < op_place) return candidates.add(ByteReader(record).plain<Launch>());
    RowReader row(parcel.keep(record));
    const auto add_to = [&]<class Event>(std::vector<Event>& table) {
      auto event = row.event<Event>(parcel.arena);
      const std::optional<TimeRange> launch = candidates.choose_for(event);
      if (keeps({event.queue, key.second == op_place, {event.start, event.end()}, launch}))
        table.push_back(event);
    };
    if (key.second == op_place && candidates.spans_threads()) ++ambiguous;
    key.second == op_place ? add_to(parcel.gpu_ops) : add_to(parcel.gpu_ranges);
    if (parcel.is_full()) flush();
  });
  if (ambiguous == 0) return;
  parcel.findings.push_back(
      {"ambiguous_launch", ambiguous,
       "Calls on several threads have the correlation of one GPU operation, which takes the last "
       "before it. If ranks were merged, name their own files instead."});
}

}  // namespace skein
