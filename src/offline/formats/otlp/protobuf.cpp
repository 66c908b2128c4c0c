// OTLP as a TracesData message, which has the same bytes as an ExportTraceServiceRequest.
#include <fmt/core.h>

#include <protozero/pbf_writer.hpp>

#include "base/arena.hpp"
#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/limits.hpp"
#include "formats/otlp/span.hpp"
#include "formats/protobuf.hpp"
#include "model/values.hpp"

namespace skein::otlp {
namespace {

using protozero::pbf_writer;

// The numbers of fields, by message.
// NOLINTBEGIN(performance-enum-size,cppcoreguidelines-use-enum-class)
namespace of_data {
enum : uint32_t { resource_spans = 1 };
}
namespace of_group {  // ResourceSpans and ScopeSpans
enum : uint32_t { head = 1, items = 2 };
}
namespace of_head {  // Resource, and InstrumentationScope
enum : uint32_t { attributes = 1, name = 1 };
}
namespace of_span {
enum : uint32_t {
  trace = 1,
  id,
  parent = 4,
  name,
  kind,
  start,
  end,
  attributes,
  events = 11,
  links = 13
};
}
namespace of_link {
enum : uint32_t { trace = 1, id };
}
namespace of_event {
enum : uint32_t { time = 1, name, attributes };
}
namespace of_pair {
enum : uint32_t { key = 1, value };
}
namespace of_value {
enum : uint32_t { text = 1, truth, integer, real, list, map, bytes };
}
// NOLINTEND(performance-enum-size,cppcoreguidelines-use-enum-class)

std::string big_endian(uint64_t id) {
  return std::string(bytes_of(__builtin_bswap64(id)));
}

void add_attributes(pbf_writer& message, uint32_t field, Args attributes) {
  for (const Arg& arg : attributes) {
    pbf_writer pair(message, field);
    add_text(pair, of_pair::key, arg.key);
    pbf_writer value(pair, of_pair::value);
    if (const auto* truth = std::get_if<bool>(&arg.value)) {
      value.add_bool(of_value::truth, *truth);
    } else if (const std::optional<int64_t> integer = as_integer(arg.value)) {
      value.add_int64(of_value::integer, *integer);
    } else if (const auto* real = std::get_if<double>(&arg.value)) {
      value.add_double(of_value::real, *real);
    } else {
      add_text(value, of_value::text, as_text(arg.value));
    }
  }
}

void append_span(std::string& spans, const Span& span) {
  pbf_writer scope(spans);
  pbf_writer out(scope, of_group::items);
  out.add_bytes(of_span::trace, big_endian(span.trace_high) + big_endian(span.trace_low));
  out.add_bytes(of_span::id, big_endian(span.id));
  if (span.parent != 0) out.add_bytes(of_span::parent, big_endian(span.parent));
  add_text(out, of_span::name, span.name);
  out.add_uint32(of_span::kind, static_cast<uint32_t>(span.kind));
  out.add_fixed64(of_span::start, span.start);
  out.add_fixed64(of_span::end, span.end);
  add_attributes(out, of_span::attributes, span.attributes);
  for (const SpanEvent& each : span.events) {
    pbf_writer event(out, of_span::events);
    event.add_fixed64(of_event::time, each.time);
    add_text(event, of_event::name, each.name);
    add_attributes(event, of_event::attributes, each.attributes);
  }
  for (const SpanLink& each : span.links) {
    pbf_writer link(out, of_span::links);
    link.add_bytes(of_link::trace, big_endian(each.trace_high) + big_endian(each.trace_low));
    link.add_bytes(of_link::id, big_endian(each.id));
  }
}

std::string group(Args attributes, const std::string& spans) {
  std::string resource;
  std::string scope;
  std::string scope_spans;
  std::string resource_spans;
  std::string data;
  pbf_writer resource_writer(resource);
  add_attributes(resource_writer, of_head::attributes, attributes);
  pbf_writer(scope).add_string(of_head::name, "skein");
  pbf_writer(scope_spans).add_message(of_group::head, scope);
  pbf_writer(resource_spans).add_message(of_group::head, resource);
  pbf_writer(resource_spans).add_message(of_group::items, scope_spans + spans);
  pbf_writer(data).add_message(of_data::resource_spans, resource_spans);
  return data;
}

// A list or a map becomes a text of its items.
Value value_in(std::string_view message, Arena& arena, int depth = 0) {
  constexpr int max_depth = 16;
  Value value = "";
  for_each_field(message, [&](const Field& field) {
    if (field.number == of_value::text || field.number == of_value::bytes) value = field.bytes;
    if (field.number == of_value::truth) value = field.bits != 0;
    if (field.number == of_value::integer) value = field.integer();
    if (field.number == of_value::real) value = field.real();
    if ((field.number != of_value::list && field.number != of_value::map) || depth > max_depth)
      return;
    std::string items;
    for_each_field(field.bytes, [&](Field item) {
      if (!items.empty()) items += ',';
      if (field.number == of_value::map) {
        items.append(find_field(item.bytes, of_pair::key).bytes) += '=';
        item = find_field(item.bytes, of_pair::value);
      }
      items += as_text(value_in(item.bytes, arena, depth + 1));
    });
    value = arena.copy(items);
  });
  return value;
}

Args attributes_in(std::string_view message, uint32_t number, Arena& arena) {
  size_t count = 0;
  for_each_field(message, [&](const Field& field) { count += field.number == number ? 1 : 0; });
  const std::span<Arg> args = arena.make<Arg>(count);
  auto next = args.begin();
  for_each_field(message, [&](const Field& field) {
    if (field.number != number) return;
    *next++ = {find_field(field.bytes, of_pair::key).bytes,
               value_in(find_field(field.bytes, of_pair::value).bytes, arena)};
  });
  return args;
}

// Zero unless the id has the right size.
uint64_t id_in(std::string_view bytes) {
  return bytes.size() == 8 ? __builtin_bswap64(ByteReader(bytes).plain<uint64_t>()) : 0;
}

SpanLink link_in(std::string_view message) {
  const std::string_view trace = find_field(message, of_link::trace).bytes;
  if (trace.size() != 16) return {};
  return {id_in(trace.substr(0, 8)), id_in(trace.substr(8)),
          id_in(find_field(message, of_link::id).bytes)};
}

Span span_in(std::string_view message, Arena& arena) {
  Span span = {.attributes = attributes_in(message, of_span::attributes, arena)};
  for_each_field(message, [&](const Field& field) {
    if (field.number == of_span::trace && field.bytes.size() == 16) {
      span.trace_high = id_in(field.bytes.substr(0, 8));
      span.trace_low = id_in(field.bytes.substr(8));
    }
    if (field.number == of_span::id) span.id = id_in(field.bytes);
    if (field.number == of_span::parent) span.parent = id_in(field.bytes);
    if (field.number == of_span::name) span.name = field.bytes;
    if (field.number == of_span::kind) span.kind = static_cast<SpanKind>(field.bits);
    if (field.number == of_span::start) span.start = field.bits;
    if (field.number == of_span::end) span.end = field.bits;
    if (field.number == of_span::links) span.links.push_back(link_in(field.bytes));
    if (field.number != of_span::events) return;
    span.events.push_back({find_field(field.bytes, of_event::time).bits,
                           find_field(field.bytes, of_event::name).bytes,
                           attributes_in(field.bytes, of_event::attributes, arena)});
  });
  return span;
}

// A message that may be too large to read at once, or run past the end of the file.
struct Extent {
  uint64_t start;
  uint64_t size;
};

class Walker {
 public:
  explicit Walker(const Input& input) : input_(input), size_(input.file.size()) {}

