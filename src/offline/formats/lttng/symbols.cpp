#include "formats/lttng/symbols.hpp"

#include <fcntl.h>
#include <gelf.h>

#include <filesystem>
#include <memory>

#include "base/demangle.hpp"
#include "base/file.hpp"

namespace skein::lttng {
namespace {

std::string_view build_id_in(Elf_Data* notes) {
  GElf_Nhdr note{};
  size_t name = 0;
  size_t content = 0;
  for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &name, &content)) != 0;) {
    if (note.n_type == NT_GNU_BUILD_ID)
      return {static_cast<const char*>(notes->d_buf) + content, note.n_descsz};
  }
  return {};
}

}  // namespace

Symbols::Symbols(const std::string& path, std::string_view build_id) {
  // The path comes from the trace, and must not open a device or a pipe.
  if (std::error_code unused; build_id.empty() || !std::filesystem::is_regular_file(path, unused))
    return;
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.descriptor(), ELF_C_READ, nullptr),
                                                elf_end);
  bool is_same_build = false;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    if (header.sh_type == SHT_NOTE)
      is_same_build |= build_id_in(elf_getdata(section, nullptr)) == build_id;
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* const table = elf_getdata(section, nullptr);
    GElf_Sym symbol{};
    for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
      const char* const name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0 && name != nullptr)
        functions_.try_emplace(symbol.st_value, Function{symbol.st_size, name});
    }
  }
  if (!is_same_build) functions_.clear();
}

std::string Symbols::function_at(uint64_t address) const {
  const auto later = functions_.upper_bound(address);
  if (later == functions_.begin()) return {};
  const auto& [start, function] = *std::prev(later);
  return address - start < function.size ? demangled(function.symbol) : "";
}

}  // namespace skein::lttng
