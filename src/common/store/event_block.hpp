// A parcel as the payload of one self-contained block. See docs/internals/file-format.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/stream.hpp"
#include "store/checkpoint.hpp"
#include "store/compression.hpp"
#include "store/draft.hpp"

namespace skein::store {

class BlockEncoder {
 public:
  // Each gives the framed block. `hurry` trades size for time.
  std::string encode(const Parcel& parcel);
  std::string encode(const Draft& draft, bool hurry);

 private:
  std::string encode(const Parcel& parcel, const ZoneStreams& zones, TimeRange range,
                     const std::vector<Checkpoint>& checkpoints, bool hurry);

  Compressor compressor_;
  StepWriter steps_;
};

class BlockDecoder {
 public:
  // Replaces the parcel's content. An outline has runs but no zones. Throws Malformed.
  void decode(std::string_view payload, Feed::Detail detail, Parcel& parcel);
  // The same for only its info, processes and threads, and its checkpoints.
  void decode_state(std::string_view payload, Parcel& parcel);

  // Of the block last decoded.
  [[nodiscard]] const std::vector<Checkpoint>& checkpoints() const { return checkpoints_; }

 private:
  // False if the section is from a later release.
  bool decode_section(uint64_t id, std::string_view frame, Parcel& parcel);
  std::string_view unpack(std::string_view frame, std::string& into);

  Decompressor decompressor_;
  std::string steps_;
  std::string delays_;
  std::string overflow_;
  std::string table_;
  std::vector<Checkpoint> checkpoints_;
  size_t allowance_ = 0;  // how many more bytes this block may unpack to
};

}  // namespace skein::store