  // Both functions take the bytes of a message. Throws Malformed or a protozero::exception.
  void walk(auto&& resource, auto&& span) {
    each_message([&](Extent data) {
      each_field(data, of_data::resource_spans, [&](Extent resource_spans) {
        std::string head;
        each_field(resource_spans, of_group::head, [&](Extent found) { head = read(found); });
        resource(head);
        each_field(resource_spans, of_group::items, [&](Extent scope_spans) {
          each_field(scope_spans, of_group::items, [&](Extent found) { span(read(found)); });
        });
      });
      if (data.start + data.size > size_ || is_cut_) throw Malformed("cut short");
    });
  }

  [[nodiscard]] uint64_t offset() const { return offset_; }
  void stop() { is_stopped_ = true; }

 private:
  // The collector's file exporter puts the size of each message before it, in four bytes.
  void each_message(auto&& visit) {
    if (input_.head.starts_with('\n')) return visit({0, size_});
    for (uint64_t at = 0; at < size_ && !is_stopped_;) {
      const uint64_t size = __builtin_bswap32(ByteReader(read({at, 4})).plain<uint32_t>());
      if (size == 0) throw Malformed("an empty message");
      visit({at + 4, size});
      at += 4 + size;
    }
  }

  // These outer messages have only fields with a size.
  void each_field(Extent message, uint32_t number, auto&& visit) {
    const uint64_t end = message.start + message.size;
    for (uint64_t at = message.start; at < std::min(end, size_) && !is_stopped_;) {
      const std::string header = input_.file.read_at(at, 20);
      ByteReader reader(header);
      const uint64_t tag = reader.varint();
      const uint64_t size = reader.varint();
      at += header.size() - reader.bytes_left();
      const bool is_outermost = message.start == 0;
      if (tag % 8 != 2 || at > end || (size > end - at && !is_outermost) || size >= time_limit)
        throw Malformed("a field that does not fit");
      is_cut_ |= at + size > size_;
      if (tag / 8 == number) visit(Extent{at, size});
      at += size;
    }
  }

