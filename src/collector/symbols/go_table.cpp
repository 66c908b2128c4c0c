#include "collector/symbols/go_table.hpp"

#include <array>
#include <span>

namespace skein::symbols {
namespace {

constexpr uint32_t magic_of_go_1_18 = 0xfffffff0;
constexpr uint32_t magic_of_go_1_20 = 0xfffffff1;
constexpr uint32_t go_absent = UINT32_MAX;

struct GoHeader {
  uint32_t magic;
  uint16_t zero;
  uint8_t instruction_unit;
  uint8_t pointer_size;
  uint64_t function_count;
  std::array<uint64_t, 2> unused;
  uint64_t names_offset;
};

template <class Plain>
Plain plain_at(std::string_view bytes, uint64_t offset) {
  ByteReader reader(bytes);
  reader.take(offset);
  return reader.plain<Plain>();
}

std::string_view go_text_at(std::string_view texts, uint64_t offset) {
  constexpr size_t longest = 4096;
  if (offset >= texts.size()) throw Malformed("a name is outside its table");
  const std::string_view rest = texts.substr(offset, longest);
  return rest.substr(0, rest.find('\0'));
}

// Some linkers leave the pointers of a movable program to the loader, and write only zeros.
void relocate(const ElfFile& file, uint64_t address, std::string& data) {
  for (const char* name : {".rela.dyn", ".rela"}) {
    const GElf_Shdr section = file.section(name).header;
    const std::string entries = file.read(section.sh_offset, section.sh_size);
    for (ByteReader reader(entries); reader.bytes_left() >= sizeof(Elf64_Rela);) {
      const auto entry = reader.plain<Elf64_Rela>();
      const uint64_t place = entry.r_offset - address;
      const bool is_relative =
          entry.r_info == R_X86_64_RELATIVE || entry.r_info == R_AARCH64_RELATIVE;
      if (is_relative && place < data.size() && data.size() - place >= sizeof entry.r_addend)
        std::memcpy(&data[place], &entry.r_addend, sizeof entry.r_addend);
    }
  }
}

unwind::Rule go_rule(int32_t frame_size) {
  // The slots of a rule reach no further.
  constexpr int32_t largest = unwind::max_frame_size - 16;
  if (frame_size < 0 || frame_size > largest) return {};
  unwind::Rule rule = {.cfa_base = unwind::from_sp};
#if defined(__aarch64__)
  // A function with a frame keeps the link register at its bottom.
  if (frame_size > 0) rule.return_base = unwind::from_sp;
#else
  frame_size += 8;
  rule.return_slot = -1;
  rule.return_base = unwind::from_cfa;
#endif
  rule.cfa_offset = frame_size & 0x7fffff;
  return rule;
}

}  // namespace

// The start of the runtime's `moduledata`. The table's own section is lost when a C linker makes a
// movable program, and from Go 1.26 on the table does not say where the code begins.
struct GoTable::Module {
  struct Slice {
    uint64_t address;
    uint64_t size;
    uint64_t capacity;
  };

  uint64_t header;
  Slice names;
  Slice files_of_units;
  Slice file_names;
  Slice series;
  Slice functions;
  Slice function_index;
  std::array<uint64_t, 3> unused;
  uint64_t text;
  std::array<uint64_t, 18> later_addresses;

  // It has no symbol in a stripped file, but nothing else has this shape.
  [[nodiscard]] bool is_plausible() const {
    constexpr uint64_t most_padding = 256;
    return names.address - header - sizeof(GoHeader) < most_padding && names.size != 0 &&
           names.size == names.capacity && function_index.size > 1 &&
           function_index.address == functions.address && functions.address > names.address;
  }
};

struct GoTable::Function {
  struct Record {
    uint32_t start;
    uint32_t name;
    std::array<uint32_t, 2> unused;
    uint32_t frame_sizes;  // this and the next two are series
    uint32_t files;
    uint32_t lines;
    uint32_t further_series;  // how many
    uint32_t unit;
  };
  // A function with which a stack begins, and one that moves to another stack.
  static constexpr uint8_t is_first = 1;
  static constexpr uint8_t switches_stacks = 2;

