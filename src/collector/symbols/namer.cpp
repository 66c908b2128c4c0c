#include "collector/symbols/namer.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "collector/symbols/debug_info.hpp"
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

// A module's own file and its debug file, of which either may be missing.
class Namer::Files {
 public:
  Files(const Module& module, std::span<const std::string> folders)
      : file_name_(module.file_name()), own_(open_as(module.path, module)) {
    const ElfFile* described = own_.get();
    if (!own_ || own_->section(".debug_info").handle == nullptr) {
      for (const auto& path : places_of_debug_file(module, own_.get(), folders)) {
        if (!debug_) debug_ = open_as(path, module);
      }
      if (debug_) described = debug_.get();
    }
    if (described == nullptr) return;
    debug_info_.emplace(*described);
    // The exported names come first, since they are the ones that callers know.
    if (own_) tables_.emplace_back(*own_, ".dynsym");
    if (own_) tables_.emplace_back(*own_, ".symtab");
    if (debug_) tables_.emplace_back(*debug_, ".symtab");
  }

  [[nodiscard]] bool are_missing() const { return !own_ && !debug_; }

  std::vector<SourcePlace> places_at(uint64_t address) {
    std::vector<SourcePlace> places = debug_info_->places_at(address);
    if (places.empty()) places.emplace_back();
    // DWARF has only the bare name of a function that is not external.
    for (SymbolTable& table : tables_) {
      if (std::string function = table.function_at(address); !function.empty()) {
        places.back().function = std::move(function);
        break;
      }
    }
    if (places.back().function.empty()) places.back().function = name_by_start(address);
    return places;
  }

 private:
  // So that the samples of a function without a symbol still add up.
  std::string name_by_start(uint64_t address) {
    if (!image_ && own_) image_.emplace(*own_);
    const uint64_t start = image_ ? image_->function_at(address).start : 0;
    return fmt::format("{}+{:#x}", file_name_, start != 0 ? start : address);
  }

  std::string file_name_;
  std::unique_ptr<ElfFile> own_;
  std::unique_ptr<ElfFile> debug_;
  std::optional<DebugInfo> debug_info_;
  std::vector<SymbolTable> tables_;
  std::optional<Image> image_;
};

Namer::Namer(std::vector<std::string> debug_folders) : debug_folders_(std::move(debug_folders)) {
  debug_folders_.emplace_back("/usr/lib/debug");
}

Namer::~Namer() = default;

std::vector<Frame> Namer::name(const Module& module, std::span<const Frame> frames,
                               Findings& findings) {
  if (files_.size() >= max_open_modules) files_.clear();
  std::unique_ptr<Files>& files = files_[module.key];
  if (!files) files = std::make_unique<Files>(module, debug_folders_);
  if (files->are_missing()) {
    findings.add("no_symbols", frames.size(),
                 fmt::format("{} is gone, out of reach or rebuilt, so its frames show as offsets; "
                             "keep it in place, or give --debug-folder.",
                             in_quotes(module.path)));
    return {};
  }

  std::vector<Frame> named;
  for (const Frame& frame : frames) {
    Key key = frame.key;
    for (SourcePlace& place : files->places_at(frame.offset)) {
      // Those of stacks are odd, and these even.
      const Key outer = (key | 1) * 0x9e3779b97f4a7c16;
      named.push_back({std::exchange(key, outer), frame.module, frame.offset,
                       std::move(place.function), std::move(place.file), place.line, outer});
    }
    named.back().inlined_into = 0;
  }
  return named;
}

}  // namespace skein::symbols
