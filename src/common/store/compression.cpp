#include "store/compression.hpp"

#define ZSTD_STATIC_LINKING_ONLY  // for the name of one parameter; no unstable function is called
#include <zstd.h>

#include <new>

#include "base/bytes.hpp"

namespace skein::store {

Compressor::Compressor() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
}

std::string_view Compressor::compress(std::string_view bytes, Effort effort) {
  ZSTD_CCtx* context = context_.get();
  ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
  // A negative level is how far the search strides. It also turns off coding by frequency.
  constexpr int hardly_searching = -1000;
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel,
                         effort == Effort::repeats ? 1 : hardly_searching);
  if (effort == Effort::frequencies) {
    constexpr int always = 1;  // the enumerator's name differs between versions of zstd
    ZSTD_CCtx_setParameter(context, ZSTD_c_literalCompressionMode, always);
  }
  frame_.resize(std::max(frame_.size(), ZSTD_compressBound(bytes.size())));
  const size_t size =
      ZSTD_compress2(context, frame_.data(), frame_.size(), bytes.data(), bytes.size());
  // With room for the worst case, only an allocation can fail.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return {frame_.data(), size};
}

bool Compressor::is_repetitive(std::string_view bytes) {
  constexpr size_t sample_size = 8192;
  if (bytes.size() < 4 * sample_size) return true;  // so little is quick in any case
  return compress(bytes.substr(bytes.size() / 2, sample_size), Effort::repeats).size() <
         sample_size / 3;
}

Decompressor::Decompressor() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
}

void Decompressor::decompress(std::string_view frame, size_t limit, std::string& into) {
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > limit) throw Malformed("a section is too large");
  into.resize(size);
  if (ZSTD_decompressDCtx(context_.get(), into.data(), size, frame.data(), frame.size()) != size) {
    throw Malformed("a section does not decompress");
  }
}

}  // namespace skein::store
