#include "collector/sampling/code_map.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <utility>

#include "collector/proc.hpp"
#include "collector/sampling/python/process.hpp"

namespace skein::collector {
namespace {

// Code without tables mostly keeps frame pointers. In a copy of the stack, a wrong guess does no
// harm.
constexpr CodeFile::Instruction without_tables = {live::outside_any_file,
                                                  unwind::frame_pointer_rule};

}  // namespace

std::unique_ptr<symbols::ElfFile> CodeFile::open() {
  std::unique_ptr<symbols::ElfFile> file;
  // A process in a container may have another file under that name.
  if (struct stat status{}; stat(path_.c_str(), &status) != 0 || status.st_ino != inode_) {
    const std::string inside = fmt::format("/proc/{}/root{}", pid_, path_);
    file = symbols::ElfFile::open(inside);
    const auto outside = file ? symbols::ElfFile::open(path_) : nullptr;
    if (file && (!outside || outside->build_id() != file->build_id())) path_ = inside;
  }
  return file ? std::move(file) : symbols::ElfFile::open(path_);
}

const std::optional<PythonBuild>& CodeFile::python_build() {
  if (std::exchange(is_python_known_, true)) return python_build_;
  if (const std::unique_ptr<symbols::ElfFile> file = open())
    python_build_ = python_build_of(*file, path_);
  return python_build_;
}

ModuleText CodeFile::load() {
  const std::unique_ptr<symbols::ElfFile> file = open();
  if (file) image_.emplace(*file);
  ModuleText text = {std::string(file ? file->build_id() : ""), path_};
  key_ = live::module_key(text.build_id, text.path);
  return text;
}

const CodeFile::Instruction& CodeFile::at(uint64_t file_offset,
                                          std::vector<ModuleText>& new_modules) {
  const auto [known, is_new] = places_.try_emplace(file_offset, without_tables);
  Instruction& place = known->second;
  if (!is_new) return place;
  if (key_ == 0) new_modules.push_back(load());
  const std::optional<uint64_t> address = image_ ? image_->address_of(file_offset) : std::nullopt;
  place.code = {key_, address.value_or(file_offset)};
  if (const auto function = address ? image_->function_at(*address) : unwind::Function();
      function.start != 0) {
    place.rule = function.rule;
    place.into_function = *address - function.start;
    place.has_tables = true;
  }
  return place;
}

// The kernel does not tell of munmap, but the file's data would have gone with it.
bool CodeFile::is_loaded_in(int64_t pid) const {
  return has_mapping(pid, path_.substr(path_.rfind('/') + 1)).value_or(false);
}

void CodeMap::map_anonymous(uint64_t start, uint64_t size) {
  const uint64_t end = start + size;
  std::vector<std::pair<uint64_t, Mapping>> moved;
  for (auto old = by_end_.upper_bound(start); old != by_end_.end() && old->second.start < end;
       ++old) {
    const CodeFile* file = old->second.file;
    if (file != nullptr && (file == program_ || file->is_loaded_in(pid))) moved.emplace_back(*old);
  }
  map(start, size, 0, nullptr);
  for (const auto& [old_end, old] : moved)
    map(old.start, old_end - old.start, old.file_offset, old.file);
}

void CodeMap::unmap_all() {
  by_end_.clear();
  runtime_ = {};
  python_candidates_.clear();
}

void CodeMap::map(uint64_t start, uint64_t size, uint64_t file_offset, CodeFile* file) {
  if (by_end_.empty() && std::exchange(program_, file) != file) generated_.reset();
  if (file != nullptr) runtime_.note_mapping(file->path(), start, file_offset);
  if (file != nullptr &&
      (file == program_ || file->path().find("/libpython") != std::string::npos)) {
    std::erase_if(python_candidates_, [&](const Mapping& old) { return old.file == file; });
    python_candidates_.push_back({start + size / 2, file_offset + size / 2, file});
  }
  const uint64_t end = start + size;
  auto next = by_end_.upper_bound(start);
  while (next != by_end_.end() && next->second.start < end) {
    Mapping& old = next->second;
    if (old.start < start) by_end_.emplace(start, old);
    if (next->first > end) {
      old = {end, old.file_offset + end - old.start, old.file};
      break;
    }
    next = by_end_.erase(next);
  }
  by_end_[end] = {start, file_offset, file};
}

symbols::GeneratedCode& CodeMap::generated() const {
  // A forked child begins with a copy of its parent's map.
  if (!generated_ || generated_->pid() != pid)
    generated_ = std::make_shared<symbols::GeneratedCode>(pid);
  return *generated_;
}

PythonProcess* CodeMap::python(std::vector<ModuleText>& new_modules) const {
  for (const auto& [address, file_offset, file] : python_candidates_) {
    const std::optional<PythonBuild>& build = file->python_build();
    if (!build) continue;
    const live::CodeAddress code = file->at(file_offset, new_modules).code;
    const PythonProcess::Interpreter found = {build->layout, build->runtime + address - code.offset,
                                              code.module, python::is_only_python(file->path()),
                                              pid};
    if (!python_ || python_->interpreter() != found)
      python_ = std::make_shared<PythonProcess>(found);
    return python_.get();
  }
  return nullptr;
}

bool CodeMap::has_code_at(uint64_t address) const {
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() && found->second.start <= address;
}

std::optional<CodeFile::Instruction> CodeMap::at(uint64_t address,
                                                 std::vector<ModuleText>& new_modules,
                                                 const symbols::FrameCopy& frame) const {
  const auto found = by_end_.upper_bound(address);
  if (found == by_end_.end() || found->second.start > address) return std::nullopt;
  const auto& [start, file_offset, file] = found->second;
  if (file == nullptr) {
    const auto [code, rule] = generated().at(address, runtime_, frame);
    return CodeFile::Instruction{code, rule};
  }
  CodeFile::Instruction place = file->at(address - start + file_offset, new_modules);
  if (!place.has_tables && runtime_.is_node)
    place.rule = generated().rule_in_builtin(address, frame);
  return place;
}

CodeMap::FilePlace CodeMap::file_before(uint64_t address,
                                        std::vector<ModuleText>& new_modules) const {
  auto found = by_end_.upper_bound(address);
  if (found == by_end_.end() || found->second.start > address) {
    if (found == by_end_.begin()) return {};
    --found;
  }
  const auto& [start, file_offset, file] = found->second;
  if (file == nullptr) return {};
  // The last byte of a mapping may be padding, and so may the first.
  const uint64_t half = (found->first - start) / 2;
  return {file, file->at(file_offset + half, new_modules).code.offset + address - start - half};
}

}  // namespace skein::collector
