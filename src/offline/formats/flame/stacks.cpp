#include "formats/flame/stacks.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "formats/flame/weights.hpp"

namespace skein::flame {
namespace {

// In a path each frame begins with this. The path ends in NUL and its weight. Both bytes sort
// before all that a frame can hold, so a stack comes directly before those that it begins.
constexpr char frame_mark = '\1';

constexpr uint32_t unknown_name = UINT32_MAX;
constexpr size_t max_nodes = 250'000;
constexpr int64_t launch_place = 0;
constexpr int64_t op_place = 1;

std::string frame_of(std::string_view name) {
  return frame_mark + (name.empty() ? "(unnamed)" : printable(name));
}

}  // namespace

bool is_wait_frame(std::string_view name) {
  return name.starts_with('[') &&
         kind_named<WaitReason>(name.substr(1, name.find_first_of(":]") - 1)).has_value();
}

std::string Stacks::path_of(Frames frames) {
  std::string path;
  for (const std::string_view frame : frames) path.append(1, frame_mark).append(frame);
  return path;
}

std::vector<std::string_view> Stacks::frames_of(std::string_view path) {
  std::vector<std::string_view> frames;
  while (!path.empty()) {
    frames.push_back(path.substr(1, path.find(frame_mark, 1) - 1));
    path.remove_prefix(1 + frames.back().size());
  }
  return frames;
}

void Stacks::add(const Parcel& parcel) {
  if (info_of(weight_).unit == Unit::bytes) {
    for (const MemoryBlock& block : parcel.blocks) add_block(block);
    return;
  }
  if (is_of_threads(weight_)) {
    for (const CpuSample& sample : parcel.cpu_samples) add_sample(sample);
    for (const CpuWait& wait : parcel.cpu_waits) add_wait(wait);
    return;
  }
  if (nodes_.size() >= max_nodes || name_numbers_.is_full()) spill_tree();
  site_names_.assign(parcel.sites.size(), unknown_name);
  parcel.for_each_run([&](Key /*thread*/, auto zones) { add_zones(parcel, zones); });
  if (weight_ == FlameWeight::zones) return;
  for (const AsyncZone& zone : parcel.async_zones) {
    if (zone.referenced)
      by_launch_.add({static_cast<int64_t>(zone.id), launch_place}, frame_of(zone.site.name));
  }
  for (const GpuOp& op : parcel.gpu_ops) add_op(op);
}

void Stacks::drain(const std::function<void(Frames, uint64_t)>& receive) {
  spill_tree();
  spill_calls();
  join_launches();
  std::string path;
  uint64_t weight = 0;
  const auto pass_on = [&] {
    if (weight > 0) receive(frames_of(path), std::exchange(weight, 0));
  };
  by_path_.drain([&](int64_t /*key*/, std::string_view record) {
    const std::string_view next = record.substr(0, record.size() - 1 - sizeof weight);
    if (next != path) pass_on();
    path = next;
    weight = add_weights(weight, ByteReader(record.substr(next.size() + 1)).plain<uint64_t>());
  });
  pass_on();
}

void Stacks::add_zones(const Parcel& parcel, std::span<const Zone> zones) {
  for (const Zone& zone : zones) {
    uint32_t& name = site_names_[zone.site];
    if (name == unknown_name) name = name_number(parcel.sites[zone.site].name);
    path_.resize(zone.depth);
    path_.push_back(child(path_.empty() ? 0 : path_.back(), name));
    if (zone.continues) continue;
    if (weight_ == FlameWeight::zones) {
      const uint64_t self = std::max<Nanos>(zone.self, 0);
      nodes_[path_.back()].weight = add_weights(nodes_[path_.back()].weight, self);
      total_ = add_weights(total_, self);
    } else if (zone.referenced) {
      by_launch_.add({static_cast<int64_t>(zone.id), launch_place}, path_of(path_.back()));
    }
  }
}

void Stacks::add_op(const GpuOp& op) {
  const bool is_copy = op.kind == GpuOpKind::copy || op.kind == GpuOpKind::fill;
  if (is_copy != (weight_ == FlameWeight::copies)) return;
  total_ = add_weights(total_, op.duration);
  by_launch_.add({static_cast<int64_t>(op.launch_id), op_place},
                 std::string(bytes_of(op.duration)) + frame_of(op.name));
}

void Stacks::add_block(const MemoryBlock& block) {
  bool counts = block.is_new && (weight_ == FlameWeight::allocated || !block.freed);
  if (weight_ == FlameWeight::peak) counts = block.is_at_peak;
  if (weight_ == FlameWeight::leaked) counts = block.is_leaked;
  if (!counts) return;
  const bool shows_zone = block.stack == StackId{} && !block.zone.empty();
  add_calls(frame_of(block.pool) + (shows_zone ? frame_of(block.zone) : ""), block.stack,
            block.weight);
}

void Stacks::add_sample(const CpuSample& sample) {
  if (weight_ == FlameWeight::wait) return;
  const uint64_t period = std::max<Nanos>(sample.period, 0);
  add_calls(frame_of(sample.thread_name), sample.stack,
            weight_ == FlameWeight::samples ? sample.count : period);
}

void Stacks::add_wait(const CpuWait& wait) {
  if (weight_ == FlameWeight::samples) return;
  std::string tip = "[";
  tip += name_of(wait.reason());
  if (objects_ == Objects::named && !wait.object.empty()) tip.append(": ").append(wait.object);
  add_calls(frame_of(wait.thread_name), wait.stack, std::max<Nanos>(wait.duration, 0),
            frame_of(tip + "]"));
}

void Stacks::add_calls(std::string roots, StackId stack, uint64_t weight, std::string tip) {
  uint64_t& sum = calls_[{stack, std::move(roots), std::move(tip)}];
  sum = add_weights(sum, weight);
  total_ = add_weights(total_, weight);
  if (calls_.size() >= max_nodes) spill_calls();
}

void Stacks::spill_calls() {
  for (const auto& [key, weight] : std::exchange(calls_, {})) {
    auto [stack, path, tip] = key;
    if (stack != StackId{}) {
      CallStacks::Frames frames =
          is_of_threads(weight_) ? code_.frames_of(stack) : code_.allocating_frames_of(stack);
      std::ranges::reverse(frames);
      for (const skein::Frame* frame : frames) path += frame_of(frame->function);
    }
    add_stack(std::move(path) + tip, weight);
  }
}

uint32_t Stacks::name_number(std::string_view name) {
  if (const uint32_t* known = name_numbers_.find(name)) return *known;
  names_.push_back(frame_of(name));
  return name_numbers_.add(name, static_cast<uint32_t>(names_.size() - 1));
}

uint32_t Stacks::child(uint32_t parent, uint32_t name) {
  const auto [place, is_new] = children_.try_emplace(uint64_t{parent} << 32 | name, nodes_.size());
  if (is_new) nodes_.push_back({parent, name});
  return place->second;
}

std::string Stacks::path_of(uint32_t node) const {
  std::vector<uint32_t> names;
  for (; node != 0; node = nodes_[node].parent) names.push_back(nodes_[node].name);
  std::ranges::reverse(names);
  std::string path;
  for (const uint32_t name : names) path += names_[name];
  return path;
}

void Stacks::add_stack(std::string path, uint64_t weight) {
  by_path_.add(0, path.append(1, '\0').append(bytes_of(weight)));
}

void Stacks::spill_tree() {
  for (uint32_t node = 1; node < nodes_.size(); ++node) {
    if (nodes_[node].weight > 0) add_stack(path_of(node), nodes_[node].weight);
  }
  nodes_.resize(1);
  children_.clear();
  name_numbers_.clear();
  names_.clear();
}

void Stacks::join_launches() {
  const std::string no_launch = frame_of("(no launch)");
  std::string path = no_launch;
  int64_t launch = 0;
  by_launch_.read([&](SortKey key, std::string_view record) {
    if (std::exchange(launch, key.first) != key.first) path = no_launch;
    if (key.second == launch_place) {
      path = record;
    } else {
      add_stack(path + std::string(record.substr(sizeof(Nanos))),
                ByteReader(record).plain<uint64_t>());
    }
  });
}

}  // namespace skein::flame
