// The lines that `perf script` prints.
#pragma once

#include <optional>
#include <string_view>

#include "model/entities.hpp"

namespace skein::perf {

// "COMMAND [PID/]TID [[CPU]] [SECONDS:] [PERIOD] EVENT: [FRAME]". A command may have spaces in it.
struct Heading {
  std::string_view command;
  int64_t pid = 0;  // 0 unless it was asked for
  int64_t tid = 0;
  std::optional<Nanos> time;
  int64_t period = 0;  // 0 if it is not printed
  std::string_view event;
  std::string_view rest;  // the only frame, if no stacks were taken
};
bool is_clock(std::string_view event);
bool is_cycles(std::string_view event);
// Without a time it is known only by one of those events.
std::optional<Heading> heading_in(std::string_view line);

// "ADDRESS SYMBOL[+0xOFFSET] (FILE)"
struct Call {
  std::string_view symbol;  // empty if unknown, like the next
  std::string_view module;
  bool is_inlined = false;
};
std::optional<Call> call_in(std::string_view line);

// "FILE:LINE", which follows its call.
std::optional<std::pair<std::string_view, uint32_t>> source_in(std::string_view line);

}  // namespace skein::perf
