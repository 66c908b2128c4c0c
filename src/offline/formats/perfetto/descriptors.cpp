#include "formats/perfetto/descriptors.hpp"

#include <fmt/core.h>

#include "formats/perfetto/fields.hpp"
#include "formats/protobuf.hpp"

namespace skein::perfetto {
namespace {

int64_t id_in(std::string_view descriptor, uint32_t field) {
  return find_field(descriptor, field).integer();
}

void read_counter(std::string_view descriptor, Descriptors::Track& track) {
  constexpr std::array<std::string_view, 3> built_in = {"", "thread_time",
                                                        "thread_instruction_count"};
  const uint64_t type = find_field(descriptor, counter::type).bits;
  if (track.name.empty() && type < built_in.size()) track.name = built_in[type];
  track.unit = std::max<int64_t>(find_field(descriptor, counter::unit).integer(), 1);
  track.is_incremental = find_field(descriptor, counter::is_incremental).bits != 0;
}

}  // namespace

void Descriptors::add_track(std::string_view descriptor) {
  Track& own = tracks_[find_field(descriptor, track::uuid).bits];
  for_each_field(descriptor, [&](const Field& field) {
    if (field.number == track::name || field.number == track::static_name) own.name = field.bytes;
    if (field.number == track::parent) own.parent = field.bits;
    if (field.number == track::counter) read_counter(field.bytes, own);
    if (field.number == track::process || field.number == track::thread)
      own.pid = id_in(field.bytes, track::pid);
    if (field.number == track::process) add_process(field.bytes);
    if (field.number == track::thread) {
      own.tid = id_in(field.bytes, track::tid);
      add_thread(field.bytes);
    }
  });
}

Key Descriptors::add_process(std::string_view descriptor) {
  const Key group = group_of(id_in(descriptor, track::pid));
  const std::string_view name = find_field(descriptor, track::process_name).bytes;
  if (!name.empty()) rows_.group(group).name = name;
  return group;
}

Key Descriptors::add_thread(std::string_view descriptor) {
  const Key row = row_of(id_in(descriptor, track::pid), id_in(descriptor, track::tid));
  const std::string_view name = find_field(descriptor, track::thread_name).bytes;
  if (!name.empty()) rows_.row(row).name = name;
  return row;
}

void Descriptors::suggest_process_name(int64_t pid, std::string_view name) {
  if (std::string& own = rows_.group(group_of(pid)).name; own.empty()) own = name;
}

void Descriptors::suggest_thread_name(int64_t pid, int64_t tid, std::string_view name) {
  if (std::string& own = rows_.row(row_of(pid, tid)).name; own.empty()) own = name;
}

Key Descriptors::row_of(int64_t pid, int64_t tid) {
  const Key key = mix(group_of(pid), tid);
  rows_.row(key).group = group_of(pid);
  rows_.row(key).tid = tid;
  return key;
}

const Descriptors::Track& Descriptors::find(uint64_t uuid) {
  constexpr int max_depth = 64;
  Track& own = tracks_[uuid];
  if (own.row != 0) return own;
  uint64_t top = uuid;
  for (int depth = 0; depth < max_depth && !tracks_[top].pid && tracks_[top].parent != 0; ++depth)
    top = tracks_[top].parent;
  const Track& owner = tracks_[top];
  if (owner.tid) {
    own.row = row_of(*owner.pid, *owner.tid);
    // Counters belong to a process, and each thread has one of this name.
    if (top != uuid) own.name += fmt::format(" of thread {}", *owner.tid);
    return own;
  }
  // Without a process, all under one root are a group, as a GPU's queues are.
  const Key group = owner.pid ? group_of(*owner.pid) : mix(host_ + 1, top == uuid ? 0 : top);
  rows_.group(group).host = host_;
  if (!owner.pid) rows_.group(group).name = top == uuid ? "global tracks" : owner.name;
  own.row = mix(mix(2, group), own.name);
  rows_.row(own.row) = {group, 0, own.name};
  return own;
}

Key Descriptors::group_of(int64_t pid) {
  const Key key = mix(host_, pid);
  rows_.group(key).pid = pid;
  rows_.group(key).host = host_;
  return key;
}

}  // namespace skein::perfetto
