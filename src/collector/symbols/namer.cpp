#include "collector/symbols/namer.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "collector/symbols/debug_info.hpp"
#include "collector/symbols/go_table.hpp"
#include "collector/symbols/image.hpp"
#include "collector/symbols/symbol_table.hpp"

namespace skein::symbols {
namespace {

// Each holds two descriptors.
constexpr size_t max_open_modules = 256;

// Null if it is of another build.
std::unique_ptr<ElfFile> open_as(const std::string& path, const Module& module) {
  std::unique_ptr<ElfFile> file = ElfFile::open(path);
  return file && hexadecimal(file->build_id()) == module.build_id ? std::move(file) : nullptr;
}

bool has_dwarf(const ElfFile& file) {
  return file.section(".debug_info").handle != nullptr ||
         file.section(".zdebug_info").handle != nullptr;
}

// valgrind and other tools install its debug files, so they are on many machines. Inflating them
// takes more CPU than all else in a short recording, and its lines say little about a program.
bool is_c_library(const Module& module) {
  const std::string_view name = module.file_name();
  return name.starts_with("libc.so") || name.starts_with("libm.so") || name.starts_with("ld-linux");
}

// Where GDB would look.
std::vector<std::filesystem::path> places_of_debug_file(const Module& module, const ElfFile* file,
                                                        std::span<const std::string> folders) {
  std::vector<std::filesystem::path> paths;
  if (const std::string_view id = module.build_id; id.size() > 2) {
    for (const std::string& folder : folders)
      paths.emplace_back(
          fmt::format("{}/.build-id/{}/{}.debug", folder, id.substr(0, 2), id.substr(2)));
  }
  GElf_Word checksum = 0;
  const char* link = file != nullptr ? dwelf_elf_gnu_debuglink(file->handle(), &checksum) : nullptr;
  if (link == nullptr) return paths;
  std::error_code unused;
  const auto home = std::filesystem::weakly_canonical(module.path, unused).parent_path();
  paths.insert(paths.end(), {home / link, home / ".debug" / link});
  for (const std::filesystem::path folder : folders)
    paths.insert(paths.end(), {folder / link, folder / home.relative_path() / link});
  return paths;
}

}  // namespace

// A module's own file and its debug file, of which either may be missing. Each table is read only
// when a frame needs it.
class Namer::Files {
 public:
  // The last of the folders is that of the system, and the others are those that the user gave.
  Files(const Module& module, std::span<const std::string> folders, const std::string& downloaded)
      : file_name_(module.file_name()), own_(open_as(module.path, module)) {
    if (own_) go_ = GoTable::of(*own_);
    if (own_ && has_dwarf(*own_)) {
      described_ = own_.get();
      return;
    }
    auto paths = places_of_debug_file(module, own_.get(), folders);
    if (!downloaded.empty()) paths.emplace_back(downloaded);
    for (const auto& path : paths) {
      if (!debug_) debug_ = open_as(path, module);
    }
    if (!is_c_library(module) || folders.size() > 1) described_ = debug_.get();
  }

  [[nodiscard]] bool are_missing() const { return !own_ && !debug_; }
  [[nodiscard]] bool lack_debug_file() const { return described_ == nullptr && !debug_ && !go_; }
  [[nodiscard]] bool have_only_dwarf() const { return described_ != nullptr && !go_; }

  std::vector<SourcePlace> places_at(uint64_t address, bool wants_dwarf) {
    std::vector<SourcePlace> places;
    if (go_) places = go_->places_at(address, *own_);
    if (!places.empty()) return places;
    if (described_ != nullptr && wants_dwarf) {
      if (!debug_info_) debug_info_.emplace(*described_);
      places = debug_info_->places_at(address);
    }
    if (places.empty()) places.emplace_back();
    // DWARF has only the bare name of a function that is not external.
    if (std::string symbol = symbol_at(address); !symbol.empty())
      places.back().function = std::move(symbol);
    if (places.back().function.empty()) places.back().function = name_by_start(address);
    return places;
  }

 private:
  std::string symbol_at(uint64_t address) {
    // The exported names come first, since they are the ones that callers know.
    const auto sources = std::to_array<std::pair<const ElfFile*, std::string_view>>(
        {{own_.get(), ".dynsym"}, {own_.get(), ".symtab"}, {debug_.get(), ".symtab"}});
    for (size_t i = 0; i < sources.size(); ++i) {
      const auto [file, section] = sources.at(i);
      if (file == nullptr) continue;
      std::optional<SymbolTable>& table = tables_.at(i);
      if (!table) table.emplace(*file, section);
      if (std::string function = table->function_at(address); !function.empty()) return function;
    }
    return {};
  }

