// The call stacks of a session. Each part is stated in the parcel when it first occurs.
#pragma once

#include <functional>
#include <span>

#include "live/stacks.hpp"
#include "model/findings.hpp"
#include "model/parcel.hpp"

namespace skein::store {

class StackTable {
 public:
  // It bounds the memory of the collector, and of every reader.
  static constexpr size_t max_stacks = 1'500'000;

  StackTable(Parcel& parcel, Findings& findings) : parcel_(parcel), findings_(findings) {}

  // `build_id` is its bytes.
  void add_module(std::string_view build_id, std::string_view path);
  // `places` begins with the innermost. Without a key, the stack gets one from its content.
  StackId add_stack(std::span<const live::CodeAddress> places, Key key = 0);

  struct Unnamed {
    Module module;
    std::vector<Frame> frames;
  };
  // The frames that have been added since the last call, as far as their modules are known.
  std::vector<Unnamed> take_unnamed();
  void name(const Frame& frame);

  // A place in generated code, which goes by a number since addresses are used again. It is
  // "(generated code)" until it is named, which may be before or after a stack has it.
  static constexpr live::CodeAddress generated(uint64_t number) {
    return {0, number | generated_mark};
  }
  // Of `names`, the function, the file and the line count.
  void name_generated(uint64_t number, Frame names);

  // States all of it again. Calls make_room() after each row.
  void restate(const std::function<void()>& make_room);

 private:
  static constexpr uint64_t generated_mark = uint64_t{1} << 63;

  void add_frame(Key key, live::CodeAddress place);

  Parcel& parcel_;
  Findings& findings_;
  CallStacks known_;
  std::vector<Key> unnamed_;
  std::vector<Stack> chain_;
};

}  // namespace skein::store
