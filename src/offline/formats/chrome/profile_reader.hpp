// Reads back what profile_writer.hpp writes.
#pragma once

#include <unordered_map>

#include "formats/chrome/entry.hpp"
#include "formats/json/reader.hpp"

namespace skein::chrome {

class ProfileReader {
 public:
  explicit ProfileReader(Context& context) : context_(context) {}

  // An event of the phase 'P'. `origin` is added to the times of its samples.
  void add_samples(const Entry& entry, Nanos origin);
  void read_stack_frames(json::Reader& json);
  // By its key in that table. One that the file lacks reads as a stack that was not stored.
  [[nodiscard]] StackId find_stack(uint64_t number) const;

 private:
  Context& context_;
  std::unordered_map<uint64_t, StackId> stacks_;
};

}  // namespace skein::chrome
