#include "collector/sampling/thread_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>

#include "base/proc_files.hpp"
#include "base/process_times.hpp"
#include "live/clock.hpp"

namespace skein::collector {
namespace {

// From the ticks since boot in which /proc gives a time to the monotonic clock.
Nanos end_of_tick(uint64_t tick) {
  return live::monotonic_ns() - time_on(CLOCK_BOOTTIME).value_or(0) + nanos_of_ticks(tick + 1);
}

}  // namespace

// Descriptors are given out from the lowest, so this leaves the upper half to the collector.
bool may_keep(const File& file) {
  static const rlim_t limit = [] {
    rlimit now{};
    return getrlimit(RLIMIT_NOFILE, &now) == 0 ? now.rlim_cur : 0;
  }();
  return limit >= 512 && static_cast<rlim_t>(file.descriptor()) < limit / 2;
}

std::optional<uint64_t> take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const bool is_hexadecimal = text.starts_with("0x");
  uint64_t number = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (is_hexadecimal ? 2 : 0), text.data() + text.size(), number,
                      is_hexadecimal ? 16 : 10);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

Nanos own_cpu_time() {
  return time_on(CLOCK_THREAD_CPUTIME_ID).value_or(0);
}

std::vector<int64_t> threads_of(int64_t pid) {
  std::vector<int64_t> tids;
  std::error_code gone;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", pid), gone), end;
       !gone && task != end; task.increment(gone))
    tids.push_back(std::strtol(task->path().filename().c_str(), nullptr, 10));
  return tids;
}

ThreadFiles::ThreadFiles(int64_t pid, int64_t tid)
    : folder_(fmt::format("/proc/{}/task/{}/", pid, tid)) {}

std::optional<std::string_view> ThreadFiles::read(File& file, const char* name,
                                                  std::span<char> room) const {
  if (!file.is_open()) file = File(open((folder_ + name).c_str(), O_RDONLY | O_CLOEXEC), {});
  if (!file.is_open()) return std::nullopt;
  const ssize_t size = pread(file.descriptor(), room.data(), room.size(), 0);
  if (!may_keep(file)) file = File();
  return size > 0 ? std::optional(std::string_view(room.data(), size)) : std::nullopt;
}

std::string ThreadFiles::text_of(const char* name) const {
  return kernel_text(folder_ + name);
}

std::string ThreadFiles::children() {
  std::array<char, 1024> room;
  const std::string_view text = read(children_, "children", room).value_or("");
  return text.size() < room.size() ? std::string(text) : text_of("children");
}

std::optional<ThreadTimes> ThreadFiles::times() {
  std::array<char, 80> room;
  std::optional<std::string_view> text = read(times_, "schedstat", room);
  if (!text) return std::nullopt;
  return ThreadTimes{static_cast<Nanos>(take_number(*text).value_or(0)),
                     static_cast<Nanos>(take_number(*text).value_or(0)),
                     take_number(*text).value_or(0)};
}

// "running", "-1 SP PC", or "NUMBER ARGUMENT... SP PC".
ThreadFiles::Sight ThreadFiles::system_call() {
  std::array<char, 256> room;
  std::optional<std::string_view> text = read(call_, "syscall", room);
  if (!text) return {.is_hidden = true};
  if (text->starts_with('r')) return {};
  SystemCall call;
  if (const std::optional<uint64_t> number = take_number(*text)) {
    call.number = static_cast<int64_t>(*number);
    for (uint64_t& argument : call.arguments) argument = take_number(*text).value_or(0);
  } else {
    text->remove_prefix(std::min(text->find(' '), text->size()));  // "-1": not in a call
  }
  call.sp = take_number(*text).value_or(0);
  call.pc = take_number(*text).value_or(0);
  return {.call = call};
}

ThreadStatus ThreadFiles::status() const {
  using enum ProcStat::Field;
  const ProcStat stat(kernel_text(folder_ + "stat", 1));
  if (stat.state() == 0) return {};
  return {stat.name(), stat.state(), end_of_tick(stat.number(start_ticks).value_or(0)),
          stat.number(stack_start).value_or(0)};
}

ThreadFiles::Whereabouts ThreadFiles::whereabouts() {
  using enum Whereabouts;
  std::array<char, 8192> room;
  const std::string_view status = read(status_, "status", room).value_or("");
  const auto number_after = [&](std::string_view key) {
    std::string_view rest = status.substr(std::min(status.find(key), status.size()));
    rest.remove_prefix(std::min(key.size(), rest.size()));
    return take_number(rest).value_or(0);
  };
  if (status.find("\nState:\tR") == std::string_view::npos) return elsewhere;
  const uint64_t departures =
      number_after("\nvoluntary_ctxt_switches:") + number_after("\nnonvoluntary_ctxt_switches:");
  if (times().value_or(ThreadTimes()).turns > departures) return on_processor;

  const ProcStat stat(kernel_text(folder_ + "stat", 1));
  const auto here = static_cast<uint64_t>(sched_getcpu());
  return stat.number(ProcStat::Field::processor) == here ? behind_caller : elsewhere;
}

// "NSpid: OUTERMOST ... INNERMOST"
int64_t ThreadFiles::own_id() const {
  const std::string text = text_of("status");
  constexpr std::string_view key = "\nNSpid:";
  const size_t line = text.find(key);
  if (line == std::string::npos) return 0;
  std::string_view ids = std::string_view(text).substr(line + key.size());
  uint64_t last = 0;
  while (const std::optional<uint64_t> id = take_number(ids)) last = *id;
  return static_cast<int64_t>(last);
}

}  // namespace skein::collector
