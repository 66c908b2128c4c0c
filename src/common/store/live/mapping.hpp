// The live buffers, mapped into this process.
#pragma once

#include "base/file.hpp"
#include "live/layout.hpp"

namespace skein::store {

class LiveMapping {
 public:
  // Writable if the file was opened so. Throws an Error.
  explicit LiveMapping(const File& file);
  LiveMapping(const LiveMapping&) = delete;
  LiveMapping& operator=(const LiveMapping&) = delete;
  ~LiveMapping();

  live::Buffers& operator*() const { return *buffers_; }
  live::Buffers* operator->() const { return buffers_; }

 private:
  live::Buffers* buffers_;
};

}  // namespace skein::store
