#include "symbols/image.hpp"

namespace skein::symbols {

Image::Image(const ElfFile& file) : segments_(file.segments().begin(), file.segments().end()) {
  const Elf64_Phdr* index = unwind::frame_index_of(segments_);
  const Elf64_Phdr* home = index ? unwind::segment_at(segments_, index->p_vaddr) : nullptr;
  if (home == nullptr) return;
  index_address_ = tables_address_ = index->p_vaddr;
  uint64_t end = home->p_vaddr + home->p_filesz;
  // The rest of the segment can be hundreds of megabytes of a GPU's code.
  if (const auto [frames, header] = file.section(".eh_frame"); frames != nullptr) {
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

unwind::Function Image::function_at(uint64_t address) const {
  return unwind::function_at({{reinterpret_cast<const uint8_t*>(tables_.data()), tables_.size()},
                              tables_address_,
                              index_address_},
                             address);
}

}  // namespace skein::symbols
