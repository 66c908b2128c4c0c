#include "collector/symbols/image.hpp"
#include <utility>

namespace skein::symbols {

Image::Image(const ElfFile& file)
    : segments_(file.segments().begin(), file.segments().end()), go_(GoTable::of(file)) {
  if (const Elf64_Ehdr* head = elf64_getehdr(file.handle())) entry_point_ = head->e_entry;
  const Elf64_Phdr* index = unwind::frame_index_of(segments_);
  const auto [frames, header] = file.section(".eh_frame");
  if (index == nullptr) {
    tables_address_ = header.sh_addr;
    tables_ = file.read(header.sh_offset, header.sh_size);
    for (uint64_t entry = tables_address_; entry != 0;) {
      const auto [start, size, next] = unwind::extent_of(tables(), entry);
      entries_.add(start, start + size, std::exchange(entry, next));
    }
    entries_.seal();
    return;
  }

  const Elf64_Phdr* home = unwind::segment_at(segments_, index->p_vaddr);
  if (home == nullptr) return;
  index_address_ = tables_address_ = index->p_vaddr;
  uint64_t end = home->p_vaddr + home->p_filesz;
  // The rest of the segment can be hundreds of megabytes of a GPU's code.
  if (frames != nullptr) {
    tables_address_ = std::min(tables_address_, header.sh_addr);
    end = std::max(index->p_vaddr + index->p_filesz, header.sh_addr + header.sh_size);
  }
  tables_ = file.read(tables_address_ - home->p_vaddr + home->p_offset, end - tables_address_);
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
  const uint64_t* entry = entries_.find(address);
  const unwind::Function found = entry != nullptr ? unwind::function_of(tables(), *entry, address)
                                                  : unwind::function_at(tables(), address);
  // The loader's first few instructions have no entry.
  constexpr uint64_t start_up_size = 128;
  const bool starts_process = entry_point_ != 0 && address - entry_point_ < start_up_size;
  return found.start == 0 && starts_process ? unwind::Function{entry_point_, unwind::outermost_rule}
                                            : found;
}

unwind::Tables Image::tables() const {
  return {{reinterpret_cast<const uint8_t*>(tables_.data()), tables_.size()},
          tables_address_,
          index_address_};
}

}  // namespace skein::symbols
