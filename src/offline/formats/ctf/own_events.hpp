// Reads the records of records.hpp back into what they were.
#pragma once

#include <map>

#include "formats/ctf/babeltrace.hpp"
#include "formats/ctf/records.hpp"
#include "formats/import/import.hpp"

namespace skein::ctf {

// For one folder. Its entity streams have to come first.
class OwnEvents {
 public:
  // `key_offset` keeps it apart from the other folders of an input.
  OwnEvents(Import& import, Key key_offset) : import_(import), key_offset_(key_offset) {}

  void add(const bt_message* message);

 private:
  // What each writer in the folder numbers by itself.
  struct Producer {
    bool is_described = false;
    EventId id_base = 0;
    Nanos origin = 0;
    std::unordered_map<uint32_t, Site> locations;
  };

  template <class Class>
  void decode(const bt_field* payload);
  template <class T>
  void get(const bt_field* payload, const char* name, T& member);

  template <class Event>
  void take(Record<Event>& record);
  void take(const Link& link) { import_.add(link); }
  void take(const Location& location);
  void take(const TraceInfo& info);
  void take(const Process& process) { import_.catalog.processes.state(process); }
  void take(const Thread& thread) { import_.catalog.threads.state(thread); }
  void take(const Device& device) { import_.catalog.devices.state(device); }
  void take(const Queue& queue) { import_.catalog.queues.state(queue); }
  void take(const Definition& definition) { import_.catalog.definitions.state(definition); }
  void take(const Finding& finding);

  Import& import_;
  Key key_offset_;
  std::map<uint64_t, Producer> producers_;
  Arena locations_;

  // For the current event.
  Producer* producer_ = nullptr;
  uint64_t timestamp_ = 0;
  Arena arena_;
};

}  // namespace skein::ctf