  Record record{};
  uint8_t flags = 0;
  uint32_t inlined_calls = 0;  // a series of indexes into the tree
  uint32_t inlining_tree = go_absent;
};

std::optional<GoTable> GoTable::of(const ElfFile& file) {
  if (file.section(".go.buildinfo").handle == nullptr &&
      file.section(".note.go.buildid").handle == nullptr) {
    return std::nullopt;
  }
  for (const char* name : {".go.module", ".noptrdata", ".data"}) {
    const GElf_Shdr section = file.section(name).header;
    std::string data = file.read(section.sh_offset, section.sh_size);
    if (!data.empty()) relocate(file, section.sh_addr, data);
    for (size_t place = 0; place + sizeof(Module) <= data.size(); place += sizeof(uint64_t)) {
      const auto module = plain_at<Module>(data, place);
      if (!module.is_plausible()) continue;
      try {
        return GoTable(file, module);
      } catch (const Malformed&) {
        return std::nullopt;
      }
    }
  }
  return std::nullopt;
}

GoTable::GoTable(const ElfFile& file, const Module& module) : text_(module.text) {
  const auto header = plain_at<GoHeader>(file.read_loaded(module.header, sizeof(GoHeader)), 0);
  if ((header.magic != magic_of_go_1_18 && header.magic != magic_of_go_1_20) ||
      header.pointer_size != 8 || header.names_offset != module.names.address - module.header) {
    throw Malformed("the layout of Go's table is unknown");
  }
  has_start_lines_ = header.magic == magic_of_go_1_20;
  instruction_unit_ = header.instruction_unit;
  function_count_ = header.function_count;
  function_data_ = module.later_addresses.at(has_start_lines_ ? 17 : 15);

  // The parts follow each other. Not all releases count the size of each in the same unit.
  const auto between = [&](const Module::Slice& part, const Module::Slice& next) {
    return file.read_loaded(part.address, next.address - part.address);
  };
  names_ = between(module.names, module.files_of_units);
  files_of_units_ = between(module.files_of_units, module.file_names);
  file_names_ = between(module.file_names, module.series);
  series_ = between(module.series, module.functions);
  functions_ = file.read_loaded(module.functions.address, module.functions.size);
  if (function_count_ >= functions_.size() / 8) throw Malformed("Go's table is cut short");
}

std::optional<GoTable::Function> GoTable::find(uint64_t address) const {
  // The index has pairs of a start and the place of a record, and then the end of the code.
  const auto start_of = [&](uint64_t index) { return plain_at<uint32_t>(functions_, 8 * index); };
  const uint64_t offset = address - text_;
  if (offset < start_of(0) || offset >= start_of(function_count_)) return std::nullopt;
  uint64_t low = 0;
  for (uint64_t high = function_count_; high - low > 1;) {
    const uint64_t middle = (low + high) / 2;
    (start_of(middle) <= offset ? low : high) = middle;
  }

  ByteReader reader(functions_);
  reader.take(plain_at<uint32_t>(functions_, 8 * low + 4));
  Function function = {reader.plain<Function::Record>()};
  if (has_start_lines_) reader.take(sizeof(uint32_t));
  const auto [kind, flags, padding, data_count] = reader.plain<std::array<uint8_t, 4>>();
  function.flags = flags;
  constexpr size_t index_of_calls = 2;
  constexpr size_t index_of_tree = 3;
  const std::string_view series = reader.take(uint64_t{4} * function.record.further_series);
  if (function.record.further_series > index_of_calls && data_count > index_of_tree) {
    function.inlined_calls = plain_at<uint32_t>(series, 4 * index_of_calls);
    reader.take(4 * index_of_tree);
    function.inlining_tree = reader.plain<uint32_t>();
  }
  // An internal linker puts C's functions among those of Go, and gives them no series.
  if (function.record.frame_sizes == 0) return std::nullopt;
  return function;
}

// A series has pairs of a change of the value and the length of code for which that holds. The
// value is -1 where the series says nothing.
int32_t GoTable::value_at(uint32_t series, uint64_t into_function) const {
  if (series == 0) return -1;
  constexpr size_t longest = 1 << 20;
  if (series >= series_.size()) throw Malformed("a series is outside its table");
  ByteReader reader(std::string_view(series_).substr(series, longest));
  uint64_t value = UINT64_MAX;
  for (uint64_t end = 0; end <= into_function;) {
    const uint64_t change = reader.varint();
    if (change == 0 && end != 0) return -1;
    value += unzigzag(change);
    end += reader.varint() * instruction_unit_;
  }
  return static_cast<int32_t>(value);
}

unwind::Function GoTable::function_at(uint64_t address) const {
  try {
    const std::optional<Function> function = find(address);
    if (!function) return {};
    const uint64_t start = text_ + function->record.start;
    const std::string_view name = go_text_at(names_, function->record.name);
    // With mcall a thread leaves its goroutine for the scheduler, and never returns.
    if ((function->flags & Function::is_first) != 0 || name == "runtime.mcall")
      return {start, unwind::outermost_rule};
    if ((function->flags & Function::switches_stacks) != 0) return {start, {}};
    unwind::Rule rule = go_rule(value_at(function->record.frame_sizes, address - start));
    // A signal's handler makes it look as if the interrupted instruction had called these.
    if (rule.cfa_base != unwind::unsaved &&
        (name == "runtime.asyncPreempt" || name == "runtime.sigpanic")) {
#if defined(__aarch64__)
      rule = {};  // it has also put a frame of its own between the two
#else
      rule.is_special = 1;
#endif
    }
    return {start, rule};
  } catch (const Malformed&) {
    return {};
  }
}

SourcePlace GoTable::line_at(const Function& function, uint64_t into_function) const {
  const int32_t file = value_at(function.record.files, into_function);
  const int32_t line = value_at(function.record.lines, into_function);
  if (file < 0 || line < 0) return {};
  const auto name =
      plain_at<uint32_t>(files_of_units_, 4 * (uint64_t{function.record.unit} + file));
  if (name == go_absent) return {};
  return {"", std::string(go_text_at(file_names_, name)), static_cast<uint32_t>(line)};
}

std::vector<SourcePlace> GoTable::places_at(uint64_t address, const ElfFile& file) const {
  constexpr size_t max_inlined = 64;
  const size_t call_size = has_start_lines_ ? 16 : 20;
  const size_t place_of_name = has_start_lines_ ? 4 : 12;
  try {
    const std::optional<Function> function = find(address);
    if (!function) return {};
    std::vector<SourcePlace> places;
    uint64_t into_function = address - text_ - function->record.start;
    while (function->inlining_tree != go_absent && places.size() < max_inlined) {
      const int32_t index = value_at(function->inlined_calls, into_function);
      if (index < 0) break;
      const std::string call =
          file.read_loaded(function_data_ + function->inlining_tree + call_size * index, call_size);
      const auto [name, place_of_call] = plain_at<std::array<uint32_t, 2>>(call, place_of_name);
      places.push_back(line_at(*function, into_function));
      places.back().function = go_text_at(names_, name);
      into_function = place_of_call;
    }
    places.push_back(line_at(*function, into_function));
    places.back().function = go_text_at(names_, function->record.name);
    return places;
  } catch (const Malformed&) {
    return {};
  }
}

}  // namespace skein::symbols
