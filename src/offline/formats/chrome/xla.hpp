// The dialects of JAX and TensorFlow, in which a GPU is a process with a name like /device:GPU:0.
#pragma once

#include <map>

#include "formats/chrome/entry.hpp"

namespace skein::chrome {

class Xla {
 public:
  explicit Xla(Context& context) : context_(context) {}

  void note_process(const Entry& entry, std::string_view name);
  // False if the event is an ordinary one.
  bool take(const Entry& entry);
  // After the rows have become threads.
  void finish();

 private:
  struct Plane {
    std::string number;  // of the GPU
    std::string part;    // in TensorFlow 1, which has a process for each: "memcpy", "stream:7"
  };

  // None for an event that repeats the time of others.
  std::optional<GpuOpKind> kind_of(const Entry& entry, const Plane& plane);
  void add_work(const Entry& entry, const Plane& plane, Correlation launch);

  Context& context_;
  std::map<std::string, Plane, std::less<>> planes_;  // by pid
  std::map<Key, const Plane*> queues_;
};

}  // namespace skein::chrome
