#include "formats/lttng/helpers.hpp"

#include <fmt/core.h>

#include "model/memory.hpp"
#include "model/values.hpp"
#include "model/vocabulary.hpp"
#include "model/words.hpp"

namespace skein::lttng {

namespace {

uint64_t number_in(Args fields, std::string_view name) {
  const Value* const value = find_arg(fields, name);
  if (value == nullptr) return 0;
  const auto* const natural = std::get_if<uint64_t>(value);
  return natural != nullptr ? *natural : as_integer(*value).value_or(0);
}

// Of an array of bytes, which is the text "[1,2,3]".
std::string bytes_in(std::string_view list) {
  std::string bytes;
  bool is_in_number = false;
  for (const char c : list) {
    if (is_digit(c) && !is_in_number) bytes += '\0';
    is_in_number = is_digit(c);
    if (is_in_number) bytes.back() = static_cast<char>(bytes.back() * 10 + (c - '0'));
  }
  return bytes;
}

std::optional<Action> action_of(std::string_view provider, std::string_view event) {
  if (provider.starts_with("lttng_ust_cyg_profile")) {
    if (event == "func_entry") return Action::enter;
    if (event == "func_exit") return Action::leave;
  } else if (provider == "lttng_ust_libc" || provider == "ust_libc") {
    if (event == "free") return Action::free;
    if (event.ends_with("alloc") || event.ends_with("memalign")) return Action::allocate;
  } else if (provider == "lttng_ust_pthread") {
    if (event == "pthread_mutex_lock_req") return Action::request;
    if (event == "pthread_mutex_lock_acq") return Action::acquire;
    if (event == "pthread_mutex_trylock") return Action::try_lock;
    if (event == "pthread_mutex_unlock") return Action::release;
  }
  return std::nullopt;
}

}  // namespace

struct Helpers::Step {
  Action action = Action::enter;
  bool has_failed = false;
  Key thread = 0;
  uint64_t address = 0;  // of a function, a block or a mutex
  uint64_t bytes = 0;
  uint64_t replaced = 0;  // the block that realloc was given
  uint64_t caller = 0;    // the context `ip`, if it was recorded
};

// Through the steps of one process, in order of time.
class Helpers::Walk {
 public:
  Walk(Helpers& helpers, Key process)
      : helpers_(&helpers), import_(&helpers.import_), process_(process) {}

  [[nodiscard]] Key process() const { return process_; }

  void take(Nanos time, const Step& step) {
    now_ = time;
    switch (step.action) {
      case Action::enter:
        return enter(step);
      case Action::leave:
        return leave(step);
      case Action::allocate:
      case Action::free:
        return add_allocation(step);
      case Action::request:
        return request(step);
      case Action::acquire:
      case Action::try_lock:
        return acquire(step);
      case Action::release:
        return release(step.address, step.thread, false);
    }
  }

  void finish() {
    for (auto& [key, thread] : threads_) {
      if (thread.request && thread.request->holder != 0) add_wait(key, thread, true);
      while (!thread.calls.empty()) end_call(key, thread, true);
    }
    while (!holds_.empty()) release(holds_.begin()->first, holds_.begin()->second.thread, true);
  }

 private:
  struct Call {
    EventId id;
    uint64_t address;
    Nanos start;
    StackId stack;
  };
  struct Request {
    uint64_t mutex;
    Nanos start;
    StackId stack;
    Key holder;  // another thread that has held the mutex since
  };
  struct ThreadState {
    std::vector<Call> calls;
    uint64_t too_deep = 0;  // calls beyond those
    std::optional<Request> request;
  };
  struct Hold {
    Key thread;
    Nanos start;
  };

  StackId with_frame(StackId caller, uint64_t address) {
    StackId& stack = stacks_[mix(static_cast<Key>(caller), address)];
    if (stack != StackId{}) return stack;
    const Place& place = helpers_->place_of(process_, address);
    return stack = import_->add_frame(caller, {.function = place.function}, place.module);
  }

  // The functions that are traced, and then the one that made the call if that is another.
  StackId stack_of(const Step& step) {
    const std::vector<Call>& calls = threads_[step.thread].calls;
    const StackId traced = calls.empty() ? StackId{} : calls.back().stack;
    if (step.caller == 0 ||
        (!calls.empty() && helpers_->place_of(process_, step.caller).function ==
                               helpers_->place_of(process_, calls.back().address).function))
      return traced;
    return with_frame(traced, step.caller);
  }

