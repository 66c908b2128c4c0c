#include "collector/symbols/symbol_table.hpp"

#include <algorithm>
#include <utility>

#include "collector/symbols/rust_names.hpp"

namespace skein::symbols {
namespace {

// Of aliases such as __libc_malloc and malloc, the one that programs call has the highest.
int rank_of(const Elf64_Sym& symbol, std::string_view name) {
  return (name.starts_with('_') ? 0 : 2) + (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL ? 0 : 1);
}

std::string_view without_suffixes(std::string_view name) {
  name = name.substr(0, name.find('@'));
  // Rust writes the colons of a path as dots, so `a::cold` must not be taken for a cold part.
  if (name.find("..") != std::string_view::npos) return name;
  for (const char* suffix : {".cold", ".part.", ".isra.", ".constprop.", ".lto_priv.", ".llvm."})
    name = name.substr(0, name.find(suffix));
  return name;
}

}  // namespace

SymbolTable::SymbolTable(const ElfFile& file, std::string_view section, int type)
    : elf_(file.handle()), type_(type) {
  const auto [table, header] = file.section(section);
  const Elf_Data* data = elf_getdata(table, nullptr);
  if (data == nullptr || data->d_buf == nullptr || data->d_type != ELF_T_SYM) return;
  names_ = header.sh_link;
  symbols_ = {static_cast<const Elf64_Sym*>(data->d_buf), data->d_size / sizeof(Elf64_Sym)};
}

bool SymbolTable::is_wanted(const Elf64_Sym& symbol) const {
  // A linker moves what it has discarded to address 0.
  return ELF64_ST_TYPE(symbol.st_info) == type_ && symbol.st_shndx != SHN_UNDEF &&
         symbol.st_value != 0 && symbol.st_size != 0;
}

std::string_view SymbolTable::name_of(const Elf64_Sym& symbol) const {
  const char* name = elf_strptr(elf_, names_, symbol.st_name);
  return name != nullptr ? name : "";
}

std::string SymbolTable::function_at(uint64_t address) {
  if (!std::exchange(is_sorted_, true)) {
    for (const Elf64_Sym& symbol : symbols_) {
      if (is_wanted(symbol)) by_start_.emplace_back(symbol.st_value, &symbol);
    }
    std::ranges::sort(by_start_);
  }
  const auto start_of = [](const auto& entry) { return entry.first; };
  const auto after = std::ranges::upper_bound(by_start_, address, {}, start_of);
  if (after == by_start_.begin()) return {};
  const Elf64_Sym* best = nullptr;
  for (const auto& [start, symbol] :
       std::ranges::equal_range(by_start_, after[-1].first, {}, start_of)) {
    if (address - start >= symbol->st_size) continue;
    if (best == nullptr || rank_of(*symbol, name_of(*symbol)) >= rank_of(*best, name_of(*best)))
      best = symbol;
  }
  return best == nullptr ? "" : source_name(without_suffixes(name_of(*best)));
}

uint64_t SymbolTable::address_of(std::string_view name) const {
  const auto found = std::ranges::find_if(symbols_, [&](const Elf64_Sym& symbol) {
    return is_wanted(symbol) && name_of(symbol) == name;
  });
  return found != symbols_.end() ? found->st_value : 0;
}

}  // namespace skein::symbols
