#include "io/decode.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <cerrno>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/inflate.hpp"
#include "base/units.hpp"
#include "formats/limits.hpp"

namespace skein::io {
namespace {

constexpr size_t piece_size = size_t{256} << 10;

// convert(piece, copy) writes to the copy, which then takes the file's place.
void replace_file(Input& input, auto&& convert) {
  File copy = File::temporary();
  for (uint64_t at = 0, size = input.file.size(); at < size; at += piece_size) {
    if (!convert(input.file.read_at(at, piece_size), copy)) break;
    input.progress(static_cast<double>(at) / static_cast<double>(size));
  }
  input.file = {copy.release(), input.path};
  input.is_copy = true;
}

// By its byte order mark. Without one, a text is UTF-8.
const char* wide_encoding(std::string_view head) {
  using namespace std::string_view_literals;
  if (head.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (head.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (head.starts_with("\xff\xfe")) return "UTF-16LE";
  return head.starts_with("\xfe\xff") ? "UTF-16BE" : nullptr;
}

}  // namespace

bool decompress(Input& input, uint64_t original_size) {
  const std::unique_ptr<Inflater> inflater = Inflater::for_file(input.head);
  if (!inflater) return false;
  uint64_t taken = 0;
  uint64_t given = 0;
  std::string damage;
  replace_file(input, [&](std::string_view piece, const File& copy) {
    taken = std::min(taken + piece.size(), original_size);
    try {
      inflater->add(piece, [&](std::string_view bytes) {
        given += bytes.size();
        if (given <= limits::decompressed_size(taken)) return copy.write(bytes);
        throw Error(fmt::format("{} decompresses to more than {} and 500 times its size",
                                in_quotes(input.path), format_bytes(limits::decompressed_size(0))),
                    "if it really is a trace, decompress it first");
      });
    } catch (const Malformed& problem) {
      damage = problem.what();
    }
    return damage.empty();
  });
  if (inflater->is_whole() && damage.empty()) return true;
  if (damage.empty()) damage = "it ends too early";
  if (given == 0)
    throw Error("cannot decompress " + in_quotes(input.path) + ": " + damage,
                "copy or download it again");
  input.findings.add(
      "cut_short", 1,
      fmt::format("The compressed file breaks off ({}); the {} before that were read.", damage,
                  format_bytes(given)));
  return true;
}

bool convert_to_utf8(Input& input) {
  const char* encoding = wide_encoding(input.head);
  if (encoding == nullptr) return false;
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(opened) == -1)
    throw Error(in_quotes(input.path) + " is in " + encoding, "save it as UTF-8");
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string rest;
  std::string converted;
  uint64_t taken = 0;
  replace_file(input, [&](std::string_view piece, const File& copy) {
    converted.resize(2 * rest.append(piece).size());
    char* in = rest.data();
    char* out = converted.data();
    size_t in_left = rest.size();
    size_t out_left = converted.size();
    if (iconv(converter.get(), &in, &in_left, &out, &out_left) == SIZE_MAX && errno == EILSEQ) {
      throw Error(fmt::format("{} is not valid {} at byte {}", in_quotes(input.path), encoding,
                              taken + rest.size() - in_left),
                  "save it as UTF-8");
    }
    taken += rest.size() - in_left;
    copy.write({converted.data(), converted.size() - out_left});
    rest.erase(0, rest.size() - in_left);
    return true;
  });
  input.findings.add("cut_short", rest.empty() ? 0 : 1,
                     "The text breaks off inside a character, so its last line may be incomplete.");
  return true;
}

}  // namespace skein::io
