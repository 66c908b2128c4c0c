#include "collector/symbols/generated/hotspot.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "collector/symbols/generated/frame_edges.hpp"
#include "collector/symbols/symbol_table.hpp"

namespace skein::symbols {
namespace {

constexpr size_t most_kept_of_java = 32 << 20;
constexpr Nanos trust_in_blob = 100'000'000;
constexpr Nanos trust_in_method = 1'000'000'000;

// Below the frame pointer, the interpreter keeps the caller's stack pointer, a word of its own, and
// the method. That stack pointer is not just above the frame, where arguments and variables lie.
constexpr unwind::Rule interpreter_rule = {
    -8, 0, 1, unwind::from_fp, unwind::from_fp, unwind::from_fp, 1};
constexpr size_t method_below_frame = 3 * sizeof(uint64_t);

std::string text_in_memory(const OtherProcess& process, uint64_t address) {
  constexpr size_t longest = 96;
  const std::string bytes = process.read(address, longest);
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace

template <class Plain>
Plain HotSpot::read(uint64_t address) const {
  const std::string bytes = process_.read(address, sizeof(Plain));
  return ByteReader(bytes).plain<Plain>();
}

// The offset of each member that the VM describes, or its address if it is static.
class HotSpot::Members {
 public:
  Members(const HotSpot& vm, const ElfFile& library, uint64_t bias) {
    const SymbolTable variables(library, ".dynsym", STT_OBJECT);
    const auto variable = [&](const std::string& name) {
      return vm.read<uint64_t>(bias + variables.address_of("gHotSpotVM" + name));
    };
    // Each table ends in an entry without a type.
    const auto for_each_entry = [&](const std::string& table, auto&& visit) {
      constexpr size_t most_entries = 10'000;
      const uint64_t stride = variable(table + "EntryArrayStride");
      const uint64_t type = variable(table + "EntryTypeNameOffset");
      uint64_t entry = variable(table + "s");
      for (size_t i = 0; i < most_entries; ++i, entry += stride) {
        const auto name = vm.read<uint64_t>(entry + type);
        if (name == 0) break;
        visit(entry, text_in_memory(vm.process_, name));
      }
    };
    const uint64_t name = variable("StructEntryFieldNameOffset");
    const uint64_t is_static = variable("StructEntryIsStaticOffset");
    const uint64_t address = variable("StructEntryAddressOffset");
    const uint64_t offset = variable("StructEntryOffsetOffset");
    const uint64_t type = variable("StructEntryTypeStringOffset");
    for_each_entry("Struct", [&](uint64_t entry, const std::string& owner) {
      const std::string member = text_in_memory(vm.process_, vm.read<uint64_t>(entry + name));
      places_[owner + "::" + member] =
          vm.read<uint64_t>(entry + (vm.read<int32_t>(entry + is_static) != 0 ? address : offset));
      if (member == "_frame_complete_offset")
        type_of_frame_complete = text_in_memory(vm.process_, vm.read<uint64_t>(entry + type));
    });
    const uint64_t size = variable("TypeEntrySizeOffset");
    for_each_entry("Type", [&](uint64_t entry, const std::string& owner) {
      places_["sizeof " + owner] = vm.read<uint64_t>(entry + size);
    });
  }

  [[nodiscard]] bool has(const std::string& name) const { return places_.contains(name); }

  // Some have another name in other releases.
  uint64_t operator()(const std::string& name, const std::string& other_name = "") const {
    const auto found = places_.find(has(name) ? name : other_name);
    if (found == places_.end()) throw Malformed("the VM lacks " + name);
    return found->second;
  }

  std::string type_of_frame_complete;

 private:
  std::unordered_map<std::string, uint64_t> places_;
};

std::unique_ptr<HotSpot> HotSpot::of(const OtherProcess& process, const ElfFile& library,
                                     uint64_t address, uint64_t file_offset) {
  const auto code = std::ranges::find_if(library.segments(), [](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0;
  });
  if (!knows_instructions || code == library.segments().end()) return nullptr;
  std::unique_ptr<HotSpot> vm(new HotSpot(process));
  try {
    const Members members(*vm, library, address - file_offset + code->p_offset - code->p_vaddr);
    vm->learn_layout(members);
    vm->find_heaps(members);
  } catch (const Malformed&) {
    return nullptr;
  }
  return vm;
}

void HotSpot::learn_layout(const Members& members) {
  layout_ = {.block_used = members("HeapBlock::Header::_used"),
             .blob_name = members("CodeBlob::_name"),
             .blob_size = members("CodeBlob::_size"),
             .frame_size = members("CodeBlob::_frame_size"),
             .frame_complete = members("CodeBlob::_frame_complete_offset"),
             .code_begin = members("CodeBlob::_code_offset", "CodeBlob::_code_begin"),
             .blob_method = members("nmethod::_method", "CompiledMethod::_method"),
             .compile_id = members("nmethod::_compile_id"),
             .const_method = members("Method::_constMethod"),
             .constants = members("ConstMethod::_constants"),
             .name_index = members("ConstMethod::_name_index"),
             .pool_holder = members("ConstantPool::_pool_holder"),
             .pool_size = members("sizeof ConstantPool"),
             .class_name = members("Klass::_name"),
             .symbol_length = members("Symbol::_length"),
             .symbol_body = members("Symbol::_body"),
             .has_code_offset = members.has("CodeBlob::_code_offset"),
             .has_short_frame_complete = members.type_of_frame_complete == "int16_t"};
}

void HotSpot::find_heaps(const Members& members) {
  constexpr uint32_t most_heaps = 16;
  // Java 8 has just one.
  uint64_t pointers = members("CodeCache::_heaps", "CodeCache::_heap");
  uint32_t count = 1;
  if (members.has("CodeCache::_heaps")) {
    const auto array = read<uint64_t>(pointers);
    count =
        read<uint32_t>(array + members("GrowableArrayBase::_len", "GenericGrowableArray::_len"));
    pointers = read<uint64_t>(array + members("GrowableArray<int>::_data"));
  }
  for (uint32_t i = 0; i < std::min(count, most_heaps); ++i) {
    const auto heap = read<uint64_t>(pointers + i * sizeof(uint64_t));
    const uint64_t memory = heap + members("CodeHeap::_memory");
    const uint64_t low = members("VirtualSpace::_low_boundary");
    heaps_.push_back({read<uint64_t>(memory + low),
                      read<uint64_t>(memory + members("VirtualSpace::_high_boundary")),
                      read<uint64_t>(heap + members("CodeHeap::_segmap") + low),
                      read<uint32_t>(heap + members("CodeHeap::_log2_segment_size")) % 64});
  }
}

// A heap's map has a byte for each segment, which tells how many to go back towards the block's
// first. Zero if the address is in no block.
uint64_t HotSpot::block_at(uint64_t address) const {
  constexpr uint8_t unused = 0xff;
  constexpr int most_steps = 1000;
  const auto heap = std::ranges::find_if(
      heaps_, [&](const Heap& each) { return address >= each.start && address < each.end; });
  if (heap == heaps_.end()) return 0;
  uint64_t segment = (address - heap->start) >> heap->segment_bits;
  for (int step = 0; step < most_steps; ++step) {
    const auto back = read<uint8_t>(heap->segment_map + segment);
    if (back == 0) return heap->start + (segment << heap->segment_bits);
    if (back == unused || back > segment) break;
    segment -= back;
  }
  return 0;
}

uint64_t HotSpot::blob_in(uint64_t block) const {
  return block + (layout_.block_used / 8 + 1) * 8;
}

// Empty if the block is free.
std::string HotSpot::identity_of(uint64_t block) const {
  constexpr size_t header_size = 512;
  const std::string header = process_.read(block, header_size);
  const auto field = [&](uint64_t offset, size_t size) {
    ByteReader reader(header);
    reader.take(offset);
    return std::string(reader.take(size));
  };
  if (field(layout_.block_used, 1)[0] == 0) return {};
  const uint64_t blob = blob_in(block) - block;
  return field(blob + layout_.blob_name, 8) + field(blob + layout_.blob_size, 4) +
         field(blob + layout_.blob_method, 8) + field(blob + layout_.compile_id, 4);
}

std::string HotSpot::symbol_at(uint64_t pointer) const {
  constexpr size_t longest = 512;
  // A constant pool has a flag in the lowest bit.
  const uint64_t symbol = read<uint64_t>(pointer) & ~uint64_t{1};
  const size_t size = std::min<size_t>(read<uint16_t>(symbol + layout_.symbol_length), longest);
  const std::string text = process_.read(symbol + layout_.symbol_body, size);
  if (text.empty() || text != printable(text)) throw Malformed("it is not a name");
  return text;
}

// Empty if that is no method.
std::string_view HotSpot::method_name(uint64_t method, Nanos now) {
  auto known = methods_.find(method);
  if (known != methods_.end() && now - known->second.checked < trust_in_method)
    return known->second.name;
  try {
    const auto constant = read<uint64_t>(method + layout_.const_method);
    const auto pool = read<uint64_t>(constant + layout_.constants);
    std::string name = symbol_at(read<uint64_t>(pool + layout_.pool_holder) + layout_.class_name);
    std::ranges::replace(name, '/', '.');
    const uint64_t index = read<uint16_t>(constant + layout_.name_index);
    name += "." + symbol_at(pool + layout_.pool_size + index * sizeof(uint64_t));
    if (known == methods_.end()) kept_bytes_ += name.size() + 2 * sizeof(Method);
    known = methods_.insert_or_assign(method, Method{std::move(name), now}).first;
  } catch (const Malformed&) {
    // If the process has ended, what was known still holds for its last samples.
    if (known == methods_.end()) return {};
  }
  return known->second.name;
}

HotSpot::Blob& HotSpot::load_blob(uint64_t block, Nanos now) {
  constexpr uint64_t largest = 8 << 20;
  const uint64_t start = blob_in(block);
  const uint64_t end = start + read<uint32_t>(start + layout_.blob_size);
  Blob blob = {.block = block, .identity = identity_of(block), .checked = now};
  blob.code_start = layout_.has_code_offset ? start + read<uint32_t>(start + layout_.code_begin)
                                            : read<uint64_t>(start + layout_.code_begin);
  if (blob.identity.empty() || blob.code_start < start || blob.code_start >= end ||
      end - start > largest) {
    throw Malformed("the block has no code");
  }
  blob.frame_size = read<uint32_t>(start + layout_.frame_size) * sizeof(uint64_t);
  blob.frame_complete = layout_.has_short_frame_complete
                            ? read<int16_t>(start + layout_.frame_complete)
                            : read<int32_t>(start + layout_.frame_complete);
  blob.name = printable(text_in_memory(process_, read<uint64_t>(start + layout_.blob_name)));
  if (blob.name.ends_with("nmethod")) {
    blob.kind = Kind::method;
    blob.name = method_name(read<uint64_t>(start + layout_.blob_method), now);
  } else {
    if (blob.name == "Interpreter") blob.kind = Kind::interpreter;
    if (blob.name.starts_with("StubRoutines")) blob.kind = Kind::routines;
    if (blob.name == "vtable chunks") blob.kind = Kind::dispatch;
    blob.name = "(JVM: " + blob.name + ")";
  }
  if (blob.kind != Kind::interpreter)
    blob.code = process_.read(blob.code_start, end - blob.code_start);

  kept_bytes_ += sizeof blob + blob.name.size() + blob.code.size();
  auto old = blobs_.upper_bound(block);
  while (old != blobs_.end() && old->second.block < end) old = blobs_.erase(old);
  return blobs_[end] = std::move(blob);
}

HotSpot::Blob* HotSpot::blob_at(uint64_t address, Nanos now) {
  const auto found = blobs_.upper_bound(address);
  Blob* known = found != blobs_.end() && found->second.block <= address ? &found->second : nullptr;
  try {
    if (known != nullptr) {
      if (now - known->checked < trust_in_blob) return known;
      known->checked = now;
      if (identity_of(known->block) == known->identity) return known;
      known = nullptr;
      blobs_.erase(found);
    }
    const uint64_t block = block_at(address);
    return block != 0 ? &load_blob(block, now) : nullptr;
  } catch (const Malformed&) {
    return known;
  }
}

unwind::Rule HotSpot::rule_in(const Blob& blob, uint64_t address) {
  const std::string_view code = blob.code;
  const size_t at = address - blob.code_start;
  if (at >= code.size()) return {};
  if (blob.kind == Kind::dispatch) return frameless_rule;
  if (blob.kind == Kind::method && blob.frame_size == 0) return frameless_rule;
  if (const std::optional<unwind::Rule> edge = rule_at_edge(code, at)) return *edge;
  if (blob.kind == Kind::routines) return unwind::frame_pointer_rule;
  // The VM's other stubs have their full frame only while they call it.
  if (blob.kind == Kind::other)
    return ends_in_call(code.substr(0, at + 1)) ? rule_for_frame_of(blob.frame_size)
                                                : unwind::Rule();
  if (blob.frame_complete < 0) return {};
  const auto complete = static_cast<size_t>(blob.frame_complete);
  return at < complete ? rule_in_java_prologue(code.substr(0, complete), at, blob.frame_size)
                       : rule_for_frame_of(blob.frame_size);
}

std::optional<HotSpot::Found> HotSpot::at(uint64_t address, std::string_view frame, Nanos now) {
  if (kept_bytes_ > most_kept_of_java) {
    blobs_.clear();
    methods_.clear();
    kept_bytes_ = 0;
  }
  Blob* blob = blob_at(address, now);
  if (blob == nullptr) return std::nullopt;
  if (blob->kind == Kind::interpreter) {
    if (frame.size() < method_below_frame) return Found{blob->name, interpreter_rule};
    const std::string_view name = method_name(
        ByteReader(frame.substr(frame.size() - method_below_frame)).plain<uint64_t>(), now);
    return Found{name.empty() ? blob->name : name, interpreter_rule};
  }
  const auto [rule, is_new] = blob->rules.try_emplace(address);
  if (is_new) {
    rule->second = rule_in(*blob, address);
    kept_bytes_ += 3 * sizeof *rule;
  }
  return Found{blob->name, rule->second};
}

}  // namespace skein::symbols
