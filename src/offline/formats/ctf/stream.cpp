#include "formats/ctf/stream.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "formats/ctf/encoder.hpp"

namespace skein::ctf {

Stream::Stream(const std::string& path, Framing framing, Worker* worker)
    : file_(File::open(path, O_WRONLY | O_CREAT | O_TRUNC)),
      packet_size_(framing.packet_size),
      head_{.producer = framing.producer},
      worker_(worker) {}

void Stream::add(const Timed& record) {
  // Readers tell a count of discards only from the difference between two packets.
  if (record.discarded > 0 && head_.number == 0) {
    if (used_ == 0) open_packet(record.time, 0);
    close_packet();
  }
  if (start_ + used_ + record.bytes.size() > end_) close_packet();
  if (used_ == 0) open_packet(record.time, record.bytes.size());
  char* const out = packets_.data() + start_ + used_;
  used_ += record.bytes.copy(out, record.bytes.size());
  std::memcpy(out + Encoder::timestamp_at, &record.time, sizeof record.time);
  head_.end = record.time;
  head_.discarded += record.discarded;
}

void Stream::flush() {
  close_packet();
  write_packets();
  if (worker_ != nullptr) worker_->wait();
}

void Stream::open_packet(uint64_t time, size_t record_size) {
  end_ = start_ + (sizeof head_ + record_size + packet_size_ - 1) / packet_size_ * packet_size_;
  packets_.resize(std::max(packets_.size(), end_));
  used_ = sizeof head_;
  head_.begin = time;
  head_.end = time;
}

void Stream::close_packet() {
  static_assert(offsetof(Head, content_bits) == sizes_at);
  constexpr size_t gathered_size = size_t{1} << 20;
  if (used_ == 0) return;
  head_.content_bits = 8 * used_;
  head_.packet_bits = 8 * (end_ - start_);
  std::memcpy(packets_.data() + start_, &head_, sizeof head_);
  std::memset(packets_.data() + start_ + used_, 0, end_ - start_ - used_);
  ++head_.number;
  start_ = end_;
  used_ = 0;
  if (worker_ == nullptr || start_ >= gathered_size) write_packets();
}

void Stream::write_packets() {
  const auto write = [this, at = file_size_, size = start_](const std::string& bytes) {
    try {
      file_.write_at(at, {bytes.data(), size});
    } catch (const Error&) {
      file_.truncate(at);  // readers refuse a whole trace for a part of a packet
      throw;
    }
  };
  if (worker_ == nullptr) {
    write(packets_);
  } else {
    worker_->wait();
    std::swap(packets_, writing_);
    worker_->start([this, write] { write(writing_); });
  }
  file_size_ += start_;
  start_ = end_ = 0;
}

}  // namespace skein::ctf
