// Steps that use <skein/session.h>. Each says its verb and the name of its result.
#include <skein/session.h>

#include <cstring>

#include "programs/scripted/script.hpp"

namespace scripted {
namespace {

void tell(const std::string& verb, int result) {
  say(verb + " " + (result == 0 ? "ok" : strerrorname_np(result)));
}

}  // namespace

Verbs session_verbs() {
  return {
      {"start",
       [](Step& step) {
         const std::string path = step.word();
         tell("start", skein_start(path.c_str(), step.rest().c_str()));
       }},
      {"stop", [](Step& /*step*/) { tell("stop", skein_stop()); }},
      {"snapshot", [](Step& /*step*/) { tell("snapshot", skein_snapshot()); }},
      {"pause", [](Step& /*step*/) { skein_pause(); }},
      {"resume", [](Step& /*step*/) { skein_resume(); }},
  };
}

}  // namespace scripted
