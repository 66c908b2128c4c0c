// The events of other tracers, such as LTTng and barectf, as marks with arguments. Those of LTTng's
// own helpers mean more.
#pragma once

#include "formats/ctf/babeltrace.hpp"
#include "formats/import/import.hpp"
#include "formats/lttng/helpers.hpp"

namespace skein::ctf {

// The value of a field. One that holds others is a text of JSON.
Value value_of(const bt_field* field, Arena& arena);

class ForeignEvents {
 public:
  explicit ForeignEvents(Import& import) : import_(import), helpers_(import) {}

  void add(const bt_message* message);
  void finish() { helpers_.finish(); }

 private:
  void add_event(const bt_message* message);
  void add_loss(const bt_message* message);
  void add_args(const bt_field* structure);
  Key thread_of(const bt_stream* stream, const bt_field* context, const bt_field* packet_context);

  Import& import_;
  lttng::Helpers helpers_;
  Nanos untimed_ = 0;
  std::vector<Arg> args_;
  Arena arena_;
};

}  // namespace skein::ctf
