// OTLP/JSON, which is protobuf's mapping to JSON except that ids are hexadecimal.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/json/reader.hpp"
#include "formats/otlp/span.hpp"
#include "model/values.hpp"

namespace skein::otlp {
namespace {

using json::Node;

void append_value(std::string& out, const Value& value) {
  if (const auto* truth = std::get_if<bool>(&value)) {
    out += fmt::format(R"("boolValue":{})", *truth);
  } else if (const std::optional<int64_t> integer = as_integer(value)) {
    out += fmt::format(R"("intValue":"{}")", *integer);
  } else if (std::isfinite(as_double(value)) && std::holds_alternative<double>(value)) {
    out += R"("doubleValue":)" + as_text(value);
  } else {
    append_json_string(out += R"("stringValue":)", as_text(value));
  }
}

void append_attributes(std::string& out, Args attributes) {
  out += R"("attributes":[)";
  for (const Arg& arg : attributes) {
    append_json_string(out += &arg == attributes.data() ? R"({"key":)" : R"(,{"key":)", arg.key);
    append_value(out += R"(,"value":{)", arg.value);
    out += "}}";
  }
  out += ']';
}

void append_span(std::string& out, const Span& span) {
  out += fmt::format("{}\n{{\"traceId\":\"{:016x}{:016x}\",\"spanId\":\"{:016x}\",",
                     out.empty() ? "" : ",", span.trace_high, span.trace_low, span.id);
  if (span.parent != 0) out += fmt::format(R"("parentSpanId":"{:016x}",)", span.parent);
  append_json_string(out += R"("name":)", span.name);
  out += fmt::format(R"(,"kind":{},"startTimeUnixNano":"{}","endTimeUnixNano":"{}",)",
                     static_cast<int>(span.kind), span.start, span.end);
  append_attributes(out, span.attributes);
  out += R"(,"events":[)";
  for (const SpanEvent& event : span.events) {
    out += fmt::format(R"({}{{"timeUnixNano":"{}","name":)",
                       &event == span.events.data() ? "" : ",", event.time);
    append_json_string(out, event.name);
    if (!event.attributes.empty()) append_attributes(out += ',', event.attributes);
    out += '}';
  }
  out += "]}";
}

std::string group(Args resource, const std::string& spans) {
  std::string out = R"({"resource":{)";
  append_attributes(out, resource);
  return out + R"(},"scopeSpans":[{"scope":{"name":"skein"},"spans":[)" + spans + "\n]}]}";
}

// Protobuf's own printers may keep the names of the .proto file.
bool is_key(std::string_view key, std::string_view camel_case) {
  return std::ranges::equal(key | std::views::filter([](char c) { return c != '_'; }), camel_case,
                            [](char a, char b) { return (a | ' ') == (b | ' '); });
}

const Node& member(const Node& object, std::string_view camel_case) {
  for (const Node& each : object) {
    if (is_key(each.key, camel_case)) return each;
  }
  return object[camel_case];
}

// They also write ids in base64. Both halves are zero unless it has `size` bytes.
std::pair<uint64_t, uint64_t> id_in(std::string_view text, size_t size) {
  constexpr std::string_view base64 =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const bool is_hexadecimal = text.size() == 2 * size;
  if (!is_hexadecimal) text = text.substr(0, text.find('='));
  const size_t digit_bits = is_hexadecimal ? 4 : 6;
  if (text.size() * digit_bits / 8 != size) return {};
  __extension__ unsigned __int128 id = 0;
  size_t bits_left = 8 * size;
  for (const char c : text) {
    const size_t digit =
        is_hexadecimal ? std::string_view("0123456789abcdef").find(c | ' ') : base64.find(c);
    if (digit == std::string_view::npos) return {};
    const size_t taken = std::min(digit_bits, bits_left);
    id = id << taken | digit >> (digit_bits - taken);
    bits_left -= taken;
  }
  return {static_cast<uint64_t>(id >> 64), static_cast<uint64_t>(id)};
}

// A list or a map becomes a text of its items.
Value value_in(const Node& any, Arena& arena) {
  if (any.descendants == 0) return any.text;
  const Node& content = *any.begin();
  if (is_key(content.key, "boolValue")) return content.text == "true";
  if (is_key(content.key, "intValue")) return content.integer().value_or(0);
  if (is_key(content.key, "doubleValue")) return parse_number<double>(content.text).value_or(NAN);
  if (content.descendants == 0) return content.text;
  std::string items;
  for (const Node& item : content["values"]) {
    if (!items.empty()) items += ',';
    const bool is_pair = item["key"].is_set();
    if (is_pair) items.append(item["key"].text) += '=';
    items += as_text(value_in(is_pair ? item["value"] : item, arena));
  }
  return arena.copy(items);
}

Args attributes_in(const Node& owner, Arena& arena) {
  size_t count = 0;
  for ([[maybe_unused]] const Node& pair : owner["attributes"]) ++count;
  const std::span<Arg> args = arena.make<Arg>(count);
  auto next = args.begin();
  for (const Node& pair : owner["attributes"])
    *next++ = {pair["key"].text, value_in(pair["value"], arena)};
  return args;
}

Span span_in(const Node& node, Arena& arena) {
  const auto time = [](const Node& owner, std::string_view key) {
    return static_cast<uint64_t>(member(owner, key).integer().value_or(0));
  };
  const bool is_server = node["kind"].integer() == 2 || node["kind"].text == "SPAN_KIND_SERVER";
  Span span = {.id = id_in(member(node, "spanId").text, 8).second,
               .parent = id_in(member(node, "parentSpanId").text, 8).second,
               .name = node["name"].text,
               .kind = is_server ? SpanKind::server : SpanKind::unspecified,
               .start = time(node, "startTimeUnixNano"),
               .end = time(node, "endTimeUnixNano"),
               .attributes = attributes_in(node, arena)};
  std::tie(span.trace_high, span.trace_low) = id_in(member(node, "traceId").text, 16);
  for (const Node& event : node["events"]) {
    span.events.push_back(
        {time(event, "timeUnixNano"), event["name"].text, attributes_in(event, arena)});
  }
  for (const Node& link : node["links"]) {
    const auto [high, low] = id_in(member(link, "traceId").text, 16);
    span.links.push_back({high, low, id_in(member(link, "spanId").text, 8).second});
  }
  return span;
}

class Decoder {
 public:
  Decoder(const Input& input, const Receiver& receiver)
      : input_(input), receiver_(receiver), json_(input) {}

