#include "capture/nvtx/names.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <skein/skein.hpp>

#include <array>
#include <bit>
#include <utility>

namespace skein::nvtx {

// Not wcstombs(), which goes by the program's locale.
std::string utf8(const wchar_t* text) {
  constexpr std::array<uint32_t, 4> limits = {0x80, 0x800, 0x10000, 0x110000};
  constexpr std::array<uint32_t, 4> leads = {0, 0xc0, 0xe0, 0xf0};
  std::string bytes;
  for (; text != nullptr && *text != 0; ++text) {
    auto point = std::bit_cast<uint32_t>(*text);
    if (point >= limits.back()) point = 0xfffd;
    size_t rest = 0;
    while (point >= limits[rest]) ++rest;
    bytes += static_cast<char>(leads[rest] | point >> 6 * rest);
    while (rest-- > 0) bytes += static_cast<char>(0x80 | (point >> 6 * rest & 0x3f));
  }
  return bytes;
}

Domain& Names::domain_named(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = domains_.try_emplace(std::string(name));
  Domain& domain = entry->second;
  if (is_new) {
    domain.category = name.empty() ? "nvtx" : "nvtx:" + entry->first;
    domain.site = {"", domain.category.c_str()};
  }
  return domain;
}

const std::string& Names::keep(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  return *texts_.emplace(text).first;
}

void Names::name_category(Domain& domain, uint32_t number, std::string_view name) {
  const std::string& kept = keep(name);
  const std::scoped_lock lock(mutex_);
  domain.categories[number] = &kept;
}

const std::string* Names::category_name(const Domain& domain, uint32_t number) {
  const std::scoped_lock lock(mutex_);
  const auto found = domain.categories.find(number);
  return found == domain.categories.end() ? nullptr : found->second;
}

void Names::name_thread(uint32_t tid, std::string_view name) {
  // Many programs pass pthread_self(), though NVTX asks for the kernel's id.
  if (tid == static_cast<uint32_t>(syscall(SYS_gettid)) ||
      tid == static_cast<uint32_t>(pthread_self())) {
    return SKEIN_THREAD_NAME(name);
  }
  const std::scoped_lock lock(mutex_);
  thread_names_[tid] = name;
  ++thread_namings_;
}

void Names::take_thread_name() {
  static constinit thread_local uint64_t seen = 0;
  const uint64_t namings = thread_namings_.load(std::memory_order_relaxed);
  if (std::exchange(seen, namings) == namings) return;
  const std::scoped_lock lock(mutex_);
  if (const auto entry = thread_names_.extract(static_cast<uint32_t>(syscall(SYS_gettid))))
    SKEIN_THREAD_NAME(entry.mapped());
}

}  // namespace skein::nvtx
