#include "io/unknown_format.hpp"

#include <array>

namespace skein::io {
namespace {

struct Foreign {
  std::string_view start;
  std::string_view what;
  std::string_view remedy;
};

constexpr std::array<Foreign, 11> known = {{
    {"PK\3\4", "a zip archive", "unpack it first"},
    {"BZh", "compressed with bzip2", "pipe it through `bzip2 -dc`"},
    {"\xfd"
     "7zXZ",
     "compressed with xz", "pipe it through `xz -dc`"},
    {"\x7f"
     "ELF",
     "a program", "record it with `skein record -- PROGRAM`"},
    {"PERFILE2", "a recording of perf", "fold its stacks, or use `perf data convert --to-ctf`"},
    {"NVIDIA Tegra Profiler Report", "a report of Nsight Systems", "Skein has no reader for it"},
    {"tlZ", "a capture of Tracy", "Skein has no reader for it"},
    {"tr\xfdP", "a capture of Tracy", "Skein has no reader for it"},
    {"\xc1\x1f\xfc\xc1", "one stream of a CTF trace", "name its folder"},
    {"version https://git-lfs", "a pointer of Git LFS", "fetch the trace with `git lfs pull`"},
    {"<", "XML or HTML", "name the trace that it was made from"},
}};

}  // namespace

Error unknown_format(const Input& input, std::span<const Format> formats) {
  const std::string path = in_quotes(input.path);
  if (!input.file.is_open())
    return {path + " is a folder without a CTF trace", "name the files in it"};
  const std::string refusal = path + " is not a trace that Skein reads: ";
  if (input.head.find("ustar") == 257) return {refusal + "it is a tar archive", "unpack it first"};
  // Each plane begins with its name.
  const std::string_view start = std::string_view(input.head).substr(0, 32);
  if (start.starts_with('\n') && (start.find("/host:") != std::string_view::npos ||
                                  start.find("/device:") != std::string_view::npos))
    return {refusal + "it is a profile of JAX or TensorFlow (XSpace)",
            "name the .trace.json.gz that is written beside it"};
  for (const Foreign& foreign : known) {
    if (input.head.starts_with(foreign.start))
      return {refusal + "it is " + std::string(foreign.what), foreign.remedy};
  }
  std::string readable;
  for (const Format& format : formats) {
    if (format.open != nullptr)
      readable.append(readable.empty() ? "" : ", ").append(format.read_as);
  }
  return {refusal + "it begins " + in_quotes(input.head.substr(0, 16)),
          "name one of these: " + readable + ". Text without a byte order mark must be UTF-8"};
}

}  // namespace skein::io
