#include "formats/chrome/v8_profile.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/records.hpp"
#include "formats/json/reader.hpp"

namespace skein::chrome {

void V8Profile::start_at(std::string_view microseconds) {
  const Nanos time = parse_decimal(microseconds, 3).value_or(0);
  time_ = is_valid_span(time, 0) ? time : 0;
}

void V8Profile::add_node(const json::Node& node) {
  const int64_t id = node["id"].integer().value_or(-1);
  const json::Node& call = node["callFrame"];
  std::string_view file = call["url"].text;
  if (file.starts_with("file://")) file.remove_prefix(7);
  // It counts from 0, and is where the function begins.
  const int64_t line =
      std::clamp<int64_t>(call["lineNumber"].integer().value_or(-1), -1, INT32_MAX) + 1;
  Frame frame = {.function = std::string(call["functionName"].text),
                 .file = std::string(file),
                 .line = file.empty() ? 0 : static_cast<uint32_t>(line)};
  if (frame.function.empty() && file.empty()) frame.function = "(anonymous)";
  if (frame.function.empty())
    frame.function = fmt::format("(anonymous {}:{})", file.substr(file.rfind('/') + 1), line);
  if (frame.function == "(idle)") idle_nodes_.insert(id);
  // With a module, a function that has no name still counts as the program's.
  tree_.add(id, frame.function == "(root)" ? std::nullopt : std::optional(frame), file);
  if (const std::optional<int64_t> caller = node["parent"].integer()) tree_.set_caller(id, *caller);
  for (const json::Node& callee : node["children"])
    tree_.set_caller(callee.integer().value_or(-1), id);
}

void V8Profile::add_sample(int64_t node, std::optional<int64_t> since_last_ns) {
  if (!since_last_ns || !is_valid_span(*since_last_ns, 0) ||
      !is_valid_span(time_ + *since_last_ns, 0))
    return import_.findings.add("skipped_events", 1, "Samples have no time that can be used.");
  time_ += *since_last_ns;
  samples_.add(time_, tree_.stack_of(node), idle_nodes_.contains(node));
}

bool is_cpuprofile(const Input& input) {
  const json::Keys keys = json::first_keys(input.head);
  if (keys.contains("traceEvents")) return false;
  if (keys.contains("head")) return input.head.find("\"functionName\"") != std::string::npos;
  return (keys.contains("nodes") && input.head.find("\"callFrame\"") != std::string::npos) ||
         (keys.contains("startTime") && keys.contains("samples"));
}

std::unique_ptr<Feed> open_cpuprofile(const Input& input) {
  auto import = std::make_unique<Import>();
  import->catalog.processes.state({.key = 1});
  V8Profile profile(*import, PacedSamples({1, 1, "JavaScript"},
                                          [&](const CpuSample& sample) { import->add(sample); }));
  Records<int64_t> nodes;
  Records<std::optional<int64_t>> distances;
  json::Reader json(input);
  json.next_document();
  json.each_member([&](const std::string& key) {
    if (key == "head") {
      throw Error(in_quotes(input.path) + " is a CPU profile in the form that V8 had before 2017",
                  "record it again with `node --cpu-prof`");
    }
    if (key == "nodes") {
      json.each_element(V8Profile::node_depth,
                        [&](const json::Node& node) { profile.add_node(node); });
    } else if (key == "samples") {
      json.each_element(0, [&](const json::Node& node) { nodes.add(node.integer().value_or(-1)); });
    } else if (key == "timeDeltas") {
      json.each_element(
          0, [&](const json::Node& each) { distances.add(parse_decimal(each.text, 3)); });
    } else if (key == "startTime") {
      profile.start_at(json.small_value(0).text);
    } else {
      json.skip_value();
    }
  });
  json.add_findings_to(import->findings);
  if (nodes.size() == 0 && json.is_cut())
    throw Error(in_quotes(input.path) + " is a CPU profile that breaks off before its samples",
                "copy or record it again");
  for (size_t i = 0; i < nodes.size(); ++i)
    profile.add_sample(nodes[i], i < distances.size() ? distances[i] : std::nullopt);
  profile.finish();
  return import;
}

}  // namespace skein::chrome
