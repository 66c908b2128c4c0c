#include "formats/perfetto/packets.hpp"

#include <fmt/core.h>

#include <protozero/pbf_reader.hpp>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/inflate.hpp"
#include "base/units.hpp"
#include "formats/limits.hpp"
#include "formats/perfetto/fields.hpp"

namespace skein::perfetto {
namespace {

constexpr char packet_tag = trace::packet << 3 | 2;

// The size that the first packet declares, which then begins `bytes`. None if they end too soon.
std::optional<uint64_t> take_header(std::string_view& bytes) {
  constexpr size_t longest = 11;
  if (bytes.empty()) return std::nullopt;
  // A number or bytes in another field can be passed.
  const bool is_number = (bytes[0] & 7) == 0;
  if (static_cast<signed char>(bytes[0]) < 8 || (!is_number && (bytes[0] & 7) != 2))
    throw Malformed("no packet begins there");
  ByteReader header(bytes.substr(1));
  try {
    const uint64_t size = header.varint();
    bytes.remove_prefix(bytes.size() - header.bytes_left());
    return is_number ? 0 : size;
  } catch (const Malformed&) {
    if (bytes.size() >= longest) throw;
    return std::nullopt;
  }
}

// Many protobuf files are a list of messages in field 1. Few messages but Perfetto's packets have a
// number in the fields for the time and the sequence, or anything in the later ones.
bool has_typical_field(std::string_view packet) {
  for (protozero::pbf_reader fields(packet.data(), packet.size()); fields.next(); fields.skip()) {
    const bool is_number = fields.wire_type() == protozero::pbf_wire_type::varint;
    if (fields.tag() > packet::sequence_id ||
        (is_number && (fields.tag() == packet::timestamp || fields.tag() == packet::sequence_id)))
      return true;
  }
  return false;
}

// Takes bytes in pieces of any size.
class Splitter {
 public:
  struct Shared {
    const Input& input;
    const std::function<void(std::string_view)>& visit;
    uint64_t file_size;
    uint64_t offset = 0;  // in the file, of the packet being read
    uint64_t decompressed = 0;
    uint64_t damaged = 0;
  };

  Splitter(Shared& shared, bool is_outermost) : shared_(shared), is_outermost_(is_outermost) {}

  void add(std::string_view piece) {
    std::string_view rest = rest_.append(piece);
    for (std::string_view body = rest; const std::optional<uint64_t> size = take_header(body);
         body = rest) {
      if (is_outermost_ && *size > shared_.file_size - shared_.offset)
        throw Malformed("it ends too early");
      if (*size > limits::item_size)
        refuse(fmt::format("a packet of more than {}", format_bytes(limits::item_size)));
      if (*size > body.size()) break;
      if (rest[0] == packet_tag) read(body.substr(0, *size));
      if (rest[0] != packet_tag) ++shared_.damaged;
      if (is_outermost_) shared_.offset += rest.size() - body.size() + *size;
      rest = body.substr(*size);
    }
    rest_.erase(0, rest_.size() - rest.size());
  }

  [[nodiscard]] bool is_whole() const { return rest_.empty(); }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    throw Error(
        fmt::format("{} has {} at byte {}", in_quotes(shared_.input.path), what, shared_.offset),
        "Perfetto writes no such thing; check that the file is not damaged there");
  }

  void read(std::string_view bytes) {
    try {
      protozero::pbf_reader fields(bytes.data(), bytes.size());
      while (is_outermost_ && fields.next()) {
        const bool is_packed =
            fields.tag() == packet::deflated_packets || fields.tag() == packet::zstd_packets;
        if (is_packed && fields.wire_type() == protozero::pbf_wire_type::length_delimited) {
          const auto inflater =
              fields.tag() == packet::zstd_packets ? Inflater::for_zstd() : Inflater::for_zlib();
          const protozero::data_view packed = fields.get_view();
          return unpack(*inflater, {packed.data(), packed.size()});
        }
        fields.skip();
      }
      shared_.visit(bytes);
    } catch (const protozero::exception&) {
      ++shared_.damaged;
    } catch (const Malformed&) {
      ++shared_.damaged;
    }
  }

  void unpack(Inflater& inflater, std::string_view packed) {
    Splitter inner(shared_, false);
    inflater.add(packed, [&](std::string_view piece) {
      shared_.decompressed += piece.size();
      if (shared_.decompressed > limits::decompressed_size(shared_.offset + packed.size()))
        refuse("packets that decompress to more than 500 times their size");
      inner.add(piece);
    });
    if (!inner.is_whole()) ++shared_.damaged;
  }

  Shared& shared_;
  bool is_outermost_;
  std::string rest_;
};

}  // namespace

bool looks_like_packets(std::string_view head) {
  // Text may begin with a line break, which is the tag of a packet, but has no such bytes.
  if (std::ranges::none_of(head, [](char c) { return static_cast<uint8_t>(c) < '\t'; }))
    return false;
  int whole = 0;
  bool is_typical = false;
  try {
    for (; whole < 3 || (!is_typical && !head.empty()); ++whole) {
      if (!head.empty() && head[0] != packet_tag) return is_typical && whole > 1;
      const std::optional<uint64_t> size = take_header(head);
      if (!size) return is_typical;
      if (*size > head.size()) return is_typical || (*size > 1000 && has_typical_field(head));
      for (protozero::pbf_reader fields(head.data(), *size); fields.next();) fields.skip();
      is_typical |= has_typical_field(head.substr(0, *size));
      head.remove_prefix(*size);
    }
    return is_typical;
  } catch (const protozero::exception&) {
    return false;
  } catch (const Malformed&) {
    return false;
  }
}

void for_each_packet(const Input& input, Findings& findings,
                     const std::function<void(double)>& progress,
                     const std::function<void(std::string_view)>& visit) {
  constexpr size_t piece_size = size_t{1} << 20;
  Splitter::Shared shared = {input, visit, input.file.size()};
  Splitter splitter(shared, true);
  bool is_whole = false;
  try {
    for (uint64_t at = 0, size = input.file.size(); at < size; at += piece_size) {
      splitter.add(input.file.read_at(at, piece_size));
      progress(static_cast<double>(at) / static_cast<double>(size));
    }
    is_whole = splitter.is_whole();
  } catch (const Malformed&) {
    is_whole = false;  // packets have no mark by which the next could be found
  }
  findings.add("cut_short", is_whole ? 0 : 1,
               fmt::format("The packets break off; all before byte {} were read.", shared.offset));
  findings.add("skipped_events", shared.damaged,
               "Packets are damaged or of no known kind, and were left out.");
}

}  // namespace skein::perfetto
