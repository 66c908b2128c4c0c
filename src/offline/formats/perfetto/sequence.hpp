// The one sequence of packets that a file of Skein's is.
#pragma once

#include <optional>
#include <protozero/pbf_writer.hpp>

#include "formats/perfetto/flow_splicer.hpp"
#include "formats/perfetto/interner.hpp"

namespace skein::perfetto {

class Sequence {
 public:
  explicit Sequence(std::unique_ptr<Output> output);

  // A packet with one message, which fill(pbf_writer&) must not leave empty.
  void add_message(uint32_t field, auto&& fill) {
    std::string content;
    protozero::pbf_writer message(content);
    fill(message);
    add_packet(field, content, 0);
  }

  // A packet with a track event, whose fields are the two strings joined. With an id, flows can be
  // added to it later.
  void add_event(uint64_t time, std::string_view fields, std::string_view more_fields,
                 EventId open_for = 0);

  // A packet with a PerfSample of these fields.
  void add_sample(uint64_t time, std::string_view fields);
  // The TracePacketDefaults from here on.
  void set_defaults(std::string defaults);

  Interner& interner() { return interner_; }
  // Makes all interned numbers invalid, if there are too many.
  void bound_memory();

  FlowSplicer& flows() { return output_; }
  void commit();

 private:
  void add_packet(uint32_t field, std::string_view content, uint32_t flags,
                  std::optional<uint64_t> time = std::nullopt);
  void add_news();
  char* room(size_t size) {
    if (used_ + size > buffer_.size()) [[unlikely]]
      make_room(size);
    return buffer_.data() + used_;
  }
  void make_room(size_t size);

  FlowSplicer output_;
  Interner interner_;
  std::string defaults_;
  std::string buffer_;
  size_t used_ = 0;
};

}  // namespace skein::perfetto
