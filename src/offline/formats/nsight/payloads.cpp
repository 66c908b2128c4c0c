#include "formats/nsight/payloads.hpp"

#include "base/bytes.hpp"

namespace skein::nsight {
namespace {

enum class Form : uint8_t { unknown, whole, natural, real, text };

// The numbers are NVTX_PAYLOAD_ENTRY_TYPE_*. The size is in bytes.
std::pair<Form, uint64_t> form_of(int64_t type, uint64_t flags, uint64_t length) {
  constexpr uint64_t layout_flags = 0xff;  // pointers, offsets and arrays
  constexpr uint64_t fixed_size_flag = 1 << 4;
  if ((type == 75 || type == 76) && (flags & layout_flags & ~fixed_size_flag) == 0 && length > 0)
    return {Form::text, length};
  if ((flags & layout_flags) != 0) return {};
  if (type >= 1 && type <= 18) {
    // In pairs of signed and unsigned: C's types from char to long long, then those of 8 to 64
    // bits.
    constexpr std::array<uint64_t, 9> sizes = {1, 2, 4, 8, 8, 1, 2, 4, 8};
    return {type % 2 == 1 ? Form::whole : Form::natural, sizes.at((type - 1) / 2)};
  }
  if (type == 19 || type == 43) return {Form::real, 4};
  if (type == 20 || type == 44) return {Form::real, 8};
  if (type == 22 || type == 23) return {Form::natural, 8};
  return {};
}

Value value_in(std::string_view bytes, Form form) {
  if (form == Form::text) return bytes.substr(0, bytes.find('\0'));
  if (form == Form::real) {
    ByteReader reader(bytes);
    return bytes.size() == sizeof(float) ? reader.plain<float>() : reader.plain<double>();
  }
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  if (form == Form::natural) return bits;
  const size_t unused_bits = 64 - 8 * bytes.size();
  return static_cast<int64_t>(bits << unused_bits) >> unused_bits;
}

}  // namespace

void Payloads::read_schemas(Tables& tables) {
  tables.read("NVTX_PAYLOAD_SCHEMAS", {"domainId", "schemaId"}, [&](Row row) {
    schemas_[{row.count(0), row.count(1)}];
  });
  tables.read(
      "NVTX_PAYLOAD_SCHEMA_ENTRIES",
      {"domainId", "schemaId", "idx", "name", "type", "flags", "arrayOrUnionDetail", "offset"},
      [&](Row row) {
        define(
            row.count(0), row.count(1), row.integer(2),
            {std::string(row.text(3)), row.integer(4), row.count(5), row.count(6), row.count(7)});
      });
}

// Each payload has a header of four numbers, the last of which is where the next one begins.
bool Payloads::decode(std::string_view bytes, std::vector<Arg>& args) const {
  using Header = std::array<uint64_t, 4>;
  bool is_whole = true;
  while (bytes.size() >= sizeof(Header)) {
    const auto [domain, id, size, next] = ByteReader(bytes).plain<Header>();
    const auto schema = schemas_.find({domain, id});
    is_whole &= schema != schemas_.end() &&
                decode(schema->second, bytes.substr(sizeof(Header), size), args);
    if (next < sizeof(Header) || next >= bytes.size()) return is_whole;
    bytes.remove_prefix(next);
  }
  return is_whole && bytes.empty();
}

// An entry that is not understood hides where the next begins, unless that one says.
bool Payloads::decode(const Schema& schema, std::string_view bytes, std::vector<Arg>& args) {
  constexpr size_t max_args = 256;
  bool is_whole = true;
  bool knows_end = true;
  uint64_t end = 0;
  for (const auto& [index, entry] : schema) {
    if (args.size() >= max_args) return false;
    const auto [form, size] = form_of(entry.type, entry.flags, entry.length);
    const uint64_t alignment = form == Form::text ? 1 : std::max<uint64_t>(size, 1);
    const uint64_t offset =
        entry.offset != 0 ? entry.offset : (end + alignment - 1) / alignment * alignment;
    knows_end = form != Form::unknown && (knows_end || entry.offset != 0) &&
                offset <= bytes.size() && size <= bytes.size() - offset;
    is_whole &= knows_end;
    if (!knows_end) continue;
    args.push_back({entry.name, value_in(bytes.substr(offset, size), form)});
    end = offset + size;
  }
  return is_whole;
}

}  // namespace skein::nsight
