// What a module's program headers tell, whether it is loaded or in a file.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

namespace skein::unwind {

using Segments = std::span<const Elf64_Phdr>;

// Each gives null if there is none.
inline const Elf64_Phdr* frame_index_of(Segments segments) {
  const auto found = std::ranges::find(segments, PT_GNU_EH_FRAME, &Elf64_Phdr::p_type);
  return found == segments.end() ? nullptr : &*found;
}

inline const Elf64_Phdr* segment_at(Segments segments, uint64_t address) {
  const auto found = std::ranges::find_if(segments, [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz;
  });
  return found == segments.end() ? nullptr : &*found;
}

// Its bytes, or none. content(segment) gives those of a segment, and they must last.
std::string_view build_id_of(Segments segments, auto&& content) {
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    const auto padded = [&](size_t size) {
      return segment.p_align == 8 ? (size + 7) / 8 * 8 : (size + 3) / 4 * 4;
    };
    for (std::string_view notes = content(segment); notes.size() >= sizeof(Elf64_Nhdr);) {
      Elf64_Nhdr note;
      std::memcpy(&note, notes.data(), sizeof note);
      const size_t start = padded(sizeof note + note.n_namesz);
      if (start + note.n_descsz > notes.size()) break;
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
          std::memcmp(&notes[sizeof note], "GNU", sizeof "GNU") == 0) {
        return {notes.data() + start, note.n_descsz};
      }
      notes.remove_prefix(std::min(padded(start + note.n_descsz), notes.size()));
    }
  }
  return {};
}

}  // namespace skein::unwind
