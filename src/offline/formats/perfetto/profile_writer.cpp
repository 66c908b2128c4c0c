#include "formats/perfetto/profile_writer.hpp"

#include <algorithm>
#include <charconv>

#include "base/bytes.hpp"
#include "formats/protobuf.hpp"
#include "formats/wait_slices.hpp"

namespace skein::perfetto {
namespace {

std::string bytes_of_hex(std::string_view digits) {
  std::string bytes;
  for (; digits.size() >= 2; digits.remove_prefix(2)) {
    uint8_t byte = 0;
    std::from_chars(digits.data(), digits.data() + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

// Perfetto drops a sample that has no frame, so one without a stack gets a frame that says so.
uint64_t ProfileWriter::stack_number(StackId stack) {
  return sequence_.interner().entry(interned::callstacks, bytes_of(stack),
                                    [&](protozero::pbf_writer& out) {
                                      CallStacks::Frames frames = code_.frames_of(stack);
                                      std::ranges::reverse(frames);
                                      for (const Frame* each : frames)
                                        out.add_uint64(callstack::frames, number_of(*each));
                                    });
}

uint64_t ProfileWriter::line_of(StackId stack) {
  return sequence_.interner().entry(interned::strings, bytes_of(stack),
                                    [&](protozero::pbf_writer& out) {
                                      add_text(out, interned::text, stack_in_a_line(code_, stack));
                                    });
}

uint64_t ProfileWriter::number_of(const Frame& frame) {
  Interner& interner = sequence_.interner();
  // By its address, since those that stand for missing frames have no key.
  const auto address = reinterpret_cast<uintptr_t>(&frame);
  return interner.entry(interned::frames, bytes_of(address), [&](protozero::pbf_writer& out) {
    out.add_uint64(frame::function, interner.text(interned::function_names, frame.function));
    out.add_uint64(frame::mapping, mapping_of(frame.module));
    out.add_uint64(frame::offset, frame.offset);
    if (!frame.file.empty())
      out.add_uint64(frame::file, interner.text(interned::source_paths, frame.file));
    if (frame.line != 0) out.add_uint32(frame::line, frame.line);
  });
}

// Perfetto 47 wants one for every frame, even if it is empty.
uint64_t ProfileWriter::mapping_of(Key module) {
  Interner& interner = sequence_.interner();
  return interner.entry(interned::mappings, bytes_of(module), [&](protozero::pbf_writer& out) {
    const Module* own = code_.modules.find(module);
    if (own == nullptr) return;
    out.add_uint64(mapping::path, interner.text(interned::mapping_paths, own->path));
    if (own->build_id.empty()) return;
    out.add_uint64(mapping::build_id,
                   interner.entry(interned::build_ids, own->build_id, [&](auto& id) {
                     id.add_bytes(interned::text, bytes_of_hex(own->build_id));
                   }));
  });
}

void ProfileWriter::describe_counters() {
  std::string defaults;
  {
    protozero::pbf_writer all(defaults);
    protozero::pbf_writer own(all, perf::in_defaults);
    const auto name = [&](uint32_t counter, uint32_t field, std::string_view text) {
      protozero::pbf_writer message(own, counter);
      add_text(message, field, text);
    };
    name(perf::timebase, perf::timebase_name, perf::own_timebase);
    for (size_t i = 0; i < followers_.size(); ++i)
      name(perf::followers, perf::follower_name, perf::own_followers.at(i));
  }
  sequence_.set_defaults(std::move(defaults));
}

void ProfileWriter::add(Row row, uint64_t time, const CpuSample& sample) {
  if (!std::exchange(has_samples_, true)) describe_counters();
  std::string fields;
  protozero::pbf_writer out(fields);
  out.add_uint32(perf::pid, row.pid);
  out.add_uint32(perf::tid, row.tid);
  out.add_uint64(perf::callstack, stack_number(sample.stack));
  out.add_uint64(perf::timebase_count, cpu_time_ += std::max<Nanos>(sample.period, 0));
  const std::array<uint64_t, 4> rises = {sample.count, sample.cycles, sample.instructions,
                                         sample.cache_misses};
  for (size_t i = 0; i < followers_.size(); ++i)
    out.add_uint64(perf::follower_counts, followers_[i] += rises.at(i));
  sequence_.add_sample(time, fields);
}

}  // namespace skein::perfetto