  void enter(const Step& step) {
    constexpr size_t max_depth = 16384;
    ThreadState& thread = threads_[step.thread];
    if (thread.calls.size() == max_depth) {
      ++thread.too_deep;
      return import_->findings.add("skipped_events", 1, "Calls over 16,384 deep were left out.");
    }
    const StackId caller = thread.calls.empty() ? StackId{} : thread.calls.back().stack;
    thread.calls.push_back(
        {import_->new_id(), step.address, now_, with_frame(caller, step.address)});
  }

  void end_call(Key key, ThreadState& thread, bool is_unfinished) {
    const Call call = thread.calls.back();
    thread.calls.pop_back();
    const std::string& name = helpers_->place_of(process_, call.address).function;
    import_->add_zone(
        {call.id, key, {name, "function", name}, call.start, now_ - call.start, is_unfinished}, 0);
  }

  // The fast tracer's exits have no address. A longjmp, or lost events, leave calls without one.
  void leave(const Step& step) {
    ThreadState& thread = threads_[step.thread];
    if (thread.too_deep > 0) return void(--thread.too_deep);
    const auto call = std::find_if(
        thread.calls.rbegin(), thread.calls.rend(),
        [&](const Call& each) { return step.address == 0 || each.address == step.address; });
    if (call == thread.calls.rend()) {
      return import_->findings.add("began_before_trace", 1,
                                   "Functions return that the trace never saw entered.");
    }
    const auto inner = call - thread.calls.rbegin();
    import_->findings.add("missing_end", inner,
                          "Functions have no exit, and end with the one that called them.");
    for (int64_t i = 0; i <= inner; ++i) end_call(step.thread, thread, false);
  }

  void add_allocation(const Step& step) {
    const auto add = [&](AllocationKind kind, uint64_t address, uint64_t bytes, StackId stack) {
      if (address != 0)
        import_->add(Allocation{step.thread, kind, heap_pool, now_, 0, address, bytes, {}, stack});
    };
    if (step.action == Action::free) return add(AllocationKind::free, step.address, 0, {});
    // A realloc that fails keeps its block.
    if (step.address != 0 || step.bytes == 0) add(AllocationKind::free, step.replaced, 0, {});
    if (!step.has_failed) add(AllocationKind::allocate, step.address, step.bytes, stack_of(step));
  }

  void request(const Step& step) {
    const auto hold = holds_.find(step.address);
    const Key holder =
        hold != holds_.end() && hold->second.thread != step.thread ? hold->second.thread : 0;
    const StackId stack = stack_of(step);
    threads_[step.thread].request = Request{step.address, now_, stack, holder};
    requesters_.emplace(step.address, step.thread);
  }

  static std::string mutex_name(std::string_view prefix, uint64_t mutex) {
    return fmt::format("{}mutex {:#x}", prefix, mutex);
  }

  void add_wait(Key key, const ThreadState& thread, bool is_unfinished) {
    const Request& request = *thread.request;
    const Arg lock = {lock_argument, request.mutex};
    import_->add_zone({import_->new_id(),
                       key,
                       {mutex_name(lock_wait_prefix, request.mutex), lock_category},
                       request.start,
                       now_ - request.start,
                       is_unfinished,
                       Args(&lock, 1)},
                      0);
    const Thread& waiter = import_->catalog.threads.at(key);
    import_->add(CpuWait{.process = process_,
                         .tid = waiter.tid,
                         .thread_name = waiter.name,
                         .start = request.start,
                         .duration = now_ - request.start,
                         .blocked_for = WaitReason::lock,
                         .stack = request.stack,
                         .object = mutex_name("", request.mutex),
                         .awaited_tid = import_->catalog.threads.at(request.holder).tid});
  }

  // A request is a wait only if another thread had the mutex meanwhile.
  void acquire(const Step& step) {
    ThreadState& thread = threads_[step.thread];
    if (thread.request) {
      requesters_.erase({thread.request->mutex, step.thread});
      if (thread.request->mutex == step.address && thread.request->holder != 0)
        add_wait(step.thread, thread, false);
      thread.request.reset();
    }
    if (step.has_failed) return;
    for (auto other = requesters_.lower_bound({step.address, 0});
         other != requesters_.end() && other->first == step.address; ++other) {
      if (std::optional<Request>& waiting = threads_[other->second].request)
        waiting->holder = step.thread;
    }
    // An unlock is traced after it is done, and a wait for a condition unlocks without a trace.
    if (const auto hold = holds_.find(step.address); hold != holds_.end())
      release(step.address, hold->second.thread, false);
    holds_[step.address] = {step.thread, now_};
  }