  // So that the samples of a function without a symbol still add up.
  std::string name_by_start(uint64_t address) {
    if (!image_ && own_) image_.emplace(*own_);
    const uint64_t start = image_ ? image_->function_at(address).start : 0;
    return fmt::format("{}+{:#x}", file_name_, start != 0 ? start : address);
  }

  std::string file_name_;
  std::unique_ptr<ElfFile> own_;
  std::unique_ptr<ElfFile> debug_;
  const ElfFile* described_ = nullptr;  // the one whose DWARF is to be read
  std::optional<GoTable> go_;
  std::optional<DebugInfo> debug_info_;
  std::array<std::optional<SymbolTable>, 3> tables_;
  std::optional<Image> image_;
};

Namer::Namer(std::vector<std::string> debug_folders) : debug_folders_(std::move(debug_folders)) {
  debug_folders_.emplace_back("/usr/lib/debug");
}

Namer::~Namer() = default;

Namer::Files& Namer::files_of(const Module& module) {
  if (files_.size() >= max_open_modules && !files_.contains(module.key)) files_.clear();
  std::unique_ptr<Files>& files = files_[module.key];
  if (files) return *files;
  const auto download = downloaded_.find(module.build_id);
  const bool was_asked_for = download != downloaded_.end();
  files = std::make_unique<Files>(module, debug_folders_, was_asked_for ? download->second : "");
  if (files->lack_debug_file() && !was_asked_for && !module.build_id.empty() &&
      !is_vdso(module.path) && downloads_.ask(module.build_id)) {
    awaited_[module.build_id].module = module;
  }
  return *files;
}

std::vector<Frame> Namer::name(const Module& module, std::span<const Frame> frames,
                               Findings& findings) {
  Files& files = files_of(module);
  const auto awaited = awaited_.find(module.build_id);
  if (awaited != awaited_.end())
    std::ranges::copy(frames, std::back_inserter(awaited->second.frames));
  if (files.are_missing()) {
    findings.add("no_symbols", awaited == awaited_.end() ? frames.size() : 0,
                 fmt::format("{} is gone, out of reach or rebuilt, so its frames show as offsets; "
                             "keep it in place, or give --debug-folder.",
                             in_quotes(module.path)));
    return {};
  }

  std::vector<Frame> named;
  size_t hurried = 0;
  for (const Frame& frame : frames) {
    const bool wants_dwarf = !is_in_a_hurry_;
    if (!wants_dwarf && files.have_only_dwarf()) ++hurried;
    Key key = frame.key;
    for (SourcePlace& place : files.places_at(frame.offset, wants_dwarf)) {
      // Those of stacks are odd, and these even.
      const Key outer = (key | 1) * 0x9e3779b97f4a7c16;
      named.push_back({std::exchange(key, outer), frame.module, frame.offset,
                       std::move(place.function), std::move(place.file), place.line, outer});
    }
    named.back().inlined_into = 0;
  }
  findings.add("lines_not_read", hurried,
               "Debug information was still being read 10 s after the recording ended, so some "
               "frames have a function and no line.");
  return named;
}

std::vector<Frame> Namer::name_again(Findings& findings) {
  std::vector<Frame> named;
  for (const auto& [build_id, path, problem] : downloads_.take_answers()) {
    downloaded_[build_id] = path;
    const auto awaited = awaited_.extract(build_id);
    if (!awaited) continue;
    const auto& [module, frames] = awaited.mapped();
    findings.add("debug_file_not_fetched", problem.empty() ? 0 : 1,
                 fmt::format("debuginfod did not give the debug file of {}: {}. Fetch it with "
                             "`debuginfod-find debuginfo {}` and record again, or unset "
                             "DEBUGINFOD_URLS.",
                             in_quotes(module.file_name()), problem, build_id));
    if (!path.empty()) files_.erase(module.key);
    if (!path.empty() || files_of(module).are_missing())
      std::ranges::move(name(module, frames, findings), std::back_inserter(named));
  }
  return named;
}

}  // namespace skein::symbols
