#include "formats/ctf/stream.hpp"

#include <fcntl.h>

#include <cstring>

#include "base/error.hpp"
#include "formats/ctf/encoder.hpp"

namespace skein::ctf {

Stream::Stream(const std::string& path, Framing framing)
    : file_(File::open(path, O_WRONLY | O_CREAT | O_TRUNC)),
      packet_size_(framing.packet_size),
      head_{.producer = framing.producer} {}

void Stream::add(const Timed& record) {
  // Readers tell a count of discards only from the difference between two packets.
  if (record.discarded > 0 && head_.number == 0) {
    if (used_ == 0) open_packet(record.time, 0);
    flush();
  }
  if (used_ + record.bytes.size() > packet_.size()) flush();
  if (used_ == 0) open_packet(record.time, record.bytes.size());
  char* const out = packet_.data() + used_;
  used_ += record.bytes.copy(out, record.bytes.size());
  std::memcpy(out + Encoder::timestamp_at, &record.time, sizeof record.time);
  head_.end = record.time;
  head_.discarded += record.discarded;
}

void Stream::flush() {
  static_assert(offsetof(Head, content_bits) == sizes_at);
  if (used_ == 0) return;
  head_.content_bits = 8 * used_;
  head_.packet_bits = 8 * packet_.size();
  std::memcpy(packet_.data(), &head_, sizeof head_);
  std::memset(packet_.data() + used_, 0, packet_.size() - used_);
  try {
    file_.write_at(file_size_, packet_);
  } catch (const Error&) {
    file_.truncate(file_size_);  // readers refuse a whole trace for a part of a packet
    throw;
  }
  file_size_ += packet_.size();
  ++head_.number;
  used_ = 0;
}

void Stream::open_packet(uint64_t time, size_t record_size) {
  packet_.resize((sizeof head_ + record_size + packet_size_ - 1) / packet_size_ * packet_size_);
  used_ = sizeof head_;
  head_.begin = time;
  head_.end = time;
}

}  // namespace skein::ctf
