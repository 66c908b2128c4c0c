// Adds up weights by stack of zones or of calls, in bounded memory.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "base/spill_sort.hpp"
#include "base/text_map.hpp"
#include "formats/options.hpp"
#include "model/catalog.hpp"
#include "model/parcel.hpp"

namespace skein::flame {

// Sums saturate here, so that times that overlap for centuries do not wrap.
constexpr uint64_t add_weights(uint64_t a, uint64_t b) {
  return a + b < a ? UINT64_MAX : a + b;
}

// Whether a frame is the one that ends the stack of a wait, such as "[disk: /var/log/app]".
bool is_wait_frame(std::string_view name);

class Stacks {
 public:
  // The objects of waits, such as addresses and ports, differ from run to run.
  enum class Objects : uint8_t { named, left_out };

  Stacks(FlameWeight weight, const CallStacks& code, Objects objects = Objects::named)
      : weight_(weight), code_(code), objects_(objects) {}

  [[nodiscard]] FlameWeight weight() const { return weight_; }

  void add(const Parcel& parcel);
  [[nodiscard]] uint64_t total() const { return total_; }

  // Each stack that has weight, once, in order of name and ahead of those that it begins. Frames
  // are printable, not empty, and come outermost first.
  using Frames = std::span<const std::string_view>;
  void drain(const std::function<void(Frames frames, uint64_t weight)>& receive);

  // As one text. With a NUL after each, these sort as drain() has them.
  static std::string path_of(Frames frames);
  static std::vector<std::string_view> frames_of(std::string_view path);

 private:
  struct Node {
    uint32_t parent = 0;
    uint32_t name = 0;
    uint64_t weight = 0;
  };

  void add_zones(const Parcel& parcel, std::span<const Zone> zones);
  void add_op(const GpuOp& op);
  void add_block(const MemoryBlock& block);
  void add_sample(const CpuSample& sample);
  void add_wait(const CpuWait& wait);
  // `roots` are the frames below the stack, and `tip` is any above it.
  void add_calls(std::string roots, StackId stack, uint64_t weight, std::string tip = {});
  void spill_calls();
  uint32_t name_number(std::string_view name);
  uint32_t child(uint32_t parent, uint32_t name);
  [[nodiscard]] std::string path_of(uint32_t node) const;
  void add_stack(std::string path, uint64_t weight);
  void spill_tree();
  void join_launches();

  FlameWeight weight_;
  const CallStacks& code_;
  Objects objects_;
  uint64_t total_ = 0;

  // The stacks met since the last spill. Node 0 is the root.
  std::vector<Node> nodes_ = {{}};
  std::unordered_map<uint64_t, uint32_t> children_;  // by parent and name
  TextMap<uint32_t> name_numbers_;
  std::vector<std::string> names_;
  std::vector<uint32_t> site_names_;  // for the current parcel
  std::vector<uint32_t> path_;

  std::map<std::tuple<StackId, std::string, std::string>, uint64_t> calls_;

  SpillSort by_launch_;  // the path of each launch, followed by its operations
  SpillSort by_path_{size_t{8} << 20, SpillSort::Ties::by_bytes};
};

}  // namespace skein::flame