  void release(uint64_t mutex, Key thread, bool is_unfinished) {
    const auto hold = holds_.find(mutex);
    if (hold == holds_.end() || hold->second.thread != thread) return;
    const Arg lock = {lock_argument, mutex};
    import_->add_async({import_->new_id(),
                        thread,
                        {mutex_name(lock_hold_prefix, mutex), lock_category},
                        hold->second.start,
                        now_ - hold->second.start,
                        is_unfinished,
                        Args(&lock, 1)});
    holds_.erase(hold);
  }

  Helpers* helpers_;
  Import* import_;
  Key process_;
  Nanos now_ = 0;
  std::map<Key, ThreadState> threads_;
  std::map<uint64_t, Hold> holds_;                 // by mutex
  std::set<std::pair<uint64_t, Key>> requesters_;  // mutexes, and the threads that want them
  std::unordered_map<Key, StackId> stacks_;
};

bool Helpers::take(const Mark& event) {
  const std::string_view name = event.site.name;
  const size_t colon = name.find(':');
  if (colon == std::string_view::npos || !is_valid_span(event.time, 0)) return false;
  const Thread& thread = import_.catalog.threads.at(event.thread);
  const std::optional<Action> action = action_of(name.substr(0, colon), name.substr(colon + 1));
  if (!action) {
    if (name.starts_with("lttng_ust_")) note_binary(thread.process, event);
    return false;
  }
  if (thread.tid == 0) {
    import_.findings.add("not_read", 1,
                         "Events of LTTng's helpers name no thread, and stay marks. Record with "
                         "`lttng add-context -u -t vpid -t vtid`.");
    return false;
  }
  const auto number = [&](std::string_view field) { return number_in(event.args, field); };
  const bool is_array = find_arg(event.args, "nmemb") != nullptr;
  const Step step = {*action,
                     number("status") != 0 || number("result") != 0,
                     event.thread,
                     number("addr") | number("ptr") | number("out_ptr") | number("mutex"),
                     number("size") * (is_array ? number("nmemb") : 1),
                     number("in_ptr"),
                     number("ip")};
  steps_.add({static_cast<int64_t>(thread.process), event.time}, bytes_of(step));
  return true;
}

// Of the state dump, the loader's events and the dl helper's.
void Helpers::note_binary(Key process, const Mark& event) {
  if (find_arg(event.args, "baddr") == nullptr) return;
  Binary& binary = binaries_[{process, number_in(event.args, "baddr")}];
  if (event.site.name.ends_with(":build_id"))
    binary.build_id = bytes_in(text_of(event.args, "build_id"));
  if (find_arg(event.args, "memsz") == nullptr) return;
  binary.path = text_of(event.args, "path");
  binary.size = number_in(event.args, "memsz");
  binary.is_relocated = integer_of(event.args, "is_pic").value_or(1) != 0;
}

const Helpers::Place& Helpers::place_of(Key process, uint64_t address) {
  const auto [known, is_new] = places_.try_emplace({process, address});
  Place& place = known->second;
  if (!is_new) return place;
  std::string unnamed = fmt::format("{:#x}", address);
  if (const auto later = binaries_.upper_bound({process, address}); later != binaries_.begin()) {
    const auto& [key, binary] = *std::prev(later);
    if (key.first == process && address - key.second < binary.size) {
      const uint64_t offset = binary.is_relocated ? address - key.second : address;
      place.module = binary.path;
      place.function =
          symbols_.try_emplace({binary.path, binary.build_id}, binary.path, binary.build_id)
              .first->second.function_at(offset);
      unnamed = fmt::format("{}+{:#x}", binary.path.substr(binary.path.rfind('/') + 1), offset);
    }
  }
  if (!place.function.empty()) return place;
  place.function = unnamed;
  import_.findings.add("unnamed_frames", 1,
                       "Functions show as addresses. Names need the events lttng_ust_statedump:*, "
                       "and the same build of the program at the same path.");
  return place;
}

void Helpers::finish() {
  std::optional<Walk> walk;
  steps_.read([&](SortKey key, std::string_view record) {
    const auto process = static_cast<Key>(key.first);
    if (walk && walk->process() != process) std::exchange(walk, std::nullopt)->finish();
    if (!walk) walk.emplace(*this, process);
    walk->take(key.second, ByteReader(record).plain<Step>());
  });
  if (walk) walk->finish();
}

}  // namespace skein::lttng
