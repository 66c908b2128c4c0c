// One element of traceEvents, as the readers of the dialects get it.
#pragma once

#include <vector>

#include "formats/import/track_events.hpp"
#include "formats/json/node.hpp"

namespace skein::chrome {

// `event` has all but its arguments. Ids stay text, since they may be words, and "6" is 6.
struct Entry {
  TrackEvent event;
  std::string_view pid;
  std::string_view tid;
  const json::Node* args = nullptr;  // never null; has no members if the event has none
};

// A table library that saves a trace again may turn 6 into 6.0.
inline std::string_view id_in(const json::Node& node) {
  const bool has_point = node.kind == json::Node::Kind::scalar && node.text.ends_with(".0");
  return node.text.substr(0, node.text.size() - (has_point ? 2 : 0));
}

// What the dialects share.
class Context {
 public:
  Context(Import& target, uint64_t own_scope, bool wants_args)
      : import(target), events(target), scope(own_scope), wants_args_(wants_args) {}

  Key group_of(std::string_view pid);
  Key row_of(std::string_view pid, std::string_view tid);

  // Skein's own exports keep members of their events among the arguments.
  void insist_on_args() { wants_args_ = true; }

  // All but those named and any dump of the environment. Valid until the next call.
  Args args_of(const json::Node& args, std::initializer_list<std::string_view> left_out = {});

  [[nodiscard]] uint64_t environment_dumps() const { return environment_dumps_; }

  Import& import;
  TrackEvents events;
  uint64_t scope;  // keeps the ids of one trace from those of the next in the file

 private:
  bool wants_args_;
  std::string last_pid_;
  std::string last_tid_;
  Key last_row_ = 0;
  std::vector<Arg> args_;
  Arena arena_;
  uint64_t environment_dumps_ = 0;
};

}  // namespace skein::chrome
