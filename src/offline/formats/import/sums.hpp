// Takes the sums of a profile that has no times.
#pragma once

#include "formats/import/import.hpp"
#include "model/samples.hpp"

namespace skein {

class Sums {
 public:
  // `program` may be empty.
  Sums(Import& import, std::string_view program);

  // Each sum belongs to the thread that was chosen last. Its name may be empty.
  void choose_thread(std::string_view name);

  void add_cpu(StackId stack, int64_t samples, Nanos time);
  void add_waits(StackId stack, WaitReason reason, int64_t count, Nanos time);
  struct Blocks {
    int64_t count = 0;  // 0 if unknown
    int64_t bytes = 0;
  };
  // `all` includes those that are live.
  void add_memory(StackId stack, std::string_view pool, Blocks all, Blocks live);

 private:
  bool is_sound(int64_t count, int64_t amount);
  void add_blocks(StackId stack, std::string_view pool, Blocks blocks, bool are_freed);

  Import& import_;
  Key thread_ = 0;
  std::unordered_map<std::string, Key> threads_;
  uint64_t last_address_ = 0;
};

}  // namespace skein
