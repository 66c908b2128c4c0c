// The events of the libraries that LTTng preloads: function tracing becomes zones, the libc wrapper
// allocations, and the pthread wrapper the waits and holds of locks.
#pragma once

#include "formats/import/import.hpp"
#include "formats/lttng/symbols.hpp"

namespace skein::lttng {

// What an event of theirs tells.
enum class Action : uint8_t { enter, leave, allocate, free, request, acquire, try_lock, release };

class Helpers {
 public:
  explicit Helpers(Import& import) : import_(import) {}

  // In any order. False if the event is to stay a mark.
  bool take(const Mark& event);
  void finish();

 private:
  struct Step;
  class Walk;
  struct Binary {
    std::string path;
    std::string build_id;
    uint64_t size = 0;
    bool is_relocated = true;
  };
  struct Place {
    std::string function;
    std::string_view module;
  };

  void note_binary(Key process, const Mark& event);
  const Place& place_of(Key process, uint64_t address);

  Import& import_;
  SpillSort steps_;                                                 // by process and time
  std::map<std::pair<Key, uint64_t>, Binary> binaries_;             // by process and base address
  std::map<std::pair<std::string, std::string>, Symbols> symbols_;  // by path and build id
  std::map<std::pair<Key, uint64_t>, Place> places_;
};

}  // namespace skein::lttng
