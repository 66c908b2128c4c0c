// Each of rocpd and the model keeps as arguments what it has no place of its own for.
#pragma once

#include <vector>

#include "base/arena.hpp"
#include "formats/rocpd/rows.hpp"
#include "model/events.hpp"

namespace skein::rocpd {

namespace key {
// In the model, for rocpd's columns.
constexpr std::string_view call_stack = "skein.call_stack";
constexpr std::string_view line_info = "skein.line_info";
constexpr std::string_view event_extdata = "skein.event_extdata";
constexpr std::string_view extdata = "skein.extdata";
constexpr std::string_view arg_extdata =
    "skein.extdata.";  // and the name of the argument before it
constexpr std::string_view correlation = "correlation_id";
constexpr std::string_view category = "skein.category";
constexpr std::string_view operation = "skein.operation";  // the name that a message replaced
constexpr std::string_view track = "skein.track";
constexpr std::string_view counter = "counter.";  // and its name
constexpr std::string_view stream = "stream";
constexpr std::string_view region = "region";
constexpr std::string_view level = "level";
constexpr std::string_view src_agent = "src_agent";
constexpr std::string_view dst_agent = "dst_agent";
constexpr std::string_view src_address = "src_address";
constexpr std::string_view dst_address = "dst_address";

// In rocpd, for the model's members.
constexpr std::string_view unfinished = "skein.unfinished";
constexpr std::string_view duration = "skein.duration_ns";
constexpr std::string_view events = "skein.events";
constexpr std::string_view bytes = "skein.bytes";
constexpr std::string_view target = "skein.to_stack_id";
constexpr std::string_view queue = "skein.queue_id";
constexpr std::string_view agent = "skein.agent_id";
constexpr std::string_view name = "skein.name";  // of a sample, where its track has another
constexpr std::string_view pool = "skein.pool";
constexpr std::string_view counted = "skein.counted";  // marks the sample of a kernel's counter
}  // namespace key

// The categories that rocprofv3 gives.
constexpr std::string_view kernel_category = "KERNEL_DISPATCH";
constexpr std::string_view copy_category = "MEMORY_COPY";
constexpr std::string_view memory_category = "MEMORY_ALLOCATION";

// rocpd's values are text, so the type tells which of them were numbers.
Argument to_argument(const Arg& arg, int64_t position, Arena& arena);
Arg to_arg(const Argument& argument);

// The arguments of one event, from which those with a meaning are taken out.
class ArgList {
 public:
  void assign(Args args) { args_.assign(args.begin(), args.end()); }
  void add(std::string_view key, const Value& value) { args_.push_back({key, value}); }
  void add(const Arg& arg) { args_.push_back(arg); }

  // A value of another type stays in the list.
  std::optional<std::string_view> take_text(std::string_view key);
  std::optional<int64_t> take_number(std::string_view key);

  [[nodiscard]] Args rest() const { return args_; }

 private:
  std::vector<Arg> args_;
};

}  // namespace skein::rocpd
