#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "base/output.hpp"

namespace skein {
namespace {

class GzipOutput final : public Output {
 public:
  explicit GzipOutput(std::unique_ptr<Output> output) : output_(std::move(output)) {
    constexpr int gzip_window_bits = 15 + 16;
    // Traces are so repetitive that higher levels gain little for several times the CPU.
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, gzip_window_bits, 8, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
      throw std::bad_alloc();
    }
  }
  GzipOutput(const GzipOutput&) = delete;
  GzipOutput& operator=(const GzipOutput&) = delete;
  ~GzipOutput() override { deflateEnd(&stream_); }

  void write(std::string_view bytes) override {
    for (size_t at = 0; at < bytes.size(); at += piece_size) {
      compress(bytes.substr(at, piece_size), Z_NO_FLUSH);
    }
  }

  void commit() override {
    compress({}, Z_FINISH);
    output_->commit();
  }

 private:
  static constexpr size_t piece_size = size_t{256} << 10;

  void compress(std::string_view bytes, int flush) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
      stream_.avail_out = piece_size;
      deflate(&stream_, flush);
      output_->write(std::string_view(buffer_).substr(0, piece_size - stream_.avail_out));
    } while (stream_.avail_out == 0);
  }

  std::unique_ptr<Output> output_;
  z_stream stream_{};
  std::string buffer_ = std::string(piece_size, '\0');
};

}  // namespace

std::unique_ptr<Output> gzipped(std::unique_ptr<Output> output) {
  return std::make_unique<GzipOutput>(std::move(output));
}

}  // namespace skein
