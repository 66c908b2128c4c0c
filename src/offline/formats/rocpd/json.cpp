#include "formats/rocpd/json.hpp"

#include <simdjson.h>

#include "base/text.hpp"
#include "formats/rocpd/rows.hpp"

namespace skein::rocpd {
namespace {

// Valid until the thread's next call.
simdjson::simdjson_result<simdjson::dom::element> parse(std::string_view json) {
  thread_local simdjson::dom::parser parser;
  return parser.parse(json.data(), json.size());
}

}  // namespace

std::string message_json(std::string_view text) {
  std::string json = R"({"message":)";
  append_json_string(json, text);
  return json + '}';
}

std::optional<std::string_view> text_in(std::string_view json, std::string_view key, Arena& arena) {
  std::string_view text;
  if (json.find(key) == std::string_view::npos || parse(json)[key].get(text) != simdjson::SUCCESS)
    return std::nullopt;
  return arena.copy(text);
}

std::string_view as_json(std::string_view text, Arena& arena) {
  if (text.empty() || text == no_json) return no_json;
  return parse(text).error() == simdjson::SUCCESS ? text : arena.copy(message_json(text));
}

std::string line_info_json(const Site& site) {
  if (site.function.empty() && site.file.empty()) return std::string(no_json);
  std::string json = R"({"entries":[{"program_counter":{"function":)";
  append_json_string(json, site.function);
  json += R"(,"filename":)";
  append_json_string(json, site.file);
  return json + R"(,"line_number":)" + std::to_string(site.line) + "}}]}";
}

void read_line_info(std::string_view json, Site& site, Arena& arena) {
  simdjson::dom::array entries;
  if (json.size() <= no_json.size() || parse(json)["entries"].get(entries) != simdjson::SUCCESS)
    return;
  for (const simdjson::dom::element entry : entries) {
    const auto counter = entry["program_counter"];
    if (counter.error() != simdjson::SUCCESS) continue;
    std::string_view text;
    uint64_t line = 0;
    if (counter["function"].get(text) == simdjson::SUCCESS) site.function = arena.copy(text);
    if (counter["filename"].get(text) == simdjson::SUCCESS) site.file = arena.copy(text);
    if (counter["line_number"].get(line) == simdjson::SUCCESS)
      site.line = static_cast<uint32_t>(line);
    return;
  }
}

}  // namespace skein::rocpd
