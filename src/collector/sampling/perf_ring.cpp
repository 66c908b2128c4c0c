#include "collector/sampling/perf_ring.hpp"

#include <asm/perf_regs.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <fstream>
#include <system_error>

#include "base/error.hpp"

namespace skein::collector {
namespace {

#if defined(__x86_64__)
constexpr uint64_t registers = 1 << PERF_REG_X86_BX | 1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP |
                               1 << PERF_REG_X86_IP | 0b1111 << PERF_REG_X86_R12;
#else
constexpr uint64_t registers = uint64_t{0x3fff} << PERF_REG_ARM64_X19;  // up to lr, sp and pc
#endif

constexpr size_t smallest_ring = size_t{128} << 10;
constexpr int no_locked_memory = -1;  // in place of errno

perf_event_attr attributes_for(const SampleOptions& options, bool awaits_exec) {
  perf_event_attr wanted{};
  wanted.size = sizeof wanted;
  // Virtual machines and containers have this clock, where they lack hardware counters.
  wanted.type = PERF_TYPE_SOFTWARE;
  wanted.config = PERF_COUNT_SW_TASK_CLOCK;
  wanted.sample_period = options.period();
  wanted.sample_type =
      PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  wanted.sample_regs_user = registers;
  wanted.sample_stack_user = static_cast<uint32_t>(options.stack_size / 8 * 8);
  wanted.disabled = wanted.enable_on_exec = awaits_exec ? 1 : 0;
  wanted.mmap = wanted.mmap2 = wanted.comm = wanted.comm_exec = wanted.task = 1;
  wanted.inherit = wanted.sample_id_all = 1;
  wanted.context_switch = options.is_dense ? 1 : 0;
  wanted.exclude_hv = wanted.use_clockid = 1;
  // Other records wake the collector only when the ring is half full.
  wanted.wakeup_events = 1;
  wanted.clockid = CLOCK_MONOTONIC;
  return wanted;
}

Error refusal(int error) {
  if (error == no_locked_memory) {
    return {"the kernel has no locked memory left for samples",
            "raise `ulimit -l` or kernel.perf_event_mlock_kb"};
  }
  const std::string cause = "perf_event_open failed: " + std::generic_category().message(error);
  int level = 0;
  if (!(std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> level))
    return {cause, "use a kernel that has CONFIG_PERF_EVENTS"};
  if (level > 2) {
    return {fmt::format("{}, as kernel.perf_event_paranoid is {}", cause, level),
            "run `sudo sysctl kernel.perf_event_paranoid=2`"};
  }
  if (error == EMFILE) return {cause, "raise `ulimit -n` above processors times threads"};
  return {cause,
          "kernel.perf_event_paranoid allows it, so look for a seccomp filter: Docker's lets it "
          "through with --cap-add PERFMON"};
}

}  // namespace

void PerfRing::Unmap::operator()(perf_event_mmap_page* page) const {
  munmap(page, size);
}

std::vector<PerfRing> PerfRing::open_all(const SampleOptions& options,
                                         std::span<const int64_t> tids) {
  constexpr size_t all_rings = size_t{32} << 20;
  // The kernel lets each user lock this much for a processor, beside `ulimit -l`.
  constexpr size_t usual_ring = size_t{512} << 10;
  size_t size = std::clamp<size_t>(std::bit_floor(all_rings / get_nprocs_conf()), usual_ring,
                                   options.is_dense ? size_t{4} << 20 : usual_ring);
  perf_event_attr attributes = attributes_for(options, tids.empty());
  // No program is to be started, so none inherits the higher limit.
  if (rlimit limit{}; !tids.empty() && getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  constexpr std::array<int64_t, 1> this_thread = {0};
  if (tids.empty()) tids = this_thread;
  while (true) {
    std::vector<PerfRing> rings;
    const int error = open_each(attributes, tids, size, rings);
    if (error == 0) return rings;
    if (error == no_locked_memory && size > smallest_ring) {
      size /= 2;
    } else if (error != no_locked_memory && attributes.exclude_kernel == 0) {
      attributes.exclude_kernel = 1;
    } else {
      throw refusal(error);
    }
  }
}

int PerfRing::open_each(perf_event_attr attributes, std::span<const int64_t> tids, size_t size,
                        std::vector<PerfRing>& rings) {
  for (int processor = 0, count = get_nprocs_conf(); processor < count; ++processor) {
    PerfRing ring;
    for (const int64_t tid : tids) {
      const int error = ring.open(attributes, tid, processor, size);
      // The processor is offline, the thread has ended, or it is a descendant of another user's.
      const bool is_passed_over =
          error == ENODEV || error == ESRCH || (error == EACCES && ring.event_.is_open());
      if (error != 0 && !is_passed_over) return error;
    }
    if (ring.event_.is_open()) rings.push_back(std::move(ring));
  }
  return rings.empty() ? ENODEV : 0;
}

int PerfRing::open(perf_event_attr& attributes, int64_t tid, int processor, size_t size) {
  const auto event =
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, static_cast<pid_t>(tid), processor,
                               -1, PERF_FLAG_FD_CLOEXEC));
  if (event < 0) return errno;
  if (event_.is_open()) {
    other_events_.emplace_back(event, "a perf event");
    return ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, event_.descriptor()) == 0 ? 0 : errno;
  }
  event_ = File(event, "a perf event");
  const size_t header = getpagesize();
  void* start = mmap(nullptr, header + size, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
  if (start == MAP_FAILED) return no_locked_memory;
  page_ = {static_cast<perf_event_mmap_page*>(start), Unmap{header + size}};
  data_ = {static_cast<const char*>(start) + header, size};
  return 0;
}

template <class Word>
Word PerfRing::word_at(uint64_t offset) const {
  Word word;
  std::memcpy(&word, &data_[offset & (data_.size() - 1)], sizeof word);
  return word;
}

void PerfRing::find_records(Nanos before, std::vector<RecordAt>& places) {
  const uint64_t head = std::atomic_ref(page_->data_head).load(std::memory_order_acquire);
  while (found_until_ < head) {
    const auto header = word_at<perf_event_header>(found_until_);
    const auto time =
        word_at<Nanos>(found_until_ + (header.type == PERF_RECORD_SAMPLE ? 16 : header.size - 8));
    if (time >= before) return;
    places.push_back({time, this, found_until_});
    found_until_ += header.size;
  }
}

std::string_view PerfRing::record_at(uint64_t offset) {
  const size_t size = word_at<perf_event_header>(offset).size;
  const std::string_view first = data_.substr(offset & (data_.size() - 1), size);
  if (first.size() == size) return first;
  return unwrapped_.assign(first).append(data_.substr(0, size - first.size()));
}

void PerfRing::release() {
  std::atomic_ref(page_->data_tail).store(found_until_, std::memory_order_release);
}

}  // namespace skein::collector
