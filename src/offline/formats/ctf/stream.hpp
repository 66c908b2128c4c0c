// One stream file, which only ever holds whole packets.
#pragma once

#include <cstdint>
#include <string>

#include "base/file.hpp"
#include "base/worker.hpp"

namespace skein::ctf {

constexpr uint32_t packet_magic = 0xc1fc1fc1;

struct Framing {
  uint64_t packet_size = 0;  // in bytes; a larger record gets a multiple of it
  uint32_t producer = 0;     // tells the writers in one folder apart
};

// A record and what the stream needs to know of it.
struct Timed {
  uint64_t time = 0;
  uint64_t discarded = 0;  // events that it reports as lost
  std::string_view bytes;
};

class Stream {
 public:
  static constexpr size_t sizes_at = 24;  // of the content and the packet, in each packet

  // Replaces the file. With a worker, packets are gathered and written on its thread, and it must
  // be destroyed first.
  Stream(const std::string& path, Framing framing, Worker* worker = nullptr);

  // Its time must not lie before last_time().
  void add(const Timed& record);
  [[nodiscard]] uint64_t last_time() const { return head_.end; }

  // Writes all packets, and ends the one that is being filled.
  void flush();

 private:
  struct [[gnu::packed]] Head {
    uint32_t magic = packet_magic;
    uint32_t stream_class = 0;
    uint64_t begin = 0;
    uint64_t end = 0;
    uint64_t content_bits = 0;
    uint64_t packet_bits = 0;
    uint64_t discarded = 0;  // in all, up to this packet's end
    uint64_t number = 0;
    uint32_t producer = 0;
  };

  void open_packet(uint64_t time, size_t record_size);
  void close_packet();
  void write_packets();

  File file_;
  uint64_t file_size_ = 0;
  uint64_t packet_size_;
  Head head_;
  Worker* worker_;
  std::string packets_;  // whole ones up to `start_`, and then the open one up to `end_`
  size_t start_ = 0;
  size_t end_ = 0;
  size_t used_ = 0;  // of the open packet; 0 while there is none
  std::string writing_;
};

}  // namespace skein::ctf
