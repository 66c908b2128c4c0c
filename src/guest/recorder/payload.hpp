// Writes one record of any size straight into a lane's chunks. live/records.hpp has the format.
#pragma once

#include <skein/abi.h>

#include <cstring>
#include <string_view>

#include "recorder/lane.hpp"

namespace skein::recorder {

// The record exists once a commit has returned, and not at all if any part found no room.
class Payload {
 public:
  Payload(Lane& lane, live::Payload type);

  Payload& number(uint64_t value) { return bytes(&value, sizeof value); }
  template <size_t count>
  Payload& numbers(const std::array<uint64_t, count>& values) {
    return bytes(values.data(), sizeof values);
  }
  Payload& text(std::string_view text);
  Payload& value(const skein_arg& arg);
  Payload& args(const skein_arg* args);
  // The time, the site and the name that most events begin with.
  Payload& event(const skein_site& site, uint32_t site_number, skein_text name);

  // Whether it was recorded.
  bool commit();
  // These count what was not. An event's id is 0 if it has none or was dropped.
  skein_id commit_event();
  void commit_detail();

  [[nodiscard]] skein_id id() const { return id_; }

 private:
  Payload& bytes(const void* data, size_t size) {
    if (size > static_cast<size_t>(end_ - at_)) return bytes_across_chunks(data, size);
    at_ = static_cast<char*>(mempcpy(at_, data, size));
    return *this;
  }
  Payload& bytes_across_chunks(const void* data, size_t size);

  void open_piece();
  // Returns its length in words.
  size_t close_piece(uint32_t flags);

  Lane& lane_;
  uint32_t operand_;
  uint64_t* piece_ = nullptr;  // null if the chunk has no room for one
  char* at_ = nullptr;
  char* end_ = nullptr;
  size_t text_allowance_ = live::max_text_per_payload;
  bool failed_ = false;
  skein_id id_ = 0;
};

}  // namespace skein::recorder
