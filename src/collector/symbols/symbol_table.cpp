#include "collector/symbols/symbol_table.hpp"

#include "base/demangle.hpp"

namespace skein::symbols {
namespace {

// Of aliases such as __libc_malloc and malloc, the one that programs call has the highest.
int rank_of(const Elf64_Sym& symbol, std::string_view name) {
  return (name.starts_with('_') ? 0 : 2) + (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL ? 0 : 1);
}

std::string_view without_suffixes(std::string_view name) {
  name = name.substr(0, name.find('@'));
  for (const char* suffix : {".cold", ".part.", ".isra.", ".constprop.", ".lto_priv.", ".llvm."})
    name = name.substr(0, name.find(suffix));
  return name;
}

}  // namespace

SymbolTable::SymbolTable(const ElfFile& file, std::string_view section, int type) {
  const auto [table, header] = file.section(section);
  const Elf_Data* data = elf_getdata(table, nullptr);
  if (data == nullptr || data->d_buf == nullptr || data->d_type != ELF_T_SYM) return;

  std::vector<std::tuple<int, const Elf64_Sym*, const char*>> functions;
  for (const Elf64_Sym& symbol :
       std::span(static_cast<const Elf64_Sym*>(data->d_buf), data->d_size / sizeof(Elf64_Sym))) {
    if (ELF64_ST_TYPE(symbol.st_info) != type || symbol.st_shndx == SHN_UNDEF) continue;
    if (const char* name = elf_strptr(file.handle(), header.sh_link, symbol.st_name))
      functions.emplace_back(rank_of(symbol, name), &symbol, name);
  }
  std::ranges::sort(functions);
  for (const auto& [rank, symbol, name] : functions)
    names_.add(symbol->st_value, symbol->st_value + symbol->st_size, name);
  names_.seal();
}

std::string SymbolTable::function_at(uint64_t address) {
  const char* const* name = names_.find(address);
  return name == nullptr ? "" : demangled(without_suffixes(*name));
}

}  // namespace skein::symbols
