#include "formats/nsight/waits.hpp"

#include "model/words.hpp"

namespace skein::nsight {
namespace {

// Of ENUM_SAMPLING_THREAD_STATE.
constexpr int64_t running_state = 1;
constexpr int64_t uninterruptible_state = 3;
constexpr int64_t terminated_state = 5;

}  // namespace

std::optional<WaitReason> reason_of_os_call(std::string_view name) {
  const auto is_any = [&](Words names) { return std::ranges::count(names, name) > 0; };
  if (has_any(name, {"try", "unlock"})) return std::nullopt;
  if (name.starts_with("pthread_") && name.ends_with("lock")) return WaitReason::lock;
  if (is_any({"waitpid", "wait", "wait3", "wait4", "waitid", "pthread_join", "system"}))
    return WaitReason::child;
  if ((has_any(name, {"pthread_", "sem_"}) && name.ends_with("wait")) || name == "futex")
    return WaitReason::condition;
  if (name.ends_with("sleep")) return WaitReason::sleep;
  if (is_any({"accept", "accept4", "connect"}) || name.starts_with("recv"))
    return WaitReason::network;
  if (is_any({"fsync", "fdatasync", "msync"})) return WaitReason::disk;
  if (has_any(name, {"poll", "select", "sigwait", "pause"}) && !name.starts_with("epoll_c"))
    return WaitReason::other;
  return std::nullopt;
}

struct Waits::Step {
  enum class Kind : uint8_t { call, stack, leaves, returns };

  Kind kind = Kind::call;
  int64_t state = null;
  Call call;
};

// Through the steps of one thread.
class Waits::Walk {
 public:
  Walk(Waits& waits, int64_t thread)
      : waits_(&waits),
        thread_(thread),
        name_(waits.entities_.thread_name(thread, waits.strings_)) {}

  [[nodiscard]] int64_t thread() const { return thread_; }

  void take(Nanos time, const Step& step) {
    std::erase_if(open_, [&](const Call& call) { return call.start + call.duration < time; });
    switch (step.kind) {
      case Step::Kind::call:
        if (open_.size() < max_open) open_.push_back(step.call);
        return;
      case Step::Kind::stack:
        stack_ = step.call.stack;
        return;
      case Step::Kind::leaves:
        return leave(time, step.state);
      case Step::Kind::returns:
        return come_back(time);
    }
  }

  void add(CpuWait wait, int64_t call_name) {
    wait.process = waits_->entities_.process(thread_);
    wait.tid = Entities::tid_in(thread_);
    wait.thread_name = name_;
    wait.call = waits_->strings_[call_name];
    waits_->import_.add(wait);
  }

 private:
  static constexpr size_t max_open = 64;

  void leave(Nanos time, int64_t state) {
    wait_.reset();
    call_name_ = null;
    if (state == terminated_state) return;
    CpuWait wait = {.start = time, .preempted = state == running_state};
    for (const Call& call : open_) {
      if (call.name != null) call_name_ = call.name;
      if (call.stack != StackId{}) wait.stack = call.stack;
      // The driver waits for the GPU in a poll or on a semaphore.
      if (call.reason && wait.blocked_for != WaitReason::gpu) wait.blocked_for = *call.reason;
    }
    if (state == uninterruptible_state && wait.blocked_for == WaitReason::unknown &&
        has_any(waits_->strings_[call_name_], {"read", "write", "open"}))
      wait.blocked_for = WaitReason::disk;
    wait_ = wait;
  }

  void come_back(Nanos time) {
    if (wait_) {
      wait_->duration = time - wait_->start;
      if (stack_ != StackId{}) wait_->stack = stack_;
      add(*wait_, call_name_);
    }
    wait_.reset();
    stack_ = {};
  }

  Waits* waits_;
  int64_t thread_;
  std::string name_;
  std::vector<Call> open_;
  std::optional<CpuWait> wait_;
  int64_t call_name_ = null;
  StackId stack_{};
};

Waits::Waits(Tables& tables, Strings& strings, Entities& entities, Import& import)
    : tables_(tables),
      strings_(strings),
      entities_(entities),
      import_(import),
      has_switches_(tables.has_rows("SCHED_EVENTS")) {}

void Waits::add(const Call& call) {
  if (!is_valid_span(call.start, call.duration)) return;
  if (has_switches_) return steps_.add({call.thread, call.start}, bytes_of(Step{.call = call}));
  // CUDA mostly spins while it waits.
  if (!call.reason || call.name == null) return;
  Walk(*this, call.thread)
      .add({.start = call.start,
            .duration = call.duration,
            .blocked_for = *call.reason,
            .stack = call.stack},
           call.name);
}

void Waits::add_stack(int64_t thread, Nanos time, StackId stack) {
  if (has_switches_)
    steps_.add({thread, time}, bytes_of(Step{Step::Kind::stack, null, {.stack = stack}}));
}

void Waits::read_switches() {
  tables_.read("SCHED_EVENTS", {"globalTid", "start", "isSchedIn", "threadState"}, [&](Row row) {
    const Step step = {row.count(2) != 0 ? Step::Kind::returns : Step::Kind::leaves,
                       row.integer(3)};
    // Thread 0 is an idle processor, in a profile of the whole system.
    if (is_valid_span(row.integer(1), 0) && Entities::tid_in(row.integer(0)) != 0)
      steps_.add({row.integer(0), row.integer(1)}, bytes_of(step));
  });
  std::optional<Walk> walk;
  steps_.read([&](SortKey key, std::string_view record) {
    if (!walk || walk->thread() != key.first) walk.emplace(*this, key.first);
    walk->take(key.second, ByteReader(record).plain<Step>());
  });
}

}  // namespace skein::nsight
