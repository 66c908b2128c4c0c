#include "collector/sampling/futexes.hpp"

#include <fmt/core.h>
#include <linux/futex.h>

#include <bit>

#include "collector/sampling/python/process.hpp"
#include "model/host_words.hpp"
#include "model/words.hpp"

namespace skein::collector {
namespace {

// Offsets in glibc's 64-bit pthread_mutex_t and pthread_rwlock_t, from <bits/struct_mutex.h> and
// <bits/struct_rwlock.h>. Static initialisers have made them a part of its ABI.
constexpr uint64_t mutex_owner = 8;
constexpr uint64_t rwlock_futexes = 8;  // there are two, side by side
constexpr uint64_t rwlock_writer = 24;
constexpr uint32_t contended_mutex = 2;

enum class Waiter : uint8_t { unknown, for_condition, for_lock, for_rwlock };

Waiter waiter_called(std::string_view function) {
  if (has_any(function, {"pthread_cond_", "ondvar", "CondVar", "sem_wait", "sem_timedwait",
                         "sem_clockwait", "barrier_wait"}))
    return Waiter::for_condition;
  if (has_any(function, {"pthread_rwlock_"})) return Waiter::for_rwlock;
  if (has_any(function, {"pthread_mutex_", "lll_lock_wait", "Mutex::lock", "Mutex::Lock",
                         "RwLock::read", "RwLock::write"}))
    return Waiter::for_lock;
  return Waiter::unknown;
}

}  // namespace

Blockage Futexes::describe(const Task& task, const SystemCall& call,
                           std::span<const uint64_t> callers, const CodeMap& code,
                           std::vector<ModuleText>& new_modules) {
  const uint64_t address = call.arguments[0];
  const uint64_t operation = call.arguments[1] & FUTEX_CMD_MASK;
  const auto expected = static_cast<uint32_t>(call.arguments[2]);
  const auto variable_at = [&](uint64_t place) {
    return name_at(code.file_before(place, new_modules), STT_OBJECT);
  };
  const auto lock = [&](uint64_t start, uint64_t holder_address) {
    std::string name = variable_at(start);
    if (name.empty()) name = fmt::format("{:#x}", start);
    return Blockage{WaitReason::lock, name, holder_at(task, holder_address), holder_address};
  };

  if (const PythonProcess* python = code.python(new_modules)) {
    if (std::optional<Blockage> wait = python->wait_for_gil(task, address, family_.at(task.pid)))
      return *wait;
  }
  // The word of a robust lock, or of one that passes on priorities, is its holder's id.
  constexpr uint64_t lock_pi2 = 13;
  if (operation == FUTEX_LOCK_PI || operation == lock_pi2 ||
      ((expected & FUTEX_WAITERS) != 0 && holder_at(task, address) != 0))
    return lock(address, address);
  // The kernel clears a thread's id when it ends, and wakes a shared futex there.
  const bool may_join = (call.arguments[1] & FUTEX_PRIVATE_FLAG) == 0 && expected != 0;
  if (may_join) {
    const auto& tids = family_.at(task.pid).tids;
    if (const auto joined = tids.find(expected); joined != tids.end())
      return {WaitReason::child, "thread", joined->second};
  }

  Waiter waiter = Waiter::unknown;
  for (const uint64_t caller : callers.first(std::min<size_t>(callers.size(), 3))) {
    if (waiter == Waiter::unknown)
      waiter = waiter_called(name_at(code.file_before(caller, new_modules), STT_FUNC));
  }
  if (waiter == Waiter::for_rwlock) {
    const uint64_t start = (address - rwlock_futexes) & ~uint64_t{7};
    return lock(start, start + rwlock_writer);
  }
  // A thread that has been signalled waits for the mutex inside pthread_cond_wait().
  if (expected == contended_mutex && holder_at(task, address + mutex_owner) != 0)
    return lock(address, address + mutex_owner);
  if (waiter == Waiter::for_lock) return lock(address, address + mutex_owner);
  // The thread may be too young to be known.
  if (may_join && waiter == Waiter::unknown && operation == FUTEX_WAIT_BITSET &&
      expected > contended_mutex)
    return {WaitReason::child, "thread"};
  // A condition variable has two futexes, which it uses in turn.
  const std::string name = variable_at(address);
  if (name.empty() && call.arguments[3] != 0)
    return {WaitReason::condition, std::string(timed_object)};
  return {WaitReason::condition, name.substr(0, name.rfind('+'))};
}

int64_t Futexes::holder_at(const Task& task, uint64_t address) const {
  const uint32_t id = read_plain<uint32_t>(task.tid, address).value_or(0) & FUTEX_TID_MASK;
  return id == 0 ? 0 : thread_meant(family_, task.pid, id);
}

const std::string& Futexes::name_at(CodeMap::FilePlace place, int type) {
  // Each file holds a descriptor, and a program may have a lock in each of its objects.
  constexpr size_t most_files = 32;
  constexpr size_t most_names = 10'000;
  if (symbols_.size() >= most_files && !symbols_.contains(place.file)) symbols_.clear();
  const auto [found, is_new] = symbols_.try_emplace(place.file);
  Symbols& own = found->second;
  if (is_new && place.file != nullptr) own.file = symbols::ElfFile::open(place.file->path());
  if (own.names.size() >= most_names) own.names.clear();
  const auto [name, is_new_name] = own.names.try_emplace({type, place.address});
  if (!is_new_name || !own.file ||
      std::ranges::none_of(own.file->segments(), [&](const Elf64_Phdr& segment) {
        return segment.p_type == PT_LOAD && place.address - segment.p_vaddr < segment.p_memsz;
      }))
    return name->second;

  std::vector<symbols::SymbolTable>& tables = own.tables[type];
  if (tables.empty()) {
    for (const char* section : {".dynsym", ".symtab"})
      tables.emplace_back(*own.file, section, type);
  }
  for (symbols::SymbolTable& table : tables) {
    if (!name->second.empty()) break;
    name->second = table.function_at(place.address);
    if (name->second.empty() || type != STT_OBJECT) continue;
    // One struct or array may hold many locks.
    uint64_t offset = 0;
    for (uint64_t step = std::bit_floor(place.address); step > 0; step /= 2) {
      if (offset + step <= place.address &&
          table.function_at(place.address - offset - step) == name->second)
        offset += step;
    }
    if (offset != 0) name->second += fmt::format("+{}", offset);
  }
  return name->second;
}

}  // namespace skein::collector
