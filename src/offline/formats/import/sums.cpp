#include "formats/import/sums.hpp"

#include "model/timeless.hpp"

namespace skein {
namespace {

const Key summed_process = mix(0, "sums");

uint32_t small_count(int64_t count) {
  return static_cast<uint32_t>(std::min<int64_t>(count, UINT32_MAX));
}

}  // namespace

Sums::Sums(Import& import, std::string_view program) : import_(import) {
  import.catalog.processes.state(
      {.key = summed_process, .name = std::string(program), .properties = {
         { std::string(timeless_property),
           "1" }
       }});
  import.findings.add("no_timestamps", 1,
                      "The profile has sums by call stack and no times, so it has no timeline.");
}

void Sums::choose_thread(std::string_view name) {
  constexpr size_t most_threads = 10'000;
  if (threads_.size() >= most_threads && !threads_.contains(std::string(name)))
    name = "(other threads)";
  const auto [known, is_new] = threads_.try_emplace(std::string(name), mix(summed_process, name));
  thread_ = known->second;
  if (is_new) {
    import_.catalog.threads.state(
        {thread_, summed_process, std::ssize(threads_), std::string(name)});
  }
}

// A profile that is the difference of two has negative values.
bool Sums::is_sound(int64_t count, int64_t amount) {
  if (count >= 0 && amount >= 0 && amount < time_limit) return count > 0 || amount > 0;
  import_.findings.add("skipped_events", 1,
                       "Samples have a negative or an impossible value, and were left out. To "
                       "compare two profiles, give both to skein diff.");
  return false;
}

void Sums::add_cpu(StackId stack, int64_t samples, Nanos time) {
  if (!is_sound(samples, time)) return;
  const Thread& thread = import_.catalog.threads.at(thread_);
  import_.add(
      CpuSample{summed_process, thread.tid, thread.name, 0, time, stack, small_count(samples)});
}

void Sums::add_waits(StackId stack, WaitReason reason, int64_t count, Nanos time) {
  if (!is_sound(count, time)) return;
  const Thread& thread = import_.catalog.threads.at(thread_);
  import_.add(CpuWait{.process = summed_process,
                      .tid = thread.tid,
                      .thread_name = thread.name,
                      .duration = time,
                      .preempted = reason == WaitReason::preempted,
                      .blocked_for = reason,
                      .stack = stack,
                      .switches = small_count(count)});
}

void Sums::add_memory(StackId stack, std::string_view pool, Blocks all, Blocks live) {
  if (!is_sound(live.count, live.bytes)) live = {};
  if (is_sound(all.count, all.bytes))
    add_blocks(stack, pool, {all.count - live.count, all.bytes - live.bytes}, true);
  add_blocks(stack, pool, live, false);
}

// One block of the mean size stands for them all, as in a sampled heap.
void Sums::add_blocks(StackId stack, std::string_view pool, Blocks blocks, bool are_freed) {
  if (blocks.bytes <= 0) return;
  const int64_t size = std::max<int64_t>(blocks.bytes / std::max<int64_t>(blocks.count, 1), 1);
  Allocation call = {.thread = thread_,
                     .pool = pool,
                     .address = ++last_address_,
                     .bytes = static_cast<uint64_t>(size),
                     .stack = stack,
                     .weight = static_cast<uint64_t>(blocks.bytes)};
  import_.add(call);
  call.kind = AllocationKind::free;
  call.has_later_block = true;
  if (are_freed) import_.add(call);
}

}  // namespace skein
