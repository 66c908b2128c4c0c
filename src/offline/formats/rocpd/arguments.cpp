#include "formats/rocpd/arguments.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "model/values.hpp"

namespace skein::rocpd {
namespace {

// In the order of Value's alternatives.
constexpr std::array<std::string_view, 5> type_names = {"int64_t", "uint64_t", "double", "bool",
                                                        "string"};

std::optional<Value> parse_as(std::string_view type, std::string_view text) {
  if (type == type_names[0]) return parse_number<int64_t>(text);
  if (type == type_names[1]) return parse_number<uint64_t>(text);
  if (type == type_names[2]) return parse_number<double>(text);
  if (type == type_names[3]) return text == "true";
  if (type == type_names[4]) return text;
  return std::nullopt;
}

}  // namespace

Argument to_argument(const Arg& arg, int64_t position, Arena& arena) {
  const auto* text = std::get_if<std::string_view>(&arg.value);
  return {position, arg.type.empty() ? type_names[arg.value.index()] : arg.type, arg.key,
          text != nullptr ? *text : arena.copy(as_text(arg.value))};
}

Arg to_arg(const Argument& argument) {
  const std::string_view text = argument.value.value_or("");
  const std::optional<Value> value = parse_as(argument.type, text);
  if (value && as_text(*value) == text) return {argument.name, *value};
  return {argument.name, text, argument.type};
}

std::optional<std::string_view> ArgList::take_text(std::string_view key) {
  const auto arg = std::ranges::find(args_, key, &Arg::key);
  if (arg == args_.end() || !arg->type.empty() ||
      !std::holds_alternative<std::string_view>(arg->value))
    return std::nullopt;
  const auto text = std::get<std::string_view>(arg->value);
  args_.erase(arg);
  return text;
}

std::optional<int64_t> ArgList::take_number(std::string_view key) {
  const auto arg = std::ranges::find(args_, key, &Arg::key);
  if (arg == args_.end()) return std::nullopt;
  const auto* bits = std::get_if<uint64_t>(&arg->value);
  const std::optional<int64_t> number =
      bits != nullptr ? static_cast<int64_t>(*bits) : as_integer(arg->value);
  if (!number || number == null) return std::nullopt;
  args_.erase(arg);
  return number;
}

}  // namespace skein::rocpd
