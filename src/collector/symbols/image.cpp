#include "collector/symbols/image.hpp"
#include <utility>

namespace skein::symbols {

Image::Image(const ElfFile& file)
    : segments_(file.segments().begin(), file.segments().end()), go_(GoTable::of(file)) {
  if (const Elf64_Ehdr* head = elf64_getehdr(file.handle())) entry_point_ = head->e_entry;
  const auto [section, header] = file.section(".eh_frame");
  if (section != nullptr) frames_ = {file.read(header.sh_offset, header.sh_size), header.sh_addr};
  const Elf64_Phdr* index = unwind::frame_index_of(segments_);
  if (index == nullptr) {
    for (uint64_t entry = frames_.address; entry != 0;) {
      const auto [start, size, next] = unwind::extent_of(frames_.tables(), entry);
      entries_.add(start, start + size, std::exchange(entry, next));
    }
    entries_.seal();
    return;
  }

  index_ = {file.read(index->p_offset, index->p_filesz), index->p_vaddr};
  // Only in a file without sections, since a segment can have hundreds of megabytes of a GPU's
  // code.
  const Elf64_Phdr* home =
      unwind::segment_at(segments_, unwind::entry_for(index_.tables(), UINT64_MAX));
  if (section == nullptr && home != nullptr)
    frames_ = {file.read(home->p_offset, home->p_filesz), home->p_vaddr};
}

std::optional<uint64_t> Image::address_of(uint64_t file_offset) const {
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
        file_offset - segment.p_offset < segment.p_filesz) {
      return file_offset - segment.p_offset + segment.p_vaddr;
    }
  }
  return std::nullopt;
}

unwind::Function Image::function_at(uint64_t address) {
  if (const auto function = go_ ? go_->function_at(address) : unwind::Function();
      function.start != 0)
    return function;
  const uint64_t* listed = entries_.find(address);
  const uint64_t entry = listed != nullptr ? *listed : unwind::entry_for(index_.tables(), address);
  const unwind::Function found =
      entry != 0 ? unwind::function_of(frames_.tables(), entry, address) : unwind::Function();
  // The loader's first few instructions have no entry.
  constexpr uint64_t start_up_size = 128;
  const bool starts_process = entry_point_ != 0 && address - entry_point_ < start_up_size;
  return found.start == 0 && starts_process ? unwind::Function{entry_point_, unwind::outermost_rule}
                                            : found;
}

}  // namespace skein::symbols
