#include "model/values.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace skein {

std::optional<int64_t> as_integer(const Value& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) return *number;
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? 1 : 0;
  const auto* number = std::get_if<uint64_t>(&value);
  if (number == nullptr || *number > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(*number);
}

double as_double(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* number = std::get_if<uint64_t>(&value)) return static_cast<double>(*number);
  const std::optional<int64_t> whole = as_integer(value);
  return whole ? static_cast<double>(*whole) : std::nan("");
}

std::string as_text(const Value& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return std::string(*text);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  if (const auto* number = std::get_if<double>(&value)) return digits_of(*number);
  if (const auto* number = std::get_if<uint64_t>(&value)) return digits_of(*number);
  return digits_of(std::get<int64_t>(value));
}

const Value* find_arg(Args args, std::string_view key) {
  const auto arg = std::ranges::find(args, key, &Arg::key);
  return arg == args.end() ? nullptr : &arg->value;
}

std::string text_of(Args args, std::string_view key) {
  const Value* value = find_arg(args, key);
  return value != nullptr ? as_text(*value) : "";
}

std::optional<int64_t> integer_of(Args args, std::string_view key) {
  const Value* value = find_arg(args, key);
  return value != nullptr ? as_integer(*value) : std::nullopt;
}

void merge_repeated_keys(std::vector<Arg>& args) {
  constexpr size_t most_searched = 24;  // for fewer, a search is quicker than a table
  std::unordered_map<std::string_view, size_t> places;
  size_t kept = 0;
  for (const Arg& arg : args) {
    const Args earlier(args.data(), kept);
    const size_t place = args.size() <= most_searched
                             ? std::ranges::find(earlier, arg.key, &Arg::key) - earlier.begin()
                             : places.try_emplace(arg.key, kept).first->second;
    args[place] = arg;
    if (place == kept) ++kept;
  }
  args.resize(kept);
}

void append_json_value(std::string& out, const Value& value) {
  if (std::isfinite(as_double(value))) {
    out += as_text(value);
  } else {
    append_json_string(out, as_text(value));
  }
}

void append_json_object(std::string& out, Args args) {
  out += '{';
  for (const Arg& arg : args) {
    if (&arg != args.data()) out += ',';
    append_json_string(out, arg.key);
    out += ':';
    append_json_value(out, arg.value);
  }
  out += '}';
}

}  // namespace skein