  // The collector's file exporter writes a document on each line.
  void read(Findings& findings) {
    while (json_.next_document() != 0) find_groups(0);
    json_.add_findings_to(findings);
  }

 private:
  static constexpr int depth = 16;

  // Services hand the groups out in wrappers of their own: Tempo under "parcels", or under "trace"
  // and "resourceSpans", and Jaeger under "result".
  void find_groups(int wrappers) {
    constexpr int most_wrappers = 6;
    const int first = wrappers < most_wrappers ? json_.peek() : 0;
    if (first == '[') return json_.each_large_element([&] { find_groups(wrappers + 1); });
    if (first != '{') return json_.skip_value();
    read_group([&] { find_groups(wrappers + 1); });
  }

  void each_in(std::string_view list, const std::function<void()>& visit) {
    json_.each_member([&](const std::string& key) {
      is_key(key, list) ? json_.each_large_element(visit) : json_.skip_value();
    });
  }

  // JSON's members have no order, so the spans may have to wait for their resource.
  void read_group(const std::function<void()>& read_other_member) {
    bool has_resource = false;
    std::optional<uint64_t> put_off;
    json_.each_member([&](const std::string& key) {
      const bool has_spans =
          is_key(key, "scopeSpans") || is_key(key, "instrumentationLibrarySpans");
      if (key == "resource") {
        has_resource = true;
        receiver_.resource(attributes_in(json_.small_value(depth), arena_));
      } else if (has_spans && has_resource) {
        read_scopes();
      } else if (has_spans) {
        put_off = json_.offset();
        json_.skip_value();
      } else {
        read_other_member();
      }
    });
    if (!put_off) return;
    if (!has_resource) receiver_.resource({});
    const uint64_t end = json_.offset();
    json_.seek(*put_off);
    read_scopes();
    json_.seek(end);
  }

  void read_scopes() {
    json_.each_large_element([&] {
      each_in("spans", [&] {
        const Node& node = json_.small_value(depth);
        if (node.is_set()) receiver_.span(span_in(node, arena_));
        arena_.clear();
        input_.progress(static_cast<double>(json_.offset()) / size_);
      });
    });
  }

  const Input& input_;
  const Receiver& receiver_;
  json::Reader json_;
  Arena arena_;
  double size_ = static_cast<double>(input_.file.size());
};

bool is_json(const Input& input) {
  const json::Keys keys = json::first_keys(input.head);
  if (keys.empty() || keys.contains("ph") || keys.contains("traceEvents")) return false;
  if (keys.contains("resourceSpans") || keys.contains("resource_spans")) return true;
  return std::ranges::any_of(
      std::array{R"("resourceSpans")", R"("scopeSpans")", R"("instrumentationLibrarySpans")",
                 R"("resource_spans")", R"("scope_spans")", R"("instrumentation_library_spans")"},
      [&](const char* key) { return input.head.find(key) != std::string::npos; });
}

void decode(const Input& input, Findings& findings, const Receiver& receiver) {
  Decoder(input, receiver).read(findings);
}

}  // namespace

const Encoding json_encoding = {
    R"({"resourceSpans":[)", ",", "]}\n", append_span, group, is_json, decode};

}  // namespace skein::otlp
