#include "view/cache.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "formats/intake.hpp"

namespace skein::view {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view ending = ".index";

std::optional<fs::path> cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  fs::path folder = cache == nullptr ? "" : cache;
  if (!folder.is_absolute() && home != nullptr) folder = fs::path(home) / ".cache";
  if (!folder.is_absolute()) return std::nullopt;
  folder /= "skein/view";
  std::error_code failure;
  fs::create_directories(folder, failure);
  // An index has the names and arguments of its trace.
  if (!failure) fs::permissions(folder, fs::perms::owner_all, failure);
  if (failure || access(folder.c_str(), W_OK) != 0) return std::nullopt;
  return folder;
}

// The time of the last change cannot be set back, as that of the last modification can.
std::optional<std::string> version_of(const std::string& path) {
  struct stat status {};
  if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  return fmt::format("{} {} {} {}.{}\n", status.st_dev, status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace

std::optional<std::string> cache_path(const std::vector<std::string>& traces,
                                      const timeline::Selection& selection) {
  std::string key = version_of("/proc/self/exe").value_or("");
  if (key.empty()) return std::nullopt;
  for (const std::string& trace : traces) {
    const std::optional<std::string> version = version_of(trace);
    if (!version) return std::nullopt;
    // SQLite may hold a database's newest rows there.
    key += *version + version_of(trace + "-wal").value_or("");
  }
  key += fmt::format("{}\n{}\n{}\n{}{}\n{}{}", selection.from.value_or(-1),
                     selection.to.value_or(-1), selection.rank.value_or(INT64_MIN),
                     selection.within.has_value(), selection.within.value_or(""),
                     selection.process.has_value(), selection.process.value_or(""));
  const std::optional<fs::path> folder = cache_folder();
  if (!folder) return std::nullopt;
  return *folder / fmt::format("{:016x}{}", mix(1, key), ending);
}

void tidy_cache(const std::string& used) {
  constexpr uint64_t most_bytes = uint64_t{4} << 30;
  constexpr auto longest_unused = std::chrono::days(14);
  const auto now = fs::file_time_type::clock::now();
  std::error_code unused;
  fs::last_write_time(used, now, unused);
  std::vector<std::pair<fs::file_time_type, fs::path>> others;
  for (const auto& entry : fs::directory_iterator(fs::path(used).parent_path(), unused)) {
    if (entry.path().extension() == ending && entry.path() != used)
      others.emplace_back(entry.last_write_time(unused), entry.path());
  }
  std::ranges::sort(others, std::greater());
  uint64_t bytes = fs::file_size(used, unused);
  for (const auto& [time, path] : others) {
    bytes += fs::file_size(path, unused);
    if (bytes > most_bytes || time < now - longest_unused) fs::remove(path, unused);
  }
}

}  // namespace skein::view
