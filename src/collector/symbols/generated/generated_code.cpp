#include "collector/symbols/generated/generated_code.hpp"

#include <fmt/core.h>

#include "base/bytes.hpp"
#include "collector/symbols/generated/frame_edges.hpp"
#include "collector/symbols/generated/news.hpp"
#include "live/clock.hpp"

namespace skein::symbols {
namespace {

live::CodeAddress code_with(uint64_t number) {
  return number != 0 ? live::generated_code(number) : live::outside_any_file;
}

}  // namespace

void Runtime::note_mapping(const std::string& path, uint64_t address, uint64_t file_offset) {
  const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
  is_node |= name == "node" || name == "nodejs" || name.starts_with("libnode.so");
  if (name.starts_with("jit-") && name.ends_with(".dump")) jitdump = path;
  if (name != "libjvm.so") return;
  jvm = path;
  jvm_address = address;
  jvm_offset = file_offset;
}

GeneratedCode::~GeneratedCode() {
  const size_t unnamed = listed_.finish(live::monotonic_ns());
  if (unnamed == 0) return;
  if (!runtime_.jvm.empty() && !hotspot_ && process_.was_alive()) {
    post(Finding{"no_code_map", unnamed,
                 "The JVM's own tables could not be read, so Java's methods show as (generated "
                 "code); start java with -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
                 "-XX:+DumpPerfMapAtExit."});
  } else if (runtime_.is_node) {
    post(Finding{"no_code_map", unnamed,
                 "Node.js does not list its code, so JavaScript's functions show as (generated "
                 "code); start node with --perf-basic-prof --interpreted-frames-native-stack, or "
                 "put those in NODE_OPTIONS."});
  }
}

void GeneratedCode::meet(const Runtime& runtime) {
  if (runtime.jitdump != runtime_.jitdump) listed_.add_jitdump(runtime.jitdump);
  if (runtime.jvm != runtime_.jvm) {
    auto library = ElfFile::open(fmt::format("/proc/{}/root{}", pid_, runtime.jvm));
    // Its path may already lead through the root of a process.
    if (!library) library = ElfFile::open(runtime.jvm);
    if (library)
      hotspot_ = HotSpot::of(process_, *library, runtime.jvm_address, runtime.jvm_offset);
    // Otherwise that register holds anything, such as the frame of a method further up.
    keeps_frame_pointers_ = process_.was_started_with("-XX:+PreserveFramePointer");
  }
  runtime_ = runtime;
}

GeneratedCode::Found GeneratedCode::at(uint64_t address, const Runtime& runtime,
                                       const FrameCopy& frame) {
  if (runtime.jitdump != runtime_.jitdump || runtime.jvm != runtime_.jvm ||
      runtime.is_node != runtime_.is_node) {
    meet(runtime);
  }
  const Nanos now = live::monotonic_ns();
  if (const auto java = hotspot_ ? hotspot_->at(address, frame.bytes, now) : std::nullopt)
    return {code_with(java->function.empty() ? 0 : listed_.number_of(java->function)), java->rule};
  const auto [number, rule] = listed_.at(address, now);
  return {code_with(number), keeps_frame_pointers_ ? rule : unwind::Rule()};
}

unwind::Rule GeneratedCode::rule_in_builtin(uint64_t address, const FrameCopy& frame) {
  const auto [known, is_new] = builtin_rules_.try_emplace(address);
  if (is_new) known->second = rule_around(process_, address);
  if (!knows_instructions || !frame.is_innermost || frame.bytes.size() < sizeof(uint64_t) ||
      known->second.cfa_base != unwind::from_fp) {
    return known->second;
  }
  // Many build no frame, and then the frame pointer is their caller's. In one that a routine has
  // built for itself, the first word is a small number that tells its kind.
  constexpr uint64_t most_kinds = 256;
  constexpr size_t call_size = 5;
  const auto top = ByteReader(frame.bytes).plain<uint64_t>();
  const auto first = ByteReader(frame.bytes.substr(frame.bytes.size() - 8)).plain<uint64_t>();
  const bool is_frameless =
      first >= most_kinds && ends_in_call(process_.read(top - call_size, call_size));
  return is_frameless ? frameless_rule : known->second;
}

}  // namespace skein::symbols
