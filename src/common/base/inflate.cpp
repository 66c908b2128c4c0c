#include "base/inflate.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <new>

#include "base/bytes.hpp"

namespace skein {
namespace {

constexpr size_t buffer_size = size_t{256} << 10;

class ZlibInflater final : public Inflater {
 public:
  ZlibInflater() {
    constexpr int either_header = 15 + 32;
    if (inflateInit2(&stream_, either_header) != Z_OK) throw std::bad_alloc();
  }
  ZlibInflater(const ZlibInflater&) = delete;
  ZlibInflater& operator=(const ZlibInflater&) = delete;
  ~ZlibInflater() override { inflateEnd(&stream_); }

  void add(std::string_view piece, const Receiver& receive) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(piece.data());
    stream_.avail_in = static_cast<uInt>(piece.size());
    do {
      if (is_whole_) {
        if (stream_.avail_in == 0 || *stream_.next_in == 0) return;  // padding, as gzip allows
        inflateReset(&stream_);
      }
      stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
      stream_.avail_out = buffer_size;
      const int status = inflate(&stream_, Z_NO_FLUSH);
      receive({buffer_.data(), buffer_size - stream_.avail_out});
      is_whole_ = status == Z_STREAM_END;
      if (status != Z_OK && status != Z_BUF_ERROR && !is_whole_)
        throw Malformed(stream_.msg != nullptr ? stream_.msg : "it does not decompress");
    } while (stream_.avail_in > 0 || stream_.avail_out == 0);
  }

  [[nodiscard]] bool is_whole() const override { return is_whole_; }

 private:
  z_stream stream_{};
  bool is_whole_ = false;
  std::string buffer_ = std::string(buffer_size, '\0');
};

class ZstdInflater final : public Inflater {
 public:
  ZstdInflater() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!context_) throw std::bad_alloc();
  }

  void add(std::string_view piece, const Receiver& receive) override {
    ZSTD_inBuffer in = {piece.data(), piece.size(), 0};
    ZSTD_outBuffer out = {buffer_.data(), buffer_size, 0};
    do {
      out.pos = 0;
      const size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
      receive({buffer_.data(), out.pos});
      if (ZSTD_isError(status) != 0) throw Malformed(ZSTD_getErrorName(status));
      is_whole_ = status == 0;
    } while (in.pos < in.size || (out.pos == out.size && !is_whole_));
  }

  [[nodiscard]] bool is_whole() const override { return is_whole_; }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_;
  bool is_whole_ = false;
  std::string buffer_ = std::string(buffer_size, '\0');
};

}  // namespace

std::unique_ptr<Inflater> Inflater::for_file(std::string_view head) {
  if (head.starts_with("\x1f\x8b")) return for_zlib();
  if (head.size() < 4) return nullptr;
  const auto magic = ByteReader(head).plain<uint32_t>();
  const bool is_skippable = (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  return magic == ZSTD_MAGICNUMBER || is_skippable ? for_zstd() : nullptr;
}

std::unique_ptr<Inflater> Inflater::for_zlib() {
  return std::make_unique<ZlibInflater>();
}

std::unique_ptr<Inflater> Inflater::for_zstd() {
  return std::make_unique<ZstdInflater>();
}

}  // namespace skein
