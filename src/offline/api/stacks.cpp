#include "api/stacks.hpp"

#include <simdjson.h>

#include "api/columns.hpp"
#include "base/text.hpp"

namespace skein::api {
namespace {

using namespace shared_types;
constexpr std::string_view no_json = "{}";

void members(Is<address_range_info_t> auto& e, auto&& member) {
  member("address_base", e.address_base);
  member("address_low", e.address_low);
  member("address_high", e.address_high);
  member("extdata", e.extdata);
}

void members(Is<program_counter_info_t> auto& e, auto&& member) {
  member("function", e.function);
  member("filename", e.filename);
  member("line_number", e.line_number);
  member("extdata", e.extdata);
}

void members(Is<stack_frame_t> auto& e, auto&& member) {
  member("program_counter", e.program_counter);
  member("address_range", e.address_range);
  member("extdata", e.extdata);
}

void members(Is<source_code_info_t> auto& e, auto&& member) {
  member("filename", e.filename);
  member("starting_line_number", e.starting_line_number);
  member("source_code_lines", e.source_code_lines);
  member("assembly_instruction_lines", e.assembly_instruction_lines);
  member("extdata", e.extdata);
}

void members(Is<line_info_entry_t> auto& e, auto&& member) {
  member("source_code", e.source_code);
  member("program_counter", e.program_counter);
  member("address_range", e.address_range);
}

template <class T>
concept Optional = requires(T value) {
  value.has_value();
};
template <class T>
concept List = requires(T value) {
  value.emplace_back();
};

template <class T>
bool is_set(const T& value) {
  if constexpr (Optional<T>) return value.has_value();
  if constexpr (std::is_same_v<T, std::string_view>) return !value.empty() && value != no_json;
  return true;
}

void close(std::string& out, char bracket) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

template <class T>
void put(std::string& out, const T& value) {
  if constexpr (std::is_same_v<T, size_t>) {
    out += std::to_string(value);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    append_json_string(out, value);
  } else if constexpr (Optional<T>) {
    put(out, *value);
  } else if constexpr (List<T>) {
    out += '[';
    for (const auto& element : value) {
      put(out, element);
      out += ',';
    }
    close(out, ']');
  } else {
    out += '{';
    members(value, [&](std::string_view key, const auto& member) {
      if (!is_set(member)) return;
      out.append("\"").append(key).append("\":");
      put(out, member);
      out += ',';
    });
    close(out, '}');
  }
}

template <class T>
void get(simdjson::dom::element json, T& value, Arena& arena) {
  if constexpr (std::is_same_v<T, size_t>) {
    if (json.is_uint64()) value = json.get_uint64().value_unsafe();
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    if (json.is_string()) value = arena.copy(json.get_string().value_unsafe());
  } else if constexpr (Optional<T>) {
    if (!json.is_null()) get(json, value.emplace(), arena);
  } else if constexpr (List<T>) {
    simdjson::dom::array elements;
    if (json.get(elements) != simdjson::SUCCESS) return;
    for (const simdjson::dom::element element : elements) get(element, value.emplace_back(), arena);
  } else {
    members(value, [&](std::string_view key, auto& member) {
      simdjson::dom::element found;
      if (json[key].get(found) == simdjson::SUCCESS) get(found, member, arena);
    });
  }
}

std::string_view list_to_json(std::string_view key, const auto& list, Arena& arena) {
  if (list.empty()) return no_json;
  std::string json = "{\"" + std::string(key) + "\":";
  put(json, list);
  return arena.copy(json + '}');
}

void list_from_json(std::string_view json, std::string_view key, auto& list, Arena& arena) {
  thread_local simdjson::dom::parser parser;
  simdjson::dom::element found;
  if (json.size() > no_json.size() &&
      parser.parse(json.data(), json.size())[key].get(found) == simdjson::SUCCESS)
    get(found, list, arena);
}

}  // namespace

std::string_view to_json(const call_stack_t& stack, Arena& arena) {
  return list_to_json("frames", stack, arena);
}

std::string_view to_json(const source_context_list_t& entries, Arena& arena) {
  return list_to_json("entries", entries, arena);
}

void from_json(std::string_view json, call_stack_t& stack, Arena& arena) {
  list_from_json(json, "frames", stack, arena);
}

void from_json(std::string_view json, source_context_list_t& entries, Arena& arena) {
  list_from_json(json, "entries", entries, arena);
}

}  // namespace skein::api
