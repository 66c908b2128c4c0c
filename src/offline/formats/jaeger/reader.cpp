#include "formats/jaeger/reader.hpp"

#include <map>

#include "base/numbers.hpp"
#include "formats/json/reader.hpp"
#include "formats/otlp/reader.hpp"
#include "formats/secrets.hpp"
#include "model/parcel.hpp"
#include "model/values.hpp"

namespace skein::jaeger {
namespace {

using json::Node;

// Of up to 32 hexadecimal digits, without leading zeros in older versions. Zero if it is none.
std::pair<uint64_t, uint64_t> id_in(std::string_view text) {
  const auto half = [](std::string_view digits) {
    uint64_t bits = 0;
    const char* const end = digits.data() + digits.size();
    return std::from_chars(digits.data(), end, bits, 16).ptr == end ? bits : 0;
  };
  const size_t split = text.size() - std::min<size_t>(text.size(), 16);
  return {half(text.substr(0, split)), half(text.substr(split))};
}

// From microseconds. One that is no time gives the limit, at which a span is left out.
uint64_t nanos_in(const Node& node) {
  const Nanos time = parse_decimal(node.text, 3).value_or(-1);
  return time >= 0 && time < time_limit ? time : time_limit;
}

class Decoder {
 public:
  Decoder(const Input& input, Findings& findings, const otlp::Receiver& receiver)
      : input_(input), findings_(findings), receiver_(receiver), json_(input) {}

  void read() {
    while (json_.next_document() != 0) find_traces(0);
    json_.add_findings_to(findings_);
  }

 private:
  static constexpr int depth = 5;

  // A trace may stand alone, in a list, or in a list under "data". Its processes follow its spans.
  void find_traces(int wrappers) {
    constexpr int most_wrappers = 4;
    const int first = wrappers < most_wrappers ? json_.peek() : 0;
    if (first == '[') return json_.each_large_element([&] { find_traces(wrappers + 1); });
    if (first != '{') return json_.skip_value();
    std::optional<uint64_t> spans;
    json_.each_member([&](const std::string& key) {
      if (key == "processes") return read_processes();
      if (key == "data") return find_traces(wrappers + 1);
      if (key == "spans") spans = json_.offset();
      json_.skip_value();
    });
    if (!spans) return;
    const uint64_t end = json_.offset();
    json_.seek(*spans);
    json_.each_large_element([&] { add_span(json_.small_value(depth)); });
    json_.seek(end);
    processes_.clear();
    kept_.clear();
    input_.progress(static_cast<double>(end) / static_cast<double>(input_.file.size()));
  }

  Args tags_in(const Node& list) {
    std::vector<Arg> tags;
    for (const Node& tag : list) {
      if (is_environment_dump(tag["key"].text, tag["value"].text)) {
        count_environment_dumps(findings_, 1);
      } else if (tag["key"].is_set()) {
        tags.push_back({tag["key"].text, tag["value"].value(arena_)});
      }
    }
    return copy_to(arena_, Args(tags));
  }

  Args resource_in(const Node& process, Arena& arena) {
    const Args tags = tags_in(process["tags"]);
    std::vector<Arg> attributes = {{otlp::key::service, process["serviceName"].text}};
    for (const Arg& tag : tags)
      attributes.push_back({tag.key == "hostname" ? otlp::key::host : tag.key, tag.value});
    return copy_to(arena, Args(attributes));
  }

  void read_processes() {
    json_.each_member([&](const std::string& id) {
      processes_[id] = resource_in(json_.small_value(depth), kept_);
      arena_.clear();
    });
  }

  // The first span that it is a child of is its parent, or else the first that it follows.
  static void add_references(const Node& node, otlp::Span& span) {
    span.parent = id_in(node["parentSpanID"].text).second;
    for (const bool wants_child : {true, false}) {
      for (const Node& reference : node["references"]) {
        if ((reference["refType"].text == "CHILD_OF") != wants_child) continue;
        const auto [high, low] = id_in(reference["traceID"].text);
        const uint64_t id = id_in(reference["spanID"].text).second;
        if (span.parent == 0 && high == span.trace_high && low == span.trace_low) span.parent = id;
        if (id != span.parent) span.links.push_back({high, low, id});
      }
    }
  }

  void add_span(const Node& node) {
    if (!node.is_set()) return;
    otlp::Span span = {.id = id_in(node["spanID"].text).second,
                       .name = node["operationName"].text,
                       .start = nanos_in(node["startTime"]),
                       .attributes = tags_in(node["tags"])};
    span.end = span.start + nanos_in(node["duration"]);
    std::tie(span.trace_high, span.trace_low) = id_in(node["traceID"].text);
    if (text_of(span.attributes, "span.kind") == "server") span.kind = otlp::SpanKind::server;
    add_references(node, span);
    for (const Node& log : node["logs"]) {
      const Args fields = tags_in(log["fields"]);
      const std::string name = text_of(fields, "event");
      span.events.push_back(
          {nanos_in(log["timestamp"]), arena_.copy(name.empty() ? "log" : name), fields});
    }
    const auto process = processes_.find(node["processID"].text);
    receiver_.resource(process != processes_.end() ? process->second
                                                   : resource_in(node["process"], arena_));
    receiver_.span(span);
    arena_.clear();
  }

  const Input& input_;
  Findings& findings_;
  const otlp::Receiver& receiver_;
  json::Reader json_;
  std::map<std::string, Args, std::less<>> processes_;  // of the current trace
  Arena kept_;                                          // their texts
  Arena arena_;
};

void decode(const Input& input, Findings& findings, const otlp::Receiver& receiver) {
  Decoder(input, findings, receiver).read();
}

}  // namespace

// With sorted keys, a trace's processes come first.
bool recognises(const Input& input) {
  const auto has = [&](const char* key) { return input.head.find(key) != std::string::npos; };
  const json::Keys keys = json::first_keys(input.head);
  // The answer of a search that has found nothing.
  if (keys.contains("data") && keys.contains("total") && keys.contains("errors")) return true;
  return (keys.contains("data") || keys.contains("spans") || keys.contains("processes")) &&
         !keys.contains("traceEvents") && !keys.contains("ph") &&
         (has(R"("operationName")") || has(R"("serviceName")"));
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  return otlp::read_spans(input, decode);
}

}  // namespace skein::jaeger
