// The text of single trace events.
#pragma once

#include <string>
#include <string_view>

#include "formats/layout.hpp"
#include "model/events.hpp"

namespace skein::chrome {

// Appends an event to a string, member by member. Its text starts with the comma that parts it
// from the event before, and ends with close().
class Event {
 public:
  Event(std::string& out, char phase);
  // Carries on an event whose first members are already in `out`.
  explicit Event(std::string& out) : out_(out) {}

  Event& name(std::string_view name) { return member("name", name); }
  Event& category(std::string_view category);  // left out if empty
  Event& row(Row row);
  Event& time(Nanos time);
  Event& span(Nanos start, Nanos duration);
  Event& member(std::string_view key, const Value& value);

  // These come after all other members.
  Event& arg(std::string_view key, const Value& value);
  Event& args(Args args);

  void close() { out_ += has_args_ ? std::string_view("}}") : std::string_view("}"); }

 private:
  std::string& out_;
  bool has_args_ = false;
};

}  // namespace skein::chrome
