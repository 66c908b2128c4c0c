#include "index/cache.hpp"

#include <fmt/format.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <set>
#include <span>
#include <thread>
#include <vector>

// The linker gives this name to the start of the program or library that holds this code.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) __ehdr_start;

namespace skein::index {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view part_ending = ".part";

// Of the notes, among which is the build id.
uint64_t hash_of_build() {
  const auto base = std::bit_cast<uintptr_t>(&__ehdr_start);
  const std::span segments(std::bit_cast<const ElfW(Phdr)*>(base + __ehdr_start.e_phoff),
                           __ehdr_start.e_phnum);
  uint64_t hash = 0;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    hash = XXH3_64bits_withSeed(std::bit_cast<const void*>(base + segment.p_offset),
                                segment.p_filesz, hash);
  }
  return hash;
}

std::optional<std::string> private_folder() {
  fs::path folder;
  for (const auto& [variable, below] :
       {std::pair("SKEIN_CACHE_HOME", ""), {"XDG_CACHE_HOME", ""}, {"HOME", ".cache"}}) {
    const char* value = secure_getenv(variable);
    if (folder.empty() && value != nullptr && value[0] == '/')
      folder = fs::path(value) / below / "skein/index";
  }
  if (folder.empty()) return std::nullopt;

  // Under sudo the home may be another user's, and a folder of root's in it would lock them out.
  struct stat status {};
  fs::path existing = folder;
  while (stat(existing.c_str(), &status) != 0 && existing.has_relative_path())
    existing = existing.parent_path();
  const bool is_for_all = existing != folder && (status.st_mode & S_ISVTX) != 0;
  if (status.st_uid != geteuid() && !is_for_all) return std::nullopt;

  std::error_code failure;
  fs::create_directories(folder, failure);
  // An index has the names and arguments of its trace.
  if (!failure) fs::permissions(folder, fs::perms::owner_all, failure);
  if (failure) return std::nullopt;
  return folder;
}

// A file's times advance only in steps, so a second change within the step of the first would go
// unseen. This waits out a step of the kernel's, and is false within one of a coarser file system.
bool has_settled(timespec changed) {
  using namespace std::chrono_literals;
  const auto age = [&] {
    timespec now{};
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return std::chrono::seconds(now.tv_sec - changed.tv_sec) +
           std::chrono::nanoseconds(now.tv_nsec - changed.tv_nsec);
  };
  if (changed.tv_nsec == 0) return age() > 2s;
  while (age() <= 0s && age() > -20ms) std::this_thread::sleep_for(1ms);
  return true;
}

// The time of the last change cannot be set back, as that of the last modification can. But some
// file systems that stand for remote stores keep only the latter.
std::optional<std::string> version_of_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "";
  if ((!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) || !has_settled(status.st_ctim))
    return std::nullopt;
  return fmt::format("{} {} {} {}.{} {}.{}", status.st_dev, status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

}  // namespace

std::optional<std::string> version_of(const std::string& path) {
  constexpr size_t most_files = 100'000;
  std::error_code error;
  const std::string real = fs::canonical(path, error);
  if (path == "-" || error) return std::nullopt;
  // SQLite may hold a database's newest rows beside it, and CTF's metadata stands for its folder.
  std::set<std::string> files = {real, real + "-wal", real + "-journal"};
  const fs::path whole = fs::path(path).filename() == "metadata"
                             ? fs::absolute(path, error).parent_path()
                             : fs::path(real);
  if (fs::is_directory(whole, error)) {
    for (fs::recursive_directory_iterator entry(whole, error); !error && entry != fs::end(entry);
         entry.increment(error)) {
      files.insert(entry->path());
      if (files.size() > most_files) return std::nullopt;
    }
    if (error) return std::nullopt;
  }
  // Findings name the file as it was given.
  std::string version = path;
  for (const std::string& file : files) {
    const std::optional<std::string> own = version_of_file(file);
    if (!own) return std::nullopt;
    version += '\0' + *own;
  }
  return version;
}

Cache::Cache(bool is_wanted) : folder_(is_wanted ? private_folder() : std::nullopt) {}

std::optional<std::string> Cache::path_for(std::string_view key) const {
  if (!folder_) return std::nullopt;
  const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data(), key.size(), hash_of_build());
  return fmt::format("{}/{:016x}{:016x}{}", *folder_, hash.high64, hash.low64, part_ending);
}

void Cache::tidy() {
  constexpr uint64_t most_bytes = uint64_t{4} << 30;
  constexpr size_t most_parts = 5000;
  constexpr time_t longest_unused = time_t{14} * 24 * 60 * 60;
  if (!has_grown_.exchange(false) || !folder_) return;
  std::vector<std::tuple<time_t, long, uint64_t, fs::path>> parts;
  std::error_code error;
  for (fs::directory_iterator entry(*folder_, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    struct stat status {};
    if (entry->path().extension() == part_ending && stat(entry->path().c_str(), &status) == 0)
      parts.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size,
                         entry->path());
  }
  std::ranges::sort(parts, std::greater());
  uint64_t bytes = 0;
  size_t kept = 0;
  for (const auto& [used, fraction, size, path] : parts) {
    if (bytes + size > most_bytes || kept == most_parts || used < time(nullptr) - longest_unused) {
      fs::remove(path, error);
    } else {
      bytes += size;
      ++kept;
    }
  }
}

}  // namespace skein::index
