#include "formats/xspace/messages.hpp"

#include "base/bytes.hpp"
#include "formats/limits.hpp"

namespace skein::xspace {

void Messages::for_each_field(const Stored& message,
                              const std::function<void(const Stored&)>& visit) {
  enum WireType : uint8_t { varint = 0, fixed64 = 1, sized = 2, fixed32 = 5 };
  for (uint64_t at = message.start; at < message.end;) {
    const std::string_view head =
        window_.bytes_at(at, std::min<uint64_t>(2 * longest_varint, message.end - at));
    ByteReader reader(head);
    const uint64_t tag = reader.varint();
    Stored field = {static_cast<uint32_t>(tag >> 3)};
    uint64_t size = 0;
    switch (tag & 7) {
      case varint:
        field.bits = reader.varint();
        break;
      case fixed64:
        field.bits = reader.plain<uint64_t>();
        break;
      case fixed32:
        field.bits = reader.plain<uint32_t>();
        break;
      case sized:
        size = reader.varint();
        break;
      default:
        throw Malformed("a field has no known type");
    }
    field.start = at + head.size() - reader.bytes_left();
    if (size > message.end - field.start) throw Malformed("it ends too early");
    at = field.end = field.start + size;
    visit(field);
  }
}

std::string_view Messages::load(const Stored& field) {
  if (field.end - field.start > limits::item_size) throw Malformed("an item is over 32 MiB");
  return window_.bytes_at(field.start, field.end - field.start);
}

}  // namespace skein::xspace
