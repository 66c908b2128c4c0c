// Gives frames their functions, files and lines, from the files on this machine.
#pragma once

#include <map>
#include <memory>
#include <span>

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

 private:
  class Files;

  std::vector<std::string> debug_folders_;
  std::map<Key, std::unique_ptr<Files>> files_;  // by module
};

}  // namespace skein::symbols
