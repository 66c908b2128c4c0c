// What the events of a profile's planes become.
#pragma once

#include "base/records.hpp"
#include "base/text_map.hpp"
#include "formats/import/import.hpp"
#include "formats/xspace/plane.hpp"

namespace skein::xspace {

// One file of a profile.
struct Host {
  std::string name;
  Key process = 0;
  Nanos start = 0;  // of its profile, since 1970; 0 if the file does not tell
};

class ToModel {
 public:
  ToModel(Import& import, bool wants_args) : import_(import), wants_args_(wants_args) {}

  void add(const Host& host, Plane& plane);
  void finish();

 private:
  void add_thread(Plane& plane, const Line& line);
  void add_host_event(Key thread, Event& event);
  bool add_allocation(Key thread, const Event& event);
  void add_flow_points(const Event& event, EventId id);

  void add_device_line(Plane& plane, const Line& line, Key device, std::string_view kind);
  void add_operation(Key queue, Event& event);

  // Passes on those that have a time, on the trace's clock.
  void for_each_event(Plane& plane, const Line& line, const Plane::EventVisitor& visit);
  [[nodiscard]] Correlation correlation_of(const Event& event) const;
  Args args_of(Event& event);

  Import& import_;
  bool wants_args_;
  Host host_;
  TextMap<std::string> kernel_names_;
  bool has_host_steps_ = false;
  Key stepping_process_ = 0;
  Records<Nanos> device_steps_;  // the edges of the first device's
};

}  // namespace skein::xspace
