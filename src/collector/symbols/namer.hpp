// Gives frames their functions, files and lines, from the files on this machine and those that
// debuginfod brings.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <span>

#include "collector/symbols/debuginfod.hpp"
#include "model/call_stacks.hpp"
#include "model/findings.hpp"

namespace skein::symbols {

class Namer {
 public:
  // Separate debug files are looked for in these, and then in /usr/lib/debug.
  explicit Namer(std::vector<std::string> debug_folders);
  Namer(const Namer&) = delete;
  Namer& operator=(const Namer&) = delete;
  ~Namer();

  // The frames that it could name, with those that they are inlined into.
  std::vector<Frame> name(const Module& module, std::span<const Frame> frames, Findings& findings);

  // Whether some frames may get better names from a debug file that has been asked for.
  [[nodiscard]] bool awaits_downloads() const { return !awaited_.empty(); }
  Debuginfod& downloads() { return downloads_; }
  // The frames whose debug files have come since the last call.
  std::vector<Frame> name_again(Findings& findings);

  // From now on it reads only symbols, which is quick. Any thread may call this.
  void hurry() { is_in_a_hurry_ = true; }

 private:
  class Files;
  struct Awaited {
    Module module;
    std::vector<Frame> frames;
  };

  Files& files_of(const Module& module);

  std::vector<std::string> debug_folders_;
  std::map<Key, std::unique_ptr<Files>> files_;  // by module
  Debuginfod downloads_;
  std::map<std::string, Awaited> awaited_;         // by build id
  std::map<std::string, std::string> downloaded_;  // paths by build id; empty where none came
  std::atomic<bool> is_in_a_hurry_ = false;
};

}  // namespace skein::symbols
