// The text of single trace events.
#pragma once

#include <string_view>
#include <utility>

#include "formats/chrome/values.hpp"
#include "formats/layout.hpp"

namespace skein::chrome {

// Appends an event, member by member. Its text starts with the comma that parts it from the event
// before, and ends with close(). All is inline, so that the keys are copied as constants.
class Event {
 public:
  Event(TextBuffer& out, char phase) : out_(out) {
    out_ += ",\n{\"ph\":\"";
    out_ += phase;
    out_ += '"';
  }
  // Carries on an event whose first members are already in `out`.
  explicit Event(TextBuffer& out) : out_(out) {}

  Event& name(std::string_view name) { return member("name", name); }
  Event& category(std::string_view category) {
    return category.empty() ? *this : member("cat", category);
  }

  Event& row(Row row) {
    member("pid", uint64_t{row.pid});
    return row.tid == 0 ? *this : member("tid", uint64_t{row.tid});
  }

  Event& time(Nanos time) {
    out_ += R"(,"ts":)";
    append_time(out_, time);
    return *this;
  }

  Event& span(Nanos start, Nanos duration) {
    time(start);
    out_ += R"(,"dur":)";
    append_duration(out_, duration);
    return *this;
  }

  // `key` needs no escapes.
  [[gnu::always_inline]] Event& member(std::string_view key, const auto& value) {
    out_ += ",\"";
    out_ += key;
    out_ += "\":";
    append_value(out_, value);
    return *this;
  }

  // These come after all other members.
  Event& arg(std::string_view key, const Value& value) {
    out_ += std::exchange(has_args_, true) ? "," : R"(,"args":{)";
    append_value(out_, key);
    out_ += ':';
    append_value(out_, value);
    return *this;
  }

  Event& args(Args args) {
    for (const Arg& each : args) arg(each.key, each.value);
    return *this;
  }

  void close() {
    if (has_args_) out_ += '}';
    out_ += '}';
  }

 private:
  TextBuffer& out_;
  bool has_args_ = false;
};

}  // namespace skein::chrome
