// Fetches debug files from the servers in DEBUGINFOD_URLS, with elfutils' client and its cache.
// That library brings libcurl and its TLS along, so it is loaded only if the variable is set.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/entities.hpp"

namespace skein::symbols {

// Downloads run on threads of their own, which are left behind if a server or a resolver hangs.
class Debuginfod {
 public:
  struct Answer {
    std::string build_id;
    std::string path;     // in the cache; empty if there is no such file
    std::string problem;  // empty if the servers just lack it
  };

  Debuginfod();
  Debuginfod(const Debuginfod&) = delete;
  Debuginfod& operator=(const Debuginfod&) = delete;
  ~Debuginfod() { give_up(); }

  // False if the user has named no server, or after give_up(). Otherwise an answer will come.
  bool ask(const std::string& build_id);
  // Whether there are answers to take, after waiting that long for one.
  bool has_answers(Nanos patience = 0) const;
  std::vector<Answer> take_answers();
  // All that was asked for has its answer afterwards. It takes 1.5 s at most.
  void give_up();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;  // null without servers
};

}  // namespace skein::symbols
