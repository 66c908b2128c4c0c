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

  // A place in live::generated_code() is "(generated code)" until it is named, which may be before
  // or after a stack has it. Of `names`, the function, the file, the line and the language count.
  void name_generated(uint64_t number, Frame names);
  // The same for a line of Python. Where the function's name lacks the classes and functions around
  // it, `first_line` is where it begins, and otherwise 0.
  void name_python_line(uint64_t number, Frame names, uint32_t first_line);

  // The fuller the tree, the fewer of a new stack's inner frames are stored. With 0 all are.
  [[nodiscard]] uint32_t frames_kept() const;
  // Set by the collector, which may read the program's files. It gives such a name its classes.
  std::function<std::string(const Frame& names, uint32_t first_line)> qualify;

  // States all of it again. Calls make_room() after each row.
  void restate(const std::function<void()>& make_room);

 private:
  void add_frame(Key key, live::CodeAddress place);

  Parcel& parcel_;
  Findings& findings_;
  CallStacks known_;
  std::vector<Key> unnamed_;
  std::vector<Stack> chain_;
};

}  // namespace skein::store