  std::string read(Extent message) {
    if (message.start + message.size > size_) throw Malformed("cut short");
    if (message.size > limits::item_size) {
      throw Error(fmt::format("{} has a span of more than {} at byte {}", in_quotes(input_.path),
                              format_bytes(limits::item_size), message.start),
                  "record it with smaller attributes");
    }
    offset_ = message.start + message.size;
    return input_.file.read_at(message.start, message.size);
  }

  const Input& input_;
  uint64_t size_;
  uint64_t offset_ = 0;
  bool is_cut_ = false;
  bool is_stopped_ = false;
};

// False if it meets what is no protobuf.
bool succeeds(auto&& work) {
  try {
    work();
    return true;
  } catch (const Malformed&) {
    return false;
  } catch (const protozero::exception&) {
    return false;
  }
}

// Perfetto's traces begin alike, so it takes a span with ids to be sure.
bool is_protobuf(const Input& input) {
  constexpr int most_groups = 16;
  if (!input.head.starts_with('\n') && input.head.find('\n', 4) != 4) return false;
  Walker walker(input);
  int groups = 0;
  bool has_ids = false;
  const auto on_resource = [&](std::string_view /*message*/) {
    if (++groups == most_groups) walker.stop();
  };
  const auto on_span = [&](std::string_view message) {
    has_ids = find_field(message, of_span::trace).bytes.size() == 16 &&
              find_field(message, of_span::id).bytes.size() == 8;
    walker.stop();
  };
  try {
    succeeds([&] { walker.walk(on_resource, on_span); });
  } catch (const Error&) {
    return false;
  }
  return has_ids;
}

void decode(const Input& input, Findings& findings, const Receiver& receiver) {
  Walker walker(input);
  Arena arena;
  const auto size = static_cast<double>(input.file.size());
  const auto on_resource = [&](std::string_view message) {
    receiver.resource(attributes_in(message, of_head::attributes, arena));
    arena.clear();
  };
  const auto on_span = [&](std::string_view message) {
    if (!succeeds([&] { receiver.span(span_in(message, arena)); }))
      findings.add("skipped_events", 1, "Spans are damaged, and were left out.");
    arena.clear();
    input.progress(static_cast<double>(walker.offset()) / size);
  };
  if (succeeds([&] { walker.walk(on_resource, on_span); })) return;
  findings.add(
      "cut_short", 1,
      fmt::format("The protobuf breaks off; all before byte {} was read.", walker.offset()));
}

void each_part(std::string_view message, uint32_t number, auto&& visit) {
  for_each_field(message, [&](const Field& field) {
    if (field.number != number) return;
    if (!field.has_bytes) throw Malformed("a number in the place of a message");
    visit(field.bytes);
  });
}

}  // namespace

void decode_message(std::string_view message, const Receiver& receiver) {
  Arena arena;
  const auto on_span = [&](std::string_view span) {
    receiver.span(span_in(span, arena));
    arena.clear();
  };
  const auto on_group = [&](std::string_view spans) {
    receiver.resource(
        attributes_in(find_field(spans, of_group::head).bytes, of_head::attributes, arena));
    arena.clear();
    each_part(spans, of_group::items,
              [&](std::string_view scope) { each_part(scope, of_group::items, on_span); });
  };
  if (!succeeds([&] { each_part(message, of_data::resource_spans, on_group); }))
    throw Malformed("it is not protobuf");
}

const Encoding protobuf_encoding = {"", "", "", append_span, group, is_protobuf, decode};

}  // namespace skein::otlp
