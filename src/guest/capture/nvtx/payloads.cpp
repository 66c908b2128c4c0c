#include "capture/nvtx/payloads.hpp"

#include <algorithm>
#include <cstring>

#include "recorder/source.hpp"

namespace skein::nvtx {
namespace {

// NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_*, NVTX_PAYLOAD_SCHEMA_TYPE_* and NVTX_PAYLOAD_ENTRY_FLAG_*.
constexpr uint64_t has_name = 1 << 1;
constexpr uint64_t has_packing = 1 << 7;
constexpr uint64_t has_id = 1 << 8;
constexpr uint64_t static_schema = 1;
constexpr uint64_t dynamic_schema = 2;
constexpr uint64_t pointer_flag = 1 << 1;
constexpr uint64_t fixed_size_flag = 1 << 4;
constexpr uint64_t zero_terminated_flag = 2 << 4;
constexpr uint64_t layout_flags = 0xff;  // pointers, offsets and arrays
constexpr uint64_t hidden_flag = 1 << 9;
constexpr uint64_t meaning_flags = 3 << 10;
constexpr uint64_t message_flag = 1 << 10;

template <class T>
T load(const std::byte* place) {
  T value{};
  std::memcpy(static_cast<void*>(&value), place, sizeof(T));
  return value;
}

}  // namespace

// The numbers are NVTX_PAYLOAD_ENTRY_TYPE_*.
std::optional<Schemas::Field> Schemas::field_of(const Domain& domain, const SchemaEntry& entry) {
  Field field{.name = std::string(utf8(entry.name)),
              .is_message = (entry.flags & meaning_flags) == message_flag};
  const auto as = [&](Form form, size_t size) {
    field.form = form;
    field.size = size;
    return field;
  };
  const uint64_t type = entry.type;
  if (type == 75 || type == 76) {
    const uint64_t layout = entry.flags & layout_flags;
    field.is_pointer = (layout & ~zero_terminated_flag) == pointer_flag;
    if (field.is_pointer) return as(Form::text, sizeof(char*));
    if (layout == zero_terminated_flag) return as(Form::text, 0);
    if ((layout & ~fixed_size_flag) != 0 || entry.length == 0) return {};
    return as(Form::text, entry.length);
  }
  if ((entry.flags & layout_flags) != 0) return {};
  if (type >= 1 && type <= 18) {
    // In pairs of signed and unsigned: C's types from char to long long, then those of 8 to 64
    // bits.
    constexpr std::array<size_t, 9> sizes = {1, 2, 4, 8, 8, 1, 2, 4, 8};
    return as(type % 2 == 1 ? Form::whole : Form::natural, sizes.at((type - 1) / 2));
  }
  if (type == 19 || type == 43) return as(Form::real, 4);
  if (type == 20 || type == 44) return as(Form::real, 8);
  if (type == 68 || type == 69 || type == 71 || type == 73) return as(Form::natural, 4);
  if (type == 22 || type == 23 || type == 70 || type == 72 || type == 74)
    return as(Form::natural, 8);
  if (type == 80) return as(Form::registered, sizeof(void*));
  field.enumeration = enumeration(domain, type);
  if (field.enumeration == nullptr) return {};
  return as(Form::natural, field.enumeration->size);
}

const Schemas::Enumeration* Schemas::enumeration(const Domain& domain, uint64_t id) {
  const std::scoped_lock lock(mutex_);
  const auto found = enumerations_.find({&domain, id});
  return found == enumerations_.end() ? nullptr : &found->second;
}

uint64_t Schemas::add(const Domain& domain, const EnumerationAttributes& attributes) {
  constexpr uint64_t has_own_id = 1 << 5;
  const uint64_t id = (attributes.valid & has_own_id) != 0 ? attributes.id : next_id_++;
  if (attributes.size == 0 || attributes.size > sizeof(uint64_t)) return id;
  Enumeration added{attributes.size};
  for (const EnumerationEntry& entry : std::span(attributes.entries, attributes.entry_count))
    added.names.emplace(entry.value, utf8(entry.name));
  const std::scoped_lock lock(mutex_);
  enumerations_.try_emplace({&domain, id}, std::move(added));
  return id;
}

// An entry that is not understood hides where the next begins, unless that one says.
uint64_t Schemas::add(const Domain& domain, const SchemaAttributes& attributes) {
  Schema schema;
  if ((attributes.valid & has_name) != 0) schema.name = utf8(attributes.name);
  const size_t packing = (attributes.valid & has_packing) != 0 ? attributes.packing : 0;
  std::optional<size_t> end = 0;
  const bool is_a_struct = attributes.type == static_schema || attributes.type == dynamic_schema;
  for (const SchemaEntry& entry : std::span(attributes.entries, attributes.entry_count)) {
    std::optional<Field> field = is_a_struct ? field_of(domain, entry) : std::nullopt;
    if (!field || (entry.offset == 0 && !end)) {
      schema.is_whole = false;
      end.reset();
      continue;
    }
    size_t alignment = field->form == Form::text && !field->is_pointer ? 1 : field->size;
    if (packing != 0) alignment = std::min(alignment, packing);
    field->offset =
        entry.offset != 0 ? entry.offset : (*end + alignment - 1) / alignment * alignment;
    end = field->offset + field->size;
    if (field->size == 0) end.reset();
    if (field->name.empty()) field->name = "field " + std::to_string(&entry - attributes.entries);
    if ((entry.flags & hidden_flag) == 0 || field->is_message) schema.fields.push_back(*field);
  }
  const uint64_t id = (attributes.valid & has_id) != 0 ? attributes.id : next_id_++;
  const std::scoped_lock lock(mutex_);
  schemas_.try_emplace({&domain, id}, std::move(schema));
  return id;
}

const Schemas::Schema* Schemas::find(const Domain& domain, uint64_t id) {
  const std::scoped_lock lock(mutex_);
  const auto found = schemas_.find({&domain, id});
  return found == schemas_.end() ? nullptr : &found->second;
}

std::string_view Schemas::text_in(const Field& field, const Payload& payload) {
  const std::byte* place = payload.bytes + field.offset;
  if (field.is_pointer) return utf8(load<const char*>(place));
  if (field.form == Form::registered) {
    const auto* text = load<const std::string*>(place);
    return text != nullptr ? std::string_view(*text) : "";
  }
  const auto* text = reinterpret_cast<const char*>(place);
  return {text, strnlen(text, field.size != 0 ? field.size : payload.size - field.offset)};
}

void Schemas::add_number(const Field& field, const std::byte* place,
                         capture::Arguments& arguments) {
  const char* key = field.name.c_str();
  if (field.form == Form::real) {
    arguments.add(key, field.size == 4 ? double{load<float>(place)} : load<double>(place));
    return;
  }
  uint64_t bits = 0;  // both of Skein's architectures are little-endian
  std::memcpy(&bits, place, field.size);
  if (field.enumeration != nullptr && field.enumeration->names.contains(bits)) {
    arguments.add(key, field.enumeration->names.at(bits));
    return;
  }
  const size_t spare = 64 - 8 * field.size;
  field.form == Form::natural ? arguments.add(key, bits)
                              : arguments.add(key, static_cast<int64_t>(bits << spare) >> spare);
}

std::string_view Schemas::read(const Domain& domain, std::span<const Payload> payloads,
                               capture::Arguments& arguments) {
  std::string_view name;
  bool is_whole = true;
  for (const Payload& payload : payloads) {
    const Schema* schema = find(domain, payload.schema);
    is_whole &= schema != nullptr && schema->is_whole;
    if (schema == nullptr) continue;
    if (name.empty()) name = schema->name;
    for (const Field& field : schema->fields) {
      const bool is_there = payload.bytes != nullptr && field.offset + field.size <= payload.size;
      if (!is_there || (arguments.is_full() && !field.is_message)) {
        is_whole = false;
      } else if (field.form != Form::text && field.form != Form::registered) {
        if (!arguments.is_full()) add_number(field, payload.bytes + field.offset, arguments);
      } else if (field.is_message) {
        name = text_in(field, payload);
      } else {
        arguments.add(field.name.c_str(), text_in(field, payload));
      }
    }
  }
  skein_source_finding(
      "not_read", is_whole ? 0 : 1,
      "Parts of NVTX payloads were left out. Skein reads up to 13 numbers and texts "
      "of an event, and no arrays, unions or nested schemas.");
  return name.empty() ? "payload" : name;
}

}  // namespace skein::nvtx
