#include "collector/symbols/debug_info.hpp"

#include <dwarf.h>

#include <filesystem>

#include "collector/symbols/rust_names.hpp"

namespace skein::symbols {
namespace {

constexpr int max_nesting = 256;

template <class Content>
void add_ranges(RangeIndex<Content>& index, Dwarf_Die die, const Content& content) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;)
    index.add(start, end, content);
}

// Until visit(child) returns false.
void for_each_child(Dwarf_Die parent, auto&& visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return;
  while (visit(child) && dwarf_siblingof(&child, &child) == 0) {
  }
}

// A lambda's function lies inside its class, inside the function that has it.
void add_functions(RangeIndex<Dwarf_Die>& index, Dwarf_Die scope, int depth) {
  for_each_child(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) add_ranges(index, child, child);
    if (tag != DW_TAG_inlined_subroutine && depth < max_nesting)
      add_functions(index, child, depth + 1);
    return true;
  });
}

const char* text_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &number);
  return number;
}

std::string function_of(Dwarf_Die& die) {
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (const char* text = text_of(die, name)) return source_name(text);
  }
  return {};
}

std::string path_of(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return {};
  const char* folder = text_of(unit, DW_AT_comp_dir);
  const bool is_rooted = folder != nullptr && folder[0] == '/';
  return (std::filesystem::path(is_rooted ? folder : "") / file).lexically_normal();
}

SourcePlace place_of_call(Dwarf_Die& inlined) {
  SourcePlace place = {.line = static_cast<uint32_t>(number_of(inlined, DW_AT_call_line))};
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_diecu(&inlined, &unit, nullptr, nullptr) != nullptr &&
      dwarf_getsrcfiles(&unit, &files, nullptr) == 0) {
    place.file =
        path_of(unit, dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr));
  }
  return place;
}

// libdw reads and inflates every section at once, and these can be a third of the whole. It passes
// over a section that has no content, and the change is only to libelf's copy of the header.
Dwarf* dwarf_without_variables(const ElfFile& file) {
  for (const char* name : {".debug_loc", ".debug_loclists", ".debug_macro", ".debug_frame",
                           ".debug_pubnames", ".debug_pubtypes"}) {
    auto [section, header] = file.section(name);
    header.sh_type = SHT_NOBITS;
    if (section != nullptr) gelf_update_shdr(section, &header);
  }
  return dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr);
}

}  // namespace

DebugInfo::DebugInfo(const ElfFile& file) : dwarf_(dwarf_without_variables(file), dwarf_end) {
  Dwarf_CU* position = nullptr;
  uint8_t type = 0;
  Unit next{};
  while (dwarf_get_units(dwarf_.get(), position, &position, nullptr, &type, &next.lines,
                         &next.content) == 0) {
    if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
    if (next.content.addr == nullptr) next.content = next.lines;
    add_ranges(units_by_address_, next.lines, &units_.emplace_back(next));
  }
  units_by_address_.seal();
}

std::vector<Dwarf_Die> DebugInfo::scopes_at(Unit& unit, uint64_t address) {
  if (!unit.functions) {
    add_functions(unit.functions.emplace(), unit.content, 0);
    unit.functions->seal();
  }
  const Dwarf_Die* function = unit.functions->find(address);
  if (function == nullptr) return {};
  std::vector<Dwarf_Die> scopes = {*function};
  Dwarf_Die scope = *function;
  bool has_descended = true;
  for (int depth = 0; depth < max_nesting && std::exchange(has_descended, false); ++depth) {
    for_each_child(scope, [&](Dwarf_Die child) {
      if (dwarf_haspc(&child, address) != 1) return true;
      if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) scopes.push_back(child);
      scope = child;
      has_descended = true;
      return false;
    });
  }
  return scopes;
}

std::vector<SourcePlace> DebugInfo::places_at(uint64_t address) {
  Unit** found = units_by_address_.find(address);
  if (found == nullptr) return {};
  Unit& unit = **found;
  std::vector<SourcePlace> places(1);
  int number = 0;
  if (Dwarf_Line* line = dwarf_getsrc_die(&unit.lines, address); dwarf_lineno(line, &number) == 0) {
    places[0] = {"", path_of(unit.lines, dwarf_linesrc(line, nullptr, nullptr)),
                 static_cast<uint32_t>(number)};
  }
  for (std::vector<Dwarf_Die> scopes = scopes_at(unit, address); !scopes.empty();
       scopes.pop_back()) {
    places.back().function = function_of(scopes.back());
    if (scopes.size() > 1) places.push_back(place_of_call(scopes.back()));
  }
  return places;
}

}  // namespace skein::symbols
