#include "formats/perfetto/sequence.hpp"

#include <algorithm>
#include <cstring>

#include "formats/perfetto/fields.hpp"

namespace skein::perfetto {
namespace {

constexpr size_t write_size = size_t{256} << 10;
constexpr uint32_t own_sequence = 1;

// The fields that events are framed with have numbers below 16, so each tag is one byte.
constexpr char number_tag(uint32_t field) {
  return static_cast<char>(field << 3);
}
constexpr char message_tag(uint32_t field) {
  return static_cast<char>(field << 3 | 2);
}

// An event's fields are mostly 4 to 8 bytes, for which a call of memcpy costs more than the copy.
char* put_fields(char* out, std::string_view fields) {
  const size_t size = fields.size();
  if (size < 4 || size > 8) return std::ranges::copy(fields, out).out;
  std::memcpy(out, fields.data(), 4);
  std::memcpy(out + size - 4, fields.data() + size - 4, 4);
  return out + size;
}

}  // namespace

Sequence::Sequence(std::unique_ptr<Output> output)
    : output_(std::move(output)), buffer_(write_size, '\0') {
  add_packet(packet::interned_data, "", packet::state_cleared);
}

// Written by hand, since protozero moves each nested message once its size is known.
void Sequence::add_event(uint64_t time, std::string_view fields, std::string_view more_fields,
                         EventId open_for) {
  if (!interner_.news().empty()) add_news();
  constexpr size_t max_framing = 32;
  const size_t event_size = fields.size() + more_fields.size();
  const size_t width =
      open_for == 0 && event_size + max_framing < 0x80 ? 1 : FlowSplicer::size_width;

  char* out = room(event_size + max_framing);
  *out++ = message_tag(trace::packet);
  char* const packet_size = out;
  out += width;
  *out++ = number_tag(packet::timestamp);
  out += protozero::add_varint_to_buffer(out, time);
  *out++ = number_tag(packet::sequence_id);
  *out++ = own_sequence;
  *out++ = number_tag(packet::sequence_flags);
  *out++ = packet::needs_state;
  *out++ = message_tag(packet::track_event);
  char* const size = out;
  out = put_fields(put_fields(out + width, fields), more_fields);
  used_ = out - buffer_.data();

  if (width == 1) {
    *packet_size = static_cast<char>(out - packet_size - 1);
    *size = static_cast<char>(event_size);
    return;
  }
  FlowSplicer::put_size(packet_size, out - packet_size - width);
  FlowSplicer::put_size(size, event_size);
  if (open_for == 0) return;
  const auto place_of = [&](const char* at) {
    return output_.bytes_written() + (at - buffer_.data());
  };
  output_.leave_open(open_for, {place_of(packet_size), place_of(size)});
}

void Sequence::add_sample(uint64_t time, std::string_view fields) {
  if (!interner_.news().empty()) add_news();
  add_packet(packet::perf_sample, fields, packet::needs_state, time);
}

void Sequence::set_defaults(std::string defaults) {
  defaults_ = std::move(defaults);
  add_packet(packet::defaults, defaults_, packet::needs_state);
}

void Sequence::add_news() {
  add_packet(packet::interned_data, interner_.news(), packet::needs_state);
  interner_.news().clear();
}

void Sequence::bound_memory() {
  if (!interner_.is_full()) return;
  interner_.clear();
  interner_.news().clear();
  add_packet(packet::interned_data, "", packet::state_cleared);
  if (!defaults_.empty()) add_packet(packet::defaults, defaults_, packet::needs_state);
}

void Sequence::commit() {
  output_.write({buffer_.data(), used_});
  output_.commit();
}

void Sequence::add_packet(uint32_t field, std::string_view content, uint32_t flags,
                          std::optional<uint64_t> time) {
  std::string bytes;
  {
    protozero::pbf_writer file(bytes);
    protozero::pbf_writer out(file, trace::packet);
    if (time) out.add_uint64(packet::timestamp, *time);
    out.add_uint32(packet::sequence_id, own_sequence);
    if (flags != 0) out.add_uint32(packet::sequence_flags, flags);
    out.add_message(field, content.data(), content.size());
  }
  char* const out = room(bytes.size());
  used_ += bytes.copy(out, bytes.size());
}

void Sequence::make_room(size_t size) {
  output_.write({buffer_.data(), std::exchange(used_, 0)});
  buffer_.resize(std::max(size, write_size));
}

}  // namespace skein::perfetto
