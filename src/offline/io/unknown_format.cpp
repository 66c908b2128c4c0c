#include "io/unknown_format.hpp"

#include <array>
#include <filesystem>

#include "base/text.hpp"

namespace skein::io {
namespace {

struct Foreign {
  std::string_view start;
  std::string_view what;
  std::string_view remedy;
};

constexpr std::string_view tracy_capture = "a capture of Tracy";
constexpr std::string_view tracy_remedy =
    "run `tracy-csvexport -u FILE > zones.csv`, and name that file";
constexpr std::string_view old_pprof = "a profile in the older format of pprof";
constexpr std::string_view old_pprof_remedy =
    "run `go tool pprof -proto PROGRAM FILE > profile.pprof`, and name that file";
constexpr std::string_view pickle = "a Python pickle, and no memory snapshot of PyTorch's";
constexpr std::string_view pickle_remedy = "write one with torch.cuda.memory._dump_snapshot()";

// In a remedy, FILE stands for the file.
constexpr auto known = std::to_array<Foreign>({
    {"PK\3\4", "a zip archive", "unpack it first"},
    {"BZh", "compressed with bzip2", "pipe it through `bzip2 -dc`"},
    {"\xfd"
     "7zXZ",
     "compressed with xz", "pipe it through `xz -dc`"},
    {"\x04\x22\x4d\x18", "compressed with lz4", "pipe it through `lz4 -dc`"},
    {"\x7f"
     "ELF",
     "a program", "record it with `skein record -- PROGRAM`"},
    {"PERFILE2", "a recording of perf", "run `perf script -i FILE > perf.txt`, and name that file"},
    {"SIMPLEPERF", "a report of simpleperf",
     "run simpleperf's `stackcollapse.py -i perf.data > stacks.folded`, and name that file"},
    {"tlZ", tracy_capture, tracy_remedy},
    {"tZst", tracy_capture, tracy_remedy},
    {"tr\xfdP", tracy_capture, tracy_remedy},
    {"\x17\x08\x44tracing", "a recording of trace-cmd",
     "run `trace-cmd report -i FILE` to read it as text, or record with Perfetto"},
    {"Ftrace!", "a part of a recording of uftrace", "name its folder"},
    {std::string_view("FLR\0", 4), "a recording of Java's Flight Recorder",
     "run async-profiler's `jfrconv -o collapsed FILE stacks.folded`, and name that file"},
    {"# callgrind format", "a profile of Callgrind",
     "it has no call stacks, so read it with `callgrind_annotate FILE`"},
    {std::string_view("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0", 16), old_pprof, old_pprof_remedy},
    {"heap profile: ", old_pprof, old_pprof_remedy},
    {"--- contention", old_pprof, old_pprof_remedy},
    {"--- mutex:", old_pprof, old_pprof_remedy},
    {"gmon", "a profile of gprof", "it has no call stacks, so read it with `gprof PROGRAM FILE`"},
    {"go 1.", "an execution trace of Go",
     "run `go tool trace -pprof=sched FILE > waits.pprof`, and name that file"},
    {"Nettrace", "a trace of .NET",
     "run `dotnet-trace convert --format Chromium FILE`, and name the file that it writes"},
    {std::string_view("NVR\0", 4), "a report of Nsight Compute, which has no timeline",
     "profile with `nsys profile`, or read it with `ncu --import FILE`"},
    {"\x89HDF\r\n", "an HDF5 file",
     "if nsys wrote it, run `nsys export --type sqlite` on the .nsys-rep instead"},
    {"memray", "a capture of Memray", "Skein has no reader for it; use `memray flamegraph FILE`"},
    {"\x80\x02", pickle, pickle_remedy},
    {"\x80\x03", pickle, pickle_remedy},
    {"\x80\x04", pickle, pickle_remedy},
    {"\x80\x05", pickle, pickle_remedy},
    {R"("Name","Calls",)", "a table of rocprof's statistics, which has no times",
     "name the *_trace.csv beside it, or their folder"},
    {"\xc1\x1f\xfc\xc1", "one stream of a CTF trace", "name its folder"},
    {"version https://git-lfs", "a pointer of Git LFS", "fetch the trace with `git lfs pull`"},
    {"<", "XML or HTML", "name the trace that it was made from"},
});

Error refusal(const Input& input, std::string_view what, std::string remedy) {
  if (const size_t at = remedy.find("FILE"); at != std::string::npos)
    remedy.replace(at, 4, printable(shell_word(input.path)));
  return {in_quotes(input.path) + " is not a trace that Skein reads: it is " + std::string(what),
          remedy};
}

}  // namespace

Error unknown_format(const Input& input, std::span<const Format> formats) {
  const std::string path = in_quotes(input.path);
  if (!input.file.is_open()) {
    if (std::error_code unused; std::filesystem::exists(input.path + "/task.txt", unused))
      return refusal(input, "a recording of uftrace",
                     "run `uftrace dump --chrome -d FILE > trace.json`, and name that file");
    return {path + " is a folder without a CTF trace, an .xplane.pb or rocprofv3's CSV",
            "name the files in it"};
  }
  if (input.head.find("ustar") == 257) return refusal(input, "a tar archive", "unpack it first");
  for (const Foreign& foreign : known) {
    if (input.head.starts_with(foreign.start))
      return refusal(input, foreign.what, std::string(foreign.remedy));
  }
  if (input.path.ends_with(".qdstrm")) {
    return refusal(input, "an unfinished report of Nsight Systems",
                   "run `QdstrmImporter -i FILE`, and name the .nsys-rep that it writes");
  }
  std::string readable;
  for (const Format& format : formats) {
    if (format.open != nullptr)
      readable.append(readable.empty() ? "" : ", ").append(format.read_as);
  }
  return {
      path + " is not a trace that Skein reads: it begins " + in_quotes(input.head.substr(0, 16)),
      "name one of these: " + readable + ". Text without a byte order mark must be UTF-8"};
}

}  // namespace skein::io
