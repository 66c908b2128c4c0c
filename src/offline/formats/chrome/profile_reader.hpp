// The CPU samples inside a trace: those of profile_writer.hpp, of V8, and of the list `samples`.
#pragma once

#include <map>

#include "formats/chrome/entry.hpp"
#include "formats/chrome/v8_profile.hpp"
#include "formats/json/reader.hpp"

namespace skein::chrome {

class ProfileReader {
 public:
  explicit ProfileReader(Context& context) : context_(context), tree_(context.import) {}

  // An event of the phase 'P' in Skein's own export. `origin` is added to the times of its samples.
  void add_samples(const Entry& entry, Nanos origin);
  // False if the event is no part of a profile of V8's. `id` is its member of that name.
  bool take_of_v8(const Entry& entry, std::string_view id);
  // An element of `samples`.
  void add_listed(const json::Node& sample);
  void read_stack_frames(json::Reader& json);

  // Passes on the samples that still wait for a next one.
  void finish();
  // By its key in the table of frames. One that the file lacks reads as a stack that was not
  // stored.
  StackId find_stack(uint64_t number);

 private:
  PacedSamples samples_on(Key row);
  // Valid until the next call.
  const json::Node& expanded(std::string_view text, int depth);

  Context& context_;
  CallTree tree_;
  std::map<Key, V8Profile> v8_profiles_;
  std::map<Key, PacedSamples> listed_;
  json::Parser parser_;
  json::Piece piece_;
};

}  // namespace skein::chrome
