#include "recorder/payload.hpp"

#include <algorithm>

namespace skein::recorder {

Payload::Payload(Lane& lane, live::Payload type)
    : lane_(lane), operand_(static_cast<uint32_t>(type) | live::first_piece) {
  open_piece();
}

Payload& Payload::text(std::string_view text) {
  const size_t size = std::min({text.size(), live::max_text_size, text_allowance_});
  if (size < text.size()) ++lane_.slot().truncated;
  text_allowance_ -= size;
  number(size);
  return size == 0 ? *this : bytes(text.data(), size);
}

Payload& Payload::value(const skein_arg& arg) {
  number(arg.type);
  if (arg.type != SKEIN_TYPE_TEXT) return bytes(&arg.value, sizeof(uint64_t));
  const skein_text& content = arg.value.text;
  return text({content.data, content.data == nullptr ? 0 : content.size});
}

Payload& Payload::args(const skein_arg* args) {
  for (size_t i = 0; args != nullptr && args[i].key != nullptr; ++i) {
    if (i == live::max_args) {
      ++lane_.slot().truncated;
      break;
    }
    text(args[i].key).value(args[i]);
  }
  return *this;
}

Payload& Payload::event(const skein_site& site, uint32_t site_number, skein_text name) {
  number(lane_.session().ticks()).number(site_number);
  if (site_number == Session::site_not_in_table) {
    number(site.line);
    for (const std::string_view part : text_of(site).texts) text(part);
  }
  number(name.data != nullptr ? 1 : 0);
  return name.data != nullptr ? text({name.data, name.size}) : *this;
}

bool Payload::commit() {
  if (failed_) return false;
  lane_.commit(close_piece(live::last_piece));
  if (live::takes_id(static_cast<live::Payload>(operand_ & 0xff))) id_ = lane_.take_id();
  return true;
}

skein_id Payload::commit_event() {
  if (!commit()) lane_.count_dropped();
  return id_;
}

void Payload::commit_detail() {
  if (!commit()) ++lane_.slot().lost_details;
}

Payload& Payload::bytes_across_chunks(const void* data, size_t size) {
  const char* rest = static_cast<const char*>(data);
  while (size > 0 && !failed_) {
    if (at_ == end_) {
      const bool has_piece = piece_ != nullptr;
      failed_ = !lane_.next_chunk(has_piece ? close_piece(0) : 0);
      if (has_piece) operand_ &= ~live::first_piece;
      open_piece();
      continue;
    }
    const size_t part = std::min<size_t>(size, end_ - at_);
    at_ = static_cast<char*>(mempcpy(at_, rest, part));
    rest += part;
    size -= part;
  }
  return *this;
}

void Payload::open_piece() {
  const std::span<uint64_t> room = lane_.room();
  if (room.size() < 2) {
    piece_ = nullptr;
    at_ = end_ = nullptr;
    return;
  }
  piece_ = room.data();
  at_ = reinterpret_cast<char*>(room.data() + 1);
  end_ = reinterpret_cast<char*>(room.data() + room.size());
}

size_t Payload::close_piece(uint32_t flags) {
  const size_t size = at_ - reinterpret_cast<char*>(piece_ + 1);
  *piece_ = live::make_word(live::Form::piece, operand_ | flags, size);
  return 1 + (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

}  // namespace skein::recorder
