// zstd, set up for the kinds of bytes that a block holds.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace skein::store {

enum class Effort {
  repeats,      // find repeated sequences, then code the bytes by frequency
  frequencies,  // for noise such as timings, where searching costs time and gains nothing
};

class Compressor {
 public:
  Compressor();
  // One zstd frame, valid until the next call.
  std::string_view compress(std::string_view bytes, Effort effort);

  // By a sample: whether the bytes repeat so much that the search is both quick and worth it.
  bool is_repetitive(std::string_view bytes);

 private:
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
  std::string frame_;
};

class Decompressor {
 public:
  Decompressor();
  // Throws Malformed, also if the frame holds more than `limit` bytes.
  void decompress(std::string_view frame, size_t limit, std::string& into);

 private:
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
};

}  // namespace skein::store
