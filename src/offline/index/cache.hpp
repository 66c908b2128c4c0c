// The folder that keeps the parts of indexes from one command to the next.
#pragma once

#include <atomic>
#include <optional>
#include <string>

namespace skein::index {

// A text that changes whenever the content at that path may have. None for what cannot be read
// again, such as a pipe.
std::optional<std::string> version_of(const std::string& path);

class Cache {
 public:
  explicit Cache(bool is_wanted);
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache() { tidy(); }

  // Where the part is, or is to be. `key` has all that its content depends on, apart from this
  // build of Skein. None if there is no folder of the user's own to write to.
  [[nodiscard]] std::optional<std::string> path_for(std::string_view key) const;

  void note_growth() { has_grown_ = true; }
  // If it has grown, removes the parts that are old or take too much room. A part that is open
  // stays readable.
  void tidy();

 private:
  std::optional<std::string> folder_;
  std::atomic<bool> has_grown_ = false;
};

}  // namespace skein::index
